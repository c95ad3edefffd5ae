#include <clsolve/matrix_market.hpp>

#include <cmath>
#include <complex>
#include <type_traits>
#include <utility>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "io/header.hpp"
#include "io/scanner.hpp"
#include "io/symmetry.hpp"

namespace clsolve {
namespace detail {
namespace {

template <class T>
T read_value(scanner& in, matrix_field field) {
  using real = decltype(std::real(T{}));
  if (field == matrix_field::pattern) return T{1};
  const auto value = in.real<real>("value");
  if (field == matrix_field::integer && value != std::trunc(value))
    in.fail("the value {} is not an integer; change the banner's field to real", value);
  if constexpr (!std::is_same_v<T, real>)
    if (field == matrix_field::complex) return {value, in.real<real>("imaginary part")};
  return value;
}

/// Calls `read_entry()` on each line of data. Callers let their storage grow as it does, because
/// the size line of a pipe cannot be checked beforehand.
void for_each_entry(scanner& in, const banner& kind, std::int64_t entries, bool goes_on,
                    auto read_entry) {
  const auto layout = fmt::format("one {} entry", name(kind.field));
  for (std::int64_t k = 0; k < entries; ++k) {
    if (!in.skip_comments()) in.fail("the file ends after {} of its {} entries", k, entries);
    read_entry();
    in.end_line(layout);
  }
  if (!goes_on && in.skip_comments())
    in.fail("there are more entries than the {} of the size line", entries);
}

template <class T>
host_matrix<T> read_bare(scanner& in) {
  std::vector<T> values;
  while (in.skip_comments()) {
    if (std::ssize(values) == max_index) in.fail("there are more than {} rows", max_index);
    values.push_back(read_value<T>(in, matrix_field::real));
    in.end_line("one number, as the file has no %%MatrixMarket banner");
  }
  const auto rows = std::ssize(values);
  return host_matrix<T>::dense(rows, 1, std::move(values));
}

template <class T>
std::vector<T> expand_triangle(const std::vector<T>& triangle, std::int64_t n,
                               matrix_symmetry symmetry) {
  std::vector<T> full(static_cast<std::size_t>(n * n));
  auto value = triangle.begin();
  for (std::int64_t j = 0; j < n; ++j)
    for (auto i = first_stored_row(symmetry, j); i < n; ++i, ++value) {
      full[static_cast<std::size_t>(j + i * n)] = mirrored(symmetry, *value);
      full[static_cast<std::size_t>(i + j * n)] = *value;  // Last, so the diagonal is as stored.
    }
  return full;
}

template <class T>
host_matrix<T> read_array(scanner& in, const banner& kind) {
  const auto size = read_size(in, kind);
  std::vector<T> values;
  for_each_entry(in, kind, size.entries, false,
                 [&] { values.push_back(read_value<T>(in, kind.field)); });
  if (kind.symmetry != matrix_symmetry::general)
    values = expand_triangle(values, size.rows, kind.symmetry);
  return host_matrix<T>::dense(size.rows, size.cols, std::move(values));
}

std::int32_t read_index(scanner& in, std::string_view what, std::int64_t count,
                        const matrix_market_dialect& dialect) {
  const std::int64_t base = first_index(dialect.base);
  if (base == 1 && in.peek() == "0")
    in.fail("the {} '0' is outside the range 1 to {}{}", what, count, dialect.advice_on_zero);
  return static_cast<std::int32_t>(in.integer(what, base, count - 1 + base) - base);
}

template <class T>
entry_list<T> read_coordinate(scanner& in, const banner& kind,
                              const matrix_market_dialect& dialect) {
  const auto size = read_size(in, kind);
  std::vector<triplet<T>> entries;
  bool has_lower = false;
  bool has_upper = false;
  for_each_entry(in, kind, size.entries, dialect.goes_on, [&] {
    const auto i = read_index(in, "row", size.rows, dialect);
    const auto j =
        kind.object == file_object::matrix ? read_index(in, "column", size.cols, dialect) : 0;
    const auto value = read_value<T>(in, kind.field);
    entries.push_back({i, j, value});
    if (kind.symmetry == matrix_symmetry::skew_symmetric && i == j && value != T{})
      in.fail("the diagonal of a skew-symmetric matrix must be zero");
    if (kind.symmetry == matrix_symmetry::general || i == j) return;

    (i > j ? has_lower : has_upper) = true;
    if (has_lower && has_upper)
      in.fail(
          "a {} file stores one triangle, but entry ({}, {}) is in the other; if the file "
          "holds the whole matrix, change the banner's symmetry to general",
          name(kind.symmetry), i + 1, j + 1);
    entries.push_back({j, i, mirrored(kind.symmetry, value)});
  });
  if (std::ssize(entries) > max_index)
    in.fail("with both triangles there are more than {} entries", max_index);
  return {size.rows, size.cols, std::move(entries)};
}

template <class T>
host_matrix<T> read_dense(scanner& in, const banner& kind) {
  return kind.format == file_format::bare ? read_bare<T>(in) : read_array<T>(in, kind);
}

template <class T>
stored_matrix read_stored(scanner& in, const banner& kind, const matrix_market_dialect& dialect) {
  if (kind.format != file_format::coordinate) return read_dense<T>(in, kind);
  return read_coordinate<T>(in, kind, dialect);
}

}  // namespace

stored_matrix read_matrix_market(input_stream& in, const matrix_market_dialect& dialect) {
  scanner words(in);
  const banner kind = read_banner(words);
  if (kind.field != matrix_field::complex) return read_stored<double>(words, kind, dialect);
  return read_stored<std::complex<double>>(words, kind, dialect);
}

}  // namespace detail

class matrix_market_reader::state {
 public:
  explicit state(const std::filesystem::path& path)
      : file(path), in(file), kind(detail::read_banner(in)) {}

  detail::input_stream file;
  detail::scanner in;
  detail::banner kind;
  bool spent = false;
};

matrix_market_reader::matrix_market_reader(const std::filesystem::path& path)
    : state_(std::make_unique<state>(path)) {}
matrix_market_reader::matrix_market_reader(matrix_market_reader&&) noexcept = default;
matrix_market_reader& matrix_market_reader::operator=(matrix_market_reader&&) noexcept = default;
matrix_market_reader::~matrix_market_reader() = default;

matrix_field matrix_market_reader::field() const noexcept { return state_->kind.field; }
matrix_symmetry matrix_market_reader::symmetry() const noexcept { return state_->kind.symmetry; }

template <class T>
host_matrix<T> matrix_market_reader::read() {
  detail::require(state_ && !state_->spent, "a matrix_market_reader reads once; open another");
  auto& [file, in, kind, spent] = *state_;
  if (std::is_floating_point_v<T> && kind.field == matrix_field::complex)
    in.fail("the file is complex and cannot be read as real; use a complex scalar type");
  spent = true;
  if (kind.format != detail::file_format::coordinate) return detail::read_dense<T>(in, kind);
  const auto [rows, cols, entries] = detail::read_coordinate<T>(in, kind, {});
  return host_matrix<T>::sparse(rows, cols, entries);
}

template host_matrix<float> matrix_market_reader::read();
template host_matrix<double> matrix_market_reader::read();
template host_matrix<std::complex<float>> matrix_market_reader::read();
template host_matrix<std::complex<double>> matrix_market_reader::read();

}  // namespace clsolve
