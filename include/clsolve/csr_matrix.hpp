#pragma once

#include <clsolve/csr.hpp>
#include <clsolve/host_matrix.hpp>

namespace clsolve {
namespace detail {

/// A sparse matrix's arrays on the device.
class owned_csr {
 public:
  template <class T>
  CLSOLVE_API static owned_csr copy_of(executor& exec, const host_matrix<T>& a);
  /// Of a sparse matrix, whose arrays it takes as `device_array::borrowing` does.
  static owned_csr borrowing(executor& exec, any_host_matrix& a);
  /// Of a matrix whose rows are sorted and have no duplicates. Only enqueues.
  static owned_csr copy_of(executor& exec, const csr_ref& a);
  CLSOLVE_API static owned_csr transpose_of(executor& exec, const csr_ref& a, bool conjugated);
  CLSOLVE_API static owned_csr product_of(executor& exec, const csr_ref& a, const csr_ref& b);

  csr_ref ref() const noexcept {
    return {rows_,
            cols_,
            offsets_.ref(),
            columns_.ref(),
            values_.ref(),
            index_base::zero,
            values_.ref().rows,
            longest_row_};
  }

 private:
  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
  std::int64_t longest_row_ = 0;
  device_array offsets_;
  device_array columns_;
  device_array values_;
};

}  // namespace detail

/// A sparse matrix that owns its device memory. It can be moved but not copied, and converts to a
/// `csr_view`.
template <class T>
class csr_matrix {
 public:
  /// A copy of `a`, less its zeros if it is dense.
  csr_matrix(context ctx, const host_matrix<T>& a)
      : context_(std::move(ctx)), arrays_(detail::owned_csr::copy_of(context_.executor(), a)) {}

  /// A^T, or A^H, made on the device. Its rows are sorted, and duplicates keep their order. Waits.
  /// cuSPARSE: Csr2csc.
  static csr_matrix transpose_of(const context& ctx, const csr_view<const T>& a) {
    return {ctx, detail::owned_csr::transpose_of(ctx.executor(), a.ref(), false), 0};
  }
  static csr_matrix adjoint_of(const context& ctx, const csr_view<const T>& a) {
    return {ctx, detail::owned_csr::transpose_of(ctx.executor(), a.ref(), true), 0};
  }
  /// A B, made on the device. Its rows are sorted and have no duplicates, and an entry that cancels
  /// is kept as a zero. `spgemm` gives it new values. Waits. cuSPARSE: SpGEMM.
  static csr_matrix product_of(const context& ctx, const csr_view<const T>& a,
                               const csr_view<const T>& b) {
    return {ctx, detail::owned_csr::product_of(ctx.executor(), a.ref(), b.ref()), 0};
  }

  std::int64_t rows() const noexcept { return arrays_.ref().rows; }
  std::int64_t cols() const noexcept { return arrays_.ref().cols; }
  std::int64_t entries() const noexcept { return arrays_.ref().entries; }

  csr_view<T> view() & { return csr_view<T>(arrays_.ref()); }
  csr_view<const T> view() const& { return csr_view<const T>(arrays_.ref()); }
  void view() const&& = delete;
  operator csr_view<const T>() const& { return view(); }
  operator csr_view<const T>() const&& = delete;

  /// Replaces the values, in the order of the sparse host matrix's. Waits for the context's earlier
  /// work.
  void write_values(const std::vector<T>& values) {
    detail::upload(context_.executor(), values.data(), static_cast<std::int64_t>(values.size()),
                   arrays_.ref().values);
  }

 private:
  csr_matrix(context ctx, detail::owned_csr arrays, int /*not_a_host_matrix*/)
      : context_(std::move(ctx)), arrays_(std::move(arrays)) {}

  context context_;
  detail::owned_csr arrays_;
};

}  // namespace clsolve
