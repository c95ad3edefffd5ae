#pragma once

#include <clsolve/types.hpp>
#include <variant>
#include <vector>

namespace clsolve {

/// One entry of a sparse matrix. Rows and columns count from 0.
template <class T>
struct triplet {
  std::int32_t row = 0;
  std::int32_t col = 0;
  T value{};
};

/// Which of a matrix's entries are given. A triangle may be either one.
enum class given_entries { all, symmetric_triangle, hermitian_triangle };

/// A sparse matrix in the caller's own arrays, which are read but not kept. Indices may be unsorted
/// and repeated. `Index` is `std::int32_t`, `std::uint32_t` or `std::int64_t`.
template <class T, class Index = std::int32_t>
struct compressed_arrays {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// The length of `indices` and of `values`.
  std::int64_t entries = 0;
  /// Where each row or column starts, and where the last ends.
  const Index* offsets = nullptr;
  const Index* indices = nullptr;
  const T* values = nullptr;
  /// `row_major` for CSR, and `column_major` for CSC.
  layout order = layout::row_major;
  given_entries given = given_entries::all;
  index_base base = index_base::zero;
};

/// A matrix in host memory: dense and column-major, or CSR with sorted rows and no duplicates.
/// `T` is `float`, `double` or a `std::complex` of either. Rows, columns and the entries of a
/// sparse matrix are each limited to 2^31 - 1. The factories throw `error` on malformed input.
template <class T>
class host_matrix {
 public:
  /// A matrix with no rows and no columns.
  host_matrix() = default;

  /// Takes `rows * cols` values, column after column.
  CLSOLVE_API static host_matrix dense(std::int64_t rows, std::int64_t cols, std::vector<T> values);
  /// Takes entries in any order. Duplicates are summed and stored zeros are kept.
  CLSOLVE_API static host_matrix sparse(std::int64_t rows, std::int64_t cols,
                                        const std::vector<triplet<T>>& entries);

  /// Takes compressed rows, which may be unsorted and hold duplicates. `columns` and `values` may
  /// be longer than the offsets need.
  CLSOLVE_API static host_matrix csr(std::int64_t rows, std::int64_t cols,
                                     std::vector<std::int32_t> offsets,
                                     std::vector<std::int32_t> columns, std::vector<T> values,
                                     index_base base = index_base::zero);

  /// Takes CSR or CSC, of the whole matrix or of one triangle.
  template <class Index>
  static host_matrix compressed(const compressed_arrays<T, Index>& a);

  std::int64_t rows() const noexcept { return rows_; }
  std::int64_t cols() const noexcept { return cols_; }
  bool is_dense() const noexcept { return offsets_.empty(); }

  /// Where each row starts in `columns()` and `values()`, and where the last ends. Empty if dense.
  const std::vector<std::int32_t>& offsets() const noexcept { return offsets_; }
  /// Each entry's column, from 0. Empty if dense.
  const std::vector<std::int32_t>& columns() const noexcept { return columns_; }
  const std::vector<T>& values() const noexcept { return values_; }

  CLSOLVE_API host_matrix to_dense() const;
  /// Leaves out a dense matrix's zeros. A sparse matrix is returned as it is.
  CLSOLVE_API host_matrix to_sparse() const;

  /// Calls `visit(row, col, value)` for each stored entry, in the order of `values()`.
  template <class Visitor>
  void for_each(Visitor visit) const {
    auto value = values_.begin();
    if (is_dense()) {
      for (std::int64_t j = 0; j < cols_; ++j)
        for (std::int64_t i = 0; i < rows_; ++i) visit(i, j, *value++);
      return;
    }
    auto column = columns_.begin();
    auto offset = offsets_.begin();
    for (std::int64_t i = 0; i < rows_; ++i)
      for (const auto end = columns_.begin() + *++offset; column != end; ++column)
        visit(i, std::int64_t{*column}, *value++);
  }

  /// Not part of the API. `values` must be as many as it has.
  void swap_values(std::vector<T>& values) noexcept { values_.swap(values); }

 private:
  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
  std::vector<std::int32_t> offsets_;
  std::vector<std::int32_t> columns_;
  std::vector<T> values_;
};

namespace detail {
using any_host_matrix =
    std::variant<host_matrix<float>, host_matrix<double>, host_matrix<std::complex<float>>,
                 host_matrix<std::complex<double>>>;

/// `compressed_arrays` of any types.
struct any_arrays : compressed_arrays<void, void> {
  element_type type;
  element_type index;
};

template <class T, class Index>
any_arrays untyped(const compressed_arrays<T, Index>& a) {
  static_assert(std::is_integral_v<Index>, "offsets and indices are integers");
  return {{a.rows, a.cols, a.entries, a.offsets, a.indices, a.values, a.order, a.given, a.base},
          element_type_of<T>(),
          element_type_of<Index>()};
}

CLSOLVE_API any_host_matrix matrix_of(const any_arrays& a);

/// The values of an `any_host_matrix`.
using any_values =
    std::variant<std::vector<float>, std::vector<double>, std::vector<std::complex<float>>,
                 std::vector<std::complex<double>>>;
/// Those of `a`, in the places that they have in `pattern`, and zero where `a` has lost an entry.
/// Throws if it has another size, or has gained an entry other than zero.
CLSOLVE_API any_values values_in_pattern(const any_host_matrix& pattern, any_host_matrix a);
}  // namespace detail

template <class T>
template <class Index>
host_matrix<T> host_matrix<T>::compressed(const compressed_arrays<T, Index>& a) {
  return std::get<host_matrix>(detail::matrix_of(detail::untyped(a)));
}

}  // namespace clsolve
