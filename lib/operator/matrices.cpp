#include "operator/matrices.hpp"

#include "blas/gemm.hpp"
#include "blas/vector.hpp"
#include "sparse/spmv.hpp"

namespace clsolve::detail {
namespace {

class identity : public operator_base {
 public:
  using operator_base::operator_base;

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    assign(exec, b, x);
  }
  bool works_in_place() const override { return true; }
  bool is_identity() const override { return true; }
  operator_ref transposed() override { return shared_from_this(); }
};

class no_preconditioner final : public identity {
 public:
  no_preconditioner(executor& exec, const csr_ref& a)
      : identity(a.rows, a.cols, exec.shared_from_this()), entries_(a.entries) {}

  void refresh(const matrix_ref& values) override { check_values(*owner(), values, entries_); }

 private:
  extent entries_;
};

class dense_product final : public operator_base {
 public:
  explicit dense_product(const matrix_ref& a) : operator_base(a.rows, a.cols), a_(a) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    set_zero(exec, x);
    gemm(exec, a_, b, x);
    axpby(exec, 0, x, -1, x);
  }
  stored_entries stored() const override { return a_; }
  double work() const override { return work_of(a_.rows, a_.cols, 1); }

 private:
  matrix_ref a_;
};

class tiled_product final : public operator_base {
 public:
  tiled_product(executor& exec, const csr_ref& a) : operator_base(a.rows, a.cols), a_(exec, a) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    for (extent j = 0; j < b.cols; ++j) a_.multiply(exec, b.column(j), x.column(j));
  }

 private:
  tiled_csr a_;
};

class csr_product final : public operator_base {
 public:
  explicit csr_product(const csr_ref& a) : operator_base(a.rows, a.cols), a_(a) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    for (extent j = 0; j < b.cols; ++j) multiply(exec, 1, a_, b.column(j), 0, x.column(j));
  }
  stored_entries stored() const override { return bsr_ref{a_, 1}; }
  operator_ref for_iterations(executor& exec) override {
    if (!tiled_csr::suits(exec, a_)) return shared_from_this();
    return std::make_shared<tiled_product>(exec, a_);
  }
  double work() const override { return static_cast<double>(a_.entries); }

 private:
  csr_ref a_;
};

class bsr_product final : public operator_base {
 public:
  explicit bsr_product(const bsr_ref& a)
      : operator_base(a.blocks.rows * a.size, a.blocks.cols * a.size), a_(a) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    for (extent j = 0; j < b.cols; ++j) multiply_blocks(exec, 1, a_, b.column(j), 0, x.column(j));
  }
  stored_entries stored() const override { return a_; }
  double work() const override { return static_cast<double>(a_.blocks.values.rows); }

 private:
  bsr_ref a_;
};

class callback_product final : public operator_base {
 public:
  callback_product(extent size, operator_callback callback)
      : operator_base(size, size), callback_(std::move(callback)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const context ctx(exec.shared_from_this());
    for (extent j = 0; j < b.cols; ++j) callback_(ctx, b.column(j), x.column(j));
  }
  operator_ref copy() override { return callback_operator(rows(), callback_); }

 private:
  operator_callback callback_;
};

}  // namespace

operator_ref identity_operator(extent size) { return std::make_shared<identity>(size, size); }
operator_ref identity_for(executor& owner, const csr_ref& a) {
  return std::make_shared<no_preconditioner>(owner, a);
}
operator_ref dense_operator(const matrix_ref& a) { return std::make_shared<dense_product>(a); }
operator_ref csr_operator(const csr_ref& a) { return std::make_shared<csr_product>(a); }
operator_ref bsr_operator(const bsr_ref& a) { return std::make_shared<bsr_product>(a); }
operator_ref callback_operator(extent size, operator_callback apply) {
  return std::make_shared<callback_product>(size, std::move(apply));
}

}  // namespace clsolve::detail
