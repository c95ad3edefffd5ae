#include <clsolve/matrix_market.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <type_traits>

#include "core/fail.hpp"
#include "core/output_file.hpp"
#include "io/header.hpp"
#include "io/symmetry.hpp"

namespace clsolve {
namespace detail {
namespace {

template <class T>
banner choose_banner(const host_matrix<T>& matrix, const matrix_market_options& options) {
  const auto field = options.field.value_or(std::is_floating_point_v<T> ? matrix_field::real
                                                                        : matrix_field::complex);
  banner kind{file_object::matrix, matrix.is_dense() ? file_format::array : file_format::coordinate,
              field, options.symmetry};
  // The format allows the word hermitian only with complex values.
  if (kind.symmetry == matrix_symmetry::hermitian && field != matrix_field::complex)
    kind.symmetry = matrix_symmetry::symmetric;
  require(conflict(kind).empty(), "{}", conflict(kind));
  return kind;
}

template <class T>
void check_field(const host_matrix<T>& matrix, matrix_field field) {
  if (field == matrix_field::complex || field == matrix_field::pattern) return;
  matrix.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    const auto real = std::real(value);
    const bool whole = std::isfinite(real) && real == std::trunc(real);
    require(std::imag(value) == 0 && (field == matrix_field::real || whole),
            "cannot write the matrix as {0}: entry ({1}, {2}), counting from 0, is not {0}",
            name(field), i, j);
  });
}

/// Null if the matrix does not store the entry.
template <class T>
const T* find_entry(const host_matrix<T>& matrix, std::int64_t i, std::int64_t j) {
  if (matrix.is_dense()) return matrix.values().data() + i + j * matrix.rows();
  const auto columns = matrix.columns().begin();
  const auto row = matrix.offsets().begin() + i;
  const auto [first, last] = std::equal_range(columns + row[0], columns + row[1], j);
  return first == last ? nullptr : matrix.values().data() + (first - columns);
}

/// Equality under which a NaN matches a NaN.
template <class T>
bool matches(const T& a, const T& b) {
  const auto same = [](auto x, auto y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return same(std::real(a), std::real(b)) && same(std::imag(a), std::imag(b));
}

template <class T>
void check_symmetry(const host_matrix<T>& matrix, const banner& kind) {
  if (kind.symmetry == matrix_symmetry::general) return;
  require(matrix.rows() == matrix.cols(), "cannot write a {} by {} matrix as {}: it is not square",
          matrix.rows(), matrix.cols(), name(kind.symmetry));
  matrix.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    const bool skew_diagonal = i == j && kind.symmetry == matrix_symmetry::skew_symmetric;
    const T* twin = skew_diagonal ? nullptr : find_entry(matrix, j, i);
    require(kind.field == matrix_field::pattern
                ? twin != nullptr
                : matches(mirrored(kind.symmetry, value), twin ? *twin : T{}),
            "cannot write the matrix as {0}: entry ({1}, {2}), counting from 0, does not mirror "
            "({2}, {1}); write it as general",
            name(kind.symmetry), i, j);
  });
}

template <class T>
void for_each_written(const host_matrix<T>& matrix, matrix_symmetry symmetry, auto visit) {
  matrix.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    if (i >= first_stored_row(symmetry, j)) visit(i, j, value);
  });
}

/// fmt writes the fewest digits that read back as the same number.
template <class T>
void write_value(output_file& out, matrix_field field, const T& value) {
  switch (field) {
    case matrix_field::real: out.print("{}\n", std::real(value)); break;
    case matrix_field::integer: out.print("{:.0f}\n", std::real(value)); break;
    case matrix_field::complex: out.print("{} {}\n", std::real(value), std::imag(value)); break;
    case matrix_field::pattern: out.print("\n"); break;
  }
}

template <class T>
void write_entries(output_file& out, const host_matrix<T>& matrix, const banner& kind) {
  if (matrix.is_dense()) {
    out.print("{} {}\n", matrix.rows(), matrix.cols());
  } else {
    std::int64_t entries = 0;
    for_each_written(matrix, kind.symmetry, [&](auto&&...) { ++entries; });
    out.print("{} {} {}\n", matrix.rows(), matrix.cols(), entries);
  }
  const std::string_view gap = kind.field == matrix_field::pattern ? "" : " ";
  for_each_written(matrix, kind.symmetry, [&](std::int64_t i, std::int64_t j, const T& value) {
    if (!matrix.is_dense()) out.print("{} {}{}", i + 1, j + 1, gap);
    write_value(out, kind.field, value);
  });
}

}  // namespace
}  // namespace detail

template <class T>
void write_matrix_market(const std::filesystem::path& path, const host_matrix<T>& matrix,
                         const matrix_market_options& options) {
  const auto kind = detail::choose_banner(matrix, options);
  detail::check_field(matrix, kind.field);
  detail::check_symmetry(matrix, kind);
  detail::output_file out(path);
  out.print("{}\n", to_string(kind));
  detail::write_entries(out, matrix, kind);
  out.commit();
}

template void write_matrix_market(const std::filesystem::path&, const host_matrix<float>&,
                                  const matrix_market_options&);
template void write_matrix_market(const std::filesystem::path&, const host_matrix<double>&,
                                  const matrix_market_options&);
template void write_matrix_market(const std::filesystem::path&,
                                  const host_matrix<std::complex<float>>&,
                                  const matrix_market_options&);
template void write_matrix_market(const std::filesystem::path&,
                                  const host_matrix<std::complex<double>>&,
                                  const matrix_market_options&);

}  // namespace clsolve
