#pragma once

#include <clsolve/error.hpp>
#include <clsolve/matrix_market.hpp>

#include "support/scratch_folder.hpp"

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace clsolve::test {

/// A fixture with a scratch folder, and one file in it for the matrix under test.
struct matrix_market_files {
  void save(std::string_view text) const { std::ofstream(file, std::ios::binary) << text; }

  template <class T = double>
  host_matrix<T> parse(std::string_view text) const {
    save(text);
    return read_matrix_market<T>(file);
  }

  /// The message of the `error` that `action` must throw.
  static std::string refusal(error_code code, const auto& action) {
    try {
      action();
    } catch (const error& e) {
      BOOST_TEST((e.code() == code), "wrong error code with: " << e.what());
      return e.what();
    }
    BOOST_ERROR("nothing was thrown");
    return {};
  }

  static void check_contains(const std::string& text, std::string_view part) {
    BOOST_TEST(text.find(part) != std::string::npos, '"' << text << "\" lacks \"" << part << '"');
  }

  template <class T>
  static void check_equal(const host_matrix<T>& a, const host_matrix<T>& b) {
    BOOST_TEST(a.rows() == b.rows());
    BOOST_TEST(a.cols() == b.cols());
    BOOST_TEST(a.offsets() == b.offsets());
    BOOST_TEST(a.columns() == b.columns());
    BOOST_TEST(a.values() == b.values());
  }

  scratch_folder scratch;
  std::filesystem::path folder = scratch.path;
  std::filesystem::path file = folder / "a.mtx";
};

}  // namespace clsolve::test
