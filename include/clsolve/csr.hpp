#pragma once

#include <clsolve/buffer.hpp>

#include <optional>

namespace clsolve {
namespace detail {

/// A CSR matrix whose pattern has been checked.
struct csr_ref {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  matrix_ref offsets;
  matrix_ref columns;
  matrix_ref values;
  index_base base = index_base::zero;
  std::int64_t entries = 0;
  std::int64_t longest_row = 0;
};

/// Checks the pattern on the device, and fills in `entries` and `longest_row`.
CLSOLVE_API csr_ref checked(executor& exec, csr_ref a);
CLSOLVE_API void sort_rows(executor& exec, const csr_ref& a,
                           const std::optional<matrix_ref>& origins);
CLSOLVE_API bool has_sorted_rows(executor& exec, const csr_ref& a);
CLSOLVE_API void multiply(executor& exec, std::complex<double> alpha, const csr_ref& a,
                          const matrix_ref& x, std::complex<double> beta, const matrix_ref& y);
CLSOLVE_API void checked_spmm(executor& exec, std::complex<double> alpha, const csr_ref& a,
                              const matrix_ref& x, std::complex<double> beta, const matrix_ref& y);
CLSOLVE_API void checked_spgemm(executor& exec, const csr_ref& a, const csr_ref& b,
                                const csr_ref& c);

}  // namespace detail

template <class T>
class csr_triangular_view;

/// A sparse matrix in compressed rows, in buffers that someone else owns. Rows may be unsorted and
/// may hold duplicates, which are summed. The values may change while the view is in use; the
/// pattern may not, except by `sort_rows`.
template <class T>
class csr_view {
 public:
  /// `offsets`, `columns` and `values` are `buffer`s or contiguous `vector_view`s, and may be
  /// longer than needed. The first two hold one index type: `int32_t`, `uint32_t` or `int64_t`.
  /// Waits for the device to check the pattern, and throws `error`, naming the row, if it is bad.
  template <class Offsets, class Columns>
  static csr_view wrap(const context& ctx, std::int64_t rows, std::int64_t cols, Offsets&& offsets,
                       Columns&& columns, const vector_view<T>& values,
                       index_base base = index_base::zero) {
    const auto offset_view = as_view(std::forward<Offsets>(offsets));
    const auto column_view = as_view(std::forward<Columns>(columns));
    static_assert(std::is_const_v<T> || is_writable(decltype(&column_view){}),
                  "read-only columns need a csr_view of const values");
    return csr_view(detail::checked(
        ctx.executor(), {rows, cols, offset_view.ref(), column_view.ref(), values.ref(), base}));
  }

  /// The view would outlive a temporary buffer.
  template <class Offsets, class Columns>
  static csr_view wrap(const context&, std::int64_t, std::int64_t, Offsets&&, Columns&&,
                       const buffer<detail::value_t<T>>&&, index_base = index_base::zero) = delete;

  template <class U, class = detail::if_converts<U, T>>
  csr_view(const csr_view<U>& other) : ref_(other.ref()) {}

  std::int64_t rows() const noexcept { return ref_.rows; }
  std::int64_t cols() const noexcept { return ref_.cols; }
  /// The number of stored entries.
  std::int64_t entries() const noexcept { return ref_.entries; }
  vector_view<T> values() const { return vector_view<T>(ref_.values); }

  csr_triangular_view<T> lower() const { return {*this, {false, false}}; }
  csr_triangular_view<T> upper() const { return {*this, {true, false}}; }
  /// With ones on the diagonal, whatever is stored there.
  csr_triangular_view<T> unit_lower() const { return {*this, {false, true}}; }
  csr_triangular_view<T> unit_upper() const { return {*this, {true, true}}; }

  /// Not part of the API.
  explicit csr_view(const detail::csr_ref& ref) : ref_(ref) {}
  const detail::csr_ref& ref() const noexcept { return ref_; }

 private:
  template <class Index>
  static vector_view<Index> as_view(const vector_view<Index>& view) {
    return view;
  }
  template <class Buffer>
  static auto as_view(Buffer& owner) -> decltype(owner.view()) {
    return owner.view();
  }
  template <class Index>
  static constexpr bool is_writable(const vector_view<Index>* /*unused*/) {
    return !std::is_const_v<Index>;
  }

  detail::csr_ref ref_;
};

/// One triangle of a sparse matrix. Entries in the other are ignored.
template <class T>
class csr_triangular_view {
 public:
  template <class U, class = detail::if_converts<U, T>>
  csr_triangular_view(const csr_triangular_view<U>& other)
      : matrix_(other.matrix()), part_(other.part()) {}

  const csr_view<T>& matrix() const noexcept { return matrix_; }
  bool is_upper() const noexcept { return part_.upper; }
  bool is_unit() const noexcept { return part_.unit; }

  /// Not part of the API.
  csr_triangular_view(const csr_view<T>& matrix, detail::triangle part)
      : matrix_(matrix), part_(part) {}
  detail::triangle part() const noexcept { return part_; }

 private:
  csr_view<T> matrix_;
  detail::triangle part_;
};

/// Sorts each row by column, moving the values along. Duplicates keep their order. Only enqueues.
/// Factors made earlier still expect the old order in `refresh`, so sort first. cuSPARSE: Xcsrsort,
/// then Gather.
template <class T>
void sort_rows(const context& ctx, const csr_view<T>& a) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  detail::sort_rows(ctx.executor(), a.ref(), std::nullopt);
}

/// Also sets `permutation[e]` to the position, from 0, that the entry now at `e` had before.
/// `permutation` is a `buffer` or a contiguous `vector_view` of the matrix's index type.
template <class T, class Index>
void sort_rows(const context& ctx, const csr_view<T>& a, const vector_view<Index>& permutation) {
  static_assert(!std::is_const_v<T> && !std::is_const_v<Index>, "an output is read-only");
  detail::sort_rows(ctx.executor(), a.ref(), permutation.ref());
}
template <class T, class Index>
void sort_rows(const context& ctx, const csr_view<T>& a, buffer<Index>& permutation) {
  sort_rows(ctx, a, permutation.view());
}

/// Whether no row has a column below the one before it. Waits for the device's check.
template <class T>
bool has_sorted_rows(const context& ctx, const csr_view<T>& a) {
  return detail::has_sorted_rows(ctx.executor(), a.ref());
}

/// Computes y = alpha A x + beta y. If `beta` is zero, y is not read. Only enqueues. cuSPARSE:
/// SpMV.
template <class T>
void multiply(const context& ctx, detail::value_t<T> alpha, const csr_view<T>& a,
              const vector_view<const detail::value_t<T>>& x, detail::value_t<T> beta,
              const vector_view<detail::value_t<T>>& y) {
  detail::multiply(ctx.executor(), std::complex<double>(alpha), a.ref(), x.ref(),
                   std::complex<double>(beta), y.ref());
}

/// The same for dense matrices X and Y, or batches of them. If `alpha` is zero, A and X are not
/// read. cuSPARSE: SpMM.
template <class T>
void spmm(const context& ctx, detail::value_t<T> alpha, const csr_view<T>& a,
          const matrix_view<const detail::value_t<T>>& x, detail::value_t<T> beta,
          const matrix_view<detail::value_t<T>>& y) {
  detail::checked_spmm(ctx.executor(), std::complex<double>(alpha), a.ref(), x.ref(),
                       std::complex<double>(beta), y.ref());
}

/// Sets each entry that C has to that of A B. With the pattern of `csr_matrix::product_of`, that is
/// the whole product. Only enqueues. cuSPARSE: SpGEMMreuse_compute.
template <class T>
void spgemm(const context& ctx, const csr_view<const detail::value_t<T>>& a,
            const csr_view<const detail::value_t<T>>& b, const csr_view<T>& c) {
  static_assert(!std::is_const_v<T>, "the product is read-only");
  detail::checked_spgemm(ctx.executor(), a.ref(), b.ref(), c.ref());
}

}  // namespace clsolve
