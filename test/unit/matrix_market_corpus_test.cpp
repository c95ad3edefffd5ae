#include <cmath>
#include <complex>
#include <cstdlib>
#include <sstream>

#include "matrix_market_files.hpp"

namespace {

namespace fs = std::filesystem;
using complex = std::complex<double>;

fs::path data_folder() {
  const char* folder = std::getenv("CLSOLVE_TEST_DATA");
  return folder ? folder : "";
}

boost::test_tools::assertion_result has_data(boost::unit_test::test_unit_id /*test*/) {
  boost::test_tools::assertion_result found = !data_folder().empty() && fs::exists(data_folder());
  found.message() << "set CLSOLVE_TEST_DATA to a folder that holds matrix-market/ and matrices/";
  return found;
}

/// Calls `check(name, other_columns)` for each row of a table with a heading.
void for_each_row(const fs::path& table, const auto& check) {
  std::ifstream in(table);
  std::string line;
  BOOST_REQUIRE_MESSAGE(std::getline(in, line), "cannot read " << table);
  while (std::getline(in, line)) {
    std::istringstream columns(line);
    std::string name;
    columns >> name;
    BOOST_TEST_CONTEXT(name) { check(name, columns); }
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(matrix_market_corpus, clsolve::test::matrix_market_files)

BOOST_AUTO_TEST_CASE(valid_files_have_the_expected_sums,
                     *boost::unit_test::precondition(has_data)) {
  const auto corpus = data_folder() / "matrix-market";
  for_each_row(corpus / "expected.tsv", [&](const std::string& name, std::istream& columns) {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    double real = 0;
    double imag = 0;
    double norm = 0;
    BOOST_REQUIRE(columns >> rows >> cols >> real >> imag >> norm);
    const auto a = clsolve::read_matrix_market<complex>(corpus / "valid" / name);
    complex sum;
    double squares = 0;
    for (const auto& value : a.values()) {
      sum += value;
      squares += std::norm(value);
    }
    BOOST_TEST(a.rows() == rows);
    BOOST_TEST(a.cols() == cols);
    BOOST_TEST(std::abs(sum - complex(real, imag)) <= 1e-13 * norm);
    BOOST_TEST(std::abs(std::sqrt(squares) - norm) <= 1e-13 * norm);
  });
}

BOOST_AUTO_TEST_CASE(invalid_files_are_refused_with_a_line,
                     *boost::unit_test::precondition(has_data)) {
  for (const fs::path& path : fs::directory_iterator(data_folder() / "matrix-market" / "invalid")) {
    BOOST_TEST_INFO_SCOPE(path);
    const auto message =
        refusal(clsolve::error_code::bad_file, [&] { clsolve::read_matrix_market<complex>(path); });
    const auto name = path.string() + ":";
    BOOST_REQUIRE(message.starts_with(name));
    BOOST_TEST(std::stoi(message.substr(name.size())) >= 1);
  }
}

BOOST_AUTO_TEST_CASE(collection_matrices_load_and_read_back,
                     *boost::unit_test::precondition(has_data)) {
  const auto matrices = data_folder() / "matrices";
  for_each_row(matrices / "index.tsv", [&](const std::string& name, std::istream& columns) {
    std::int64_t rows = 0;
    std::size_t entries = 0;
    BOOST_REQUIRE(columns >> rows >> entries);
    clsolve::matrix_market_reader reader(matrices / (name + ".mtx.gz"));
    const auto a = reader.read<std::complex<float>>();
    BOOST_TEST(a.rows() == rows);
    BOOST_TEST(a.values().size() == entries);
    clsolve::write_matrix_market(file, a, {reader.field(), reader.symmetry()});
    check_equal(clsolve::read_matrix_market<std::complex<float>>(file), a);
  });
}

BOOST_AUTO_TEST_SUITE_END()
