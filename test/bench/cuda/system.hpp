#pragma once

#include "bench/cuda/device.hpp"
#include "bench/sparse_work.hpp"

// cuSPARSE has deprecated csrilu02, and has nothing in its place.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

// A sparse system as cuSPARSE takes it, and the product with its matrix.

namespace clsolve::bench {

inline constexpr auto sparse = handle<cusparseHandle_t, cusparseCreate>;
inline constexpr auto general = handle<cusparseMatDescr_t, cusparseCreateMatDescr>;

/// Owns what `create` makes.
template <class Handle>
auto owned(auto create, auto destroy, auto... arguments) {
  Handle made = nullptr;
  check(create(&made, arguments...));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(made, destroy);
}

class cuda_vector : public cuda_array<double> {
 public:
  explicit cuda_vector(const std::vector<double>& values)
      : cuda_array(values),
        descriptor_(owned<cusparseDnVecDescr_t>(cusparseCreateDnVec, cusparseDestroyDnVec,
                                                std::ssize(values), data(), CUDA_R_64F)) {}

  cusparseDnVecDescr_t descriptor() const { return descriptor_.get(); }
  void scale(double factor) const { check(cublasDscal(blas(), length(), &factor, data(), 1)); }
  void add(double factor, const cuda_vector& other) const {
    check(cublasDaxpy(blas(), length(), &factor, other.data(), 1, data(), 1));
  }

 private:
  std::shared_ptr<cusparseDnVecDescr> descriptor_;
};

/// x and y start as b.
struct cuda_system {
  explicit cuda_system(const sparse_work& work)
      : n(static_cast<int>(work.a.rows())),
        entries(static_cast<int>(work.a.values().size())),
        offsets(work.a.offsets()),
        columns(work.a.columns()),
        values(work.a.values()),
        x(work.b),
        y(work.b) {}

  std::shared_ptr<cusparseSpMatDescr> new_descriptor() const {
    return owned<cusparseSpMatDescr_t>(cusparseCreateCsr, cusparseDestroySpMat, n, n, entries,
                                       offsets.data(), columns.data(), values.data(),
                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  }

  int n;
  int entries;
  cuda_array<int> offsets;
  cuda_array<int> columns;
  cuda_array<double> values;
  cuda_vector x;
  cuda_vector y;
};

class cuda_product {
 public:
  cuda_product(const cuda_system& s, cusparseSpMVAlg_t algorithm)
      : s_(s), a_(s.new_descriptor()), algorithm_(algorithm), room_(room_needed()) {
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, 1, s.x, 0, s.y, room_.data());
#endif
  }

  /// y = alpha A x + beta y.
  void apply(double alpha, const cuda_vector& x, double beta, const cuda_vector& y) const {
    call(cusparseSpMV, alpha, x, beta, y, room_.data());
  }

 private:
  template <class Function, class Last>
  void call(Function function, double alpha, const cuda_vector& x, double beta,
            const cuda_vector& y, Last last) const {
    check(function(sparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, a_.get(), x.descriptor(),
                   &beta, y.descriptor(), CUDA_R_64F, algorithm_, last));
  }
  std::size_t room_needed() const {
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, 1, s_.x, 0, s_.y, &bytes);
    return bytes;
  }

  cuda_system s_;
  std::shared_ptr<cusparseSpMatDescr> a_;
  cusparseSpMVAlg_t algorithm_;
  cuda_array<char> room_;
};

}  // namespace clsolve::bench
