#pragma once

// What the readers share: their faults, and matrices that are checked as they are filled.

#include "files/files.hpp"

#include <fmt/format.h>

#include <limits>
#include <span>

namespace clsolve::files {

using detail::entry_list;
using detail::excerpt;
using detail::input_stream;
using detail::lower_case;
using detail::number_in;
using std::int64_t;

inline constexpr int64_t max_count = std::numeric_limits<std::int32_t>::max();

/// The message has the last line that was read, if any was.
template <class... Args>
[[noreturn]] void fail(const input_stream& in, fmt::format_string<Args...> cause, Args&&... args) {
  in.fail(fmt::format(cause, std::forward<Args>(args)...), in.line());
}

/// The same with another line, or with 0 for none.
template <class... Args>
[[noreturn]] void fail_at(const input_stream& in, int64_t line, fmt::format_string<Args...> cause,
                          Args&&... args) {
  in.fail(fmt::format(cause, std::forward<Args>(args)...), line);
}

/// Numbers of any type that a file has, as doubles. A complex one takes two.
struct numbers {
  int64_t size() const { return std::ssize(parts) / (is_complex ? 2 : 1); }
  double real(int64_t k) const { return parts.begin()[is_complex ? 2 * k : k]; }
  complex operator[](int64_t k) const {
    return {real(k), is_complex ? parts.begin()[2 * k + 1] : 0};
  }
  /// If one is appended `as_complex`, all of them become complex.
  void append(complex value, bool as_complex);

  std::vector<double> parts = {};
  bool is_complex = false;
};

/// As many as the shorter has.
numbers complex_of(const numbers& real, const numbers& imaginary);

bool is_count(double value);
/// Throws unless it is a whole number from 0 to `max_count`.
int64_t count_of(const input_stream& in, double value, std::string_view what);

std::string_view trimmed(std::string_view text);
/// The runs of text between spaces and tabs.
std::vector<std::string_view> words_of(std::string_view line);

/// Refuses a size past the limits, or more entries than the file could hold.
void check_claim(const input_stream& in, matrix_size size, int64_t entries);

stored_matrix dense_matrix(const input_stream& in, matrix_size size, const numbers& values,
                           layout order);

class sparse_builder {
 public:
  /// `entries` are those that the file stores, and `base` is what it counts from.
  sparse_builder(const input_stream& in, matrix_size size, int64_t entries, bool is_complex,
                 int64_t base = 0, matrix_symmetry symmetry = matrix_symmetry::general);

  /// With a symmetry, this adds the mirror image too.
  void add(double row, double col, complex value);
  /// Calls `visit(line, first, end)` for each run of `count` positions, which count from 0.
  void for_each_run(const numbers& offsets, int64_t count,
                    const std::function<void(int64_t, int64_t, int64_t)>& visit) const;
  /// Adds CSR or CSC arrays. With no values, each entry is 1.
  void add_compressed(layout order, const numbers& offsets, const numbers& indices,
                      const numbers* values);
  /// Once, and last.
  stored_matrix finish();

 private:
  void append(std::int32_t i, std::int32_t j, complex value);

  const input_stream& in_;
  matrix_size size_;
  int64_t base_;
  matrix_symmetry symmetry_;
  std::variant<std::vector<triplet<double>>, std::vector<triplet<complex>>> entries_;
};

/// From rows of `width` cells: a row and a column that count from 1, a value and, if `width` is 4,
/// its imaginary part.
stored_matrix sparse_of_triplets(const input_stream& in, const numbers& cells, int64_t width,
                                 matrix_size size);

}  // namespace clsolve::files
