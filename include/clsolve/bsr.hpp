#pragma once

#include <clsolve/csr.hpp>

namespace clsolve {
namespace detail {

/// A block CSR matrix that has been checked. `blocks` counts in blocks, except for its values.
struct bsr_ref {
  csr_ref blocks;
  int size = 2;
  layout order = layout::column_major;
};

CLSOLVE_API bsr_ref checked_bsr(executor& exec, bsr_ref a);
CLSOLVE_API int find_block_size(executor& exec, const csr_ref& a);
CLSOLVE_API void multiply_blocks(executor& exec, std::complex<double> alpha, const bsr_ref& a,
                                 const matrix_ref& x, std::complex<double> beta,
                                 const matrix_ref& y);

/// A block matrix's arrays on the device.
class owned_bsr {
 public:
  CLSOLVE_API owned_bsr(executor& exec, const csr_ref& a, int size);
  CLSOLVE_API void take_values(executor& exec, const csr_ref& a);
  const bsr_ref& ref() const noexcept { return ref_; }

 private:
  device_array offsets_;
  device_array columns_;
  device_array values_;
  bsr_ref ref_;
};

}  // namespace detail

/// A sparse matrix of dense square blocks, in buffers that someone else owns. Its pattern is that
/// of a `csr_view` with an entry for each block. rocSPARSE: the BSR format.
template <class T>
class bsr_view {
 public:
  /// `block_size` is from 2 to 8. `values` has the blocks one after another, each in `order`. The
  /// rest is as in `csr_view::wrap`, and counts in blocks. Waits.
  template <class Offsets, class Columns>
  static bsr_view wrap(const context& ctx, std::int64_t block_rows, std::int64_t block_cols,
                       int block_size, Offsets&& offsets, Columns&& columns,
                       const vector_view<T>& values, layout order,
                       index_base base = index_base::zero) {
    detail::csr_ref blocks =
        csr_view<const T>::wrap(ctx, block_rows, block_cols, std::forward<Offsets>(offsets),
                                std::forward<Columns>(columns), values, base)
            .ref();
    blocks.values = values.ref();
    return bsr_view(detail::checked_bsr(ctx.executor(), {blocks, block_size, order}));
  }

  /// The view would outlive a temporary buffer.
  template <class Offsets, class Columns>
  static bsr_view wrap(const context&, std::int64_t, std::int64_t, int, Offsets&&, Columns&&,
                       const buffer<detail::value_t<T>>&&, layout,
                       index_base = index_base::zero) = delete;

  template <class U, class = detail::if_converts<U, T>>
  bsr_view(const bsr_view<U>& other) : ref_(other.ref()) {}

  /// In scalars.
  std::int64_t rows() const noexcept { return ref_.blocks.rows * ref_.size; }
  std::int64_t cols() const noexcept { return ref_.blocks.cols * ref_.size; }
  int block_size() const noexcept { return ref_.size; }
  /// The number of stored blocks.
  std::int64_t blocks() const noexcept { return ref_.blocks.entries; }
  vector_view<T> values() const { return vector_view<T>(ref_.blocks.values); }

  /// Not part of the API.
  explicit bsr_view(const detail::bsr_ref& ref) : ref_(ref) {}
  const detail::bsr_ref& ref() const noexcept { return ref_; }

 private:
  detail::bsr_ref ref_;
};

/// A block matrix that owns its device memory, with sorted rows and column-major blocks. It can be
/// moved but not copied, and converts to a `bsr_view`.
template <class T>
class bsr_matrix {
 public:
  /// The blocks of `a` that have an entry. The block size must divide its extents. Waits.
  /// rocSPARSE: csr2bsr.
  bsr_matrix(context ctx, const csr_view<const T>& a, int block_size)
      : context_(std::move(ctx)), arrays_(context_.executor(), a.ref(), block_size) {}

  bsr_view<T> view() & { return bsr_view<T>(arrays_.ref()); }
  bsr_view<const T> view() const& { return bsr_view<const T>(arrays_.ref()); }
  void view() const&& = delete;
  operator bsr_view<const T>() const& { return view(); }
  operator bsr_view<const T>() const&& = delete;

  /// Takes the values of a matrix with the pattern that it was made from. Only enqueues.
  void refresh(const csr_view<const T>& a) { arrays_.take_values(context_.executor(), a.ref()); }

 private:
  context context_;
  detail::owned_bsr arrays_;
};

/// The size of block, from 2 to 8, that stores `a` in the fewest bytes, or 1 if none saves any.
/// It judges a large matrix by a few thousand of its rows. Waits.
template <class T>
int find_block_size(const context& ctx, const csr_view<T>& a) {
  return detail::find_block_size(ctx.executor(), a.ref());
}

/// Computes y = alpha A x + beta y. If `beta` is zero, y is not read. Only enqueues. rocSPARSE:
/// bsrmv.
template <class T>
void multiply(const context& ctx, detail::value_t<T> alpha, const bsr_view<T>& a,
              const vector_view<const detail::value_t<T>>& x, detail::value_t<T> beta,
              const vector_view<detail::value_t<T>>& y) {
  detail::multiply_blocks(ctx.executor(), std::complex<double>(alpha), a.ref(), x.ref(),
                          std::complex<double>(beta), y.ref());
}

}  // namespace clsolve
