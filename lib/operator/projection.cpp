#include "operator/projection.hpp"

#include <clsolve/csr_matrix.hpp>

#include "blas/vector.hpp"
#include "distributed/sums.hpp"

namespace clsolve::detail {
namespace {

/// A matrix on the device, with its transpose.
struct both_ways {
  both_ways(executor& exec, element_type type, const host_matrix<double>& a) {
    with_scalar_type(type, [&]<class T>(T) {
      using real = decltype(std::abs(T()));
      std::vector<triplet<T>> entries;
      std::vector<T> values;
      a.for_each([&](extent i, extent j, double value) {
        values.push_back(T(static_cast<real>(value)));
        entries.push_back(
            {static_cast<std::int32_t>(j), static_cast<std::int32_t>(i), values.back()});
      });
      as_given = owned_csr::copy_of(
          exec, host_matrix<T>::csr(a.rows(), a.cols(), a.offsets(), a.columns(), values));
      transposed = owned_csr::copy_of(exec, host_matrix<T>::sparse(a.cols(), a.rows(), entries));
    });
  }

  owned_csr as_given;
  owned_csr transposed;
};

class projection_operator final : public operator_base {
 public:
  projection_operator(executor& exec, std::shared_ptr<const both_ways> v,
                      std::shared_ptr<const both_ways> u, rank_group ranks)
      : operator_base(v->as_given.ref().cols, v->as_given.ref().cols, exec.shared_from_this()),
        v_(std::move(v)),
        u_(std::move(u)),
        ranks_(std::move(ranks)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const scratch along(exec, x.type, u_->as_given.ref().rows);
    assign(exec, b, x);
    for (extent j = 0; j < x.cols; ++j) {
      multiply(exec, 1, u_->as_given.ref(), x.column(j), 0, along.ref());
      pool_sums(exec, ranks_, along.ref(), 1);
      multiply(exec, -1, v_->transposed.ref(), along.ref(), 1, x.column(j));
    }
  }
  bool works_in_place() const override { return true; }
  operator_ref transposed() override {
    return std::make_shared<projection_operator>(*owner(), u_, v_, ranks_);
  }

 private:
  std::shared_ptr<const both_ways> v_;
  std::shared_ptr<const both_ways> u_;
  rank_group ranks_;
};

class projected_operator final : public operator_wrapper {
 public:
  projected_operator(const operator_ref& inner, operator_ref before, operator_ref after)
      : operator_wrapper(inner), before_(std::move(before)), after_(std::move(after)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const scratch projected(exec, x.type, b.rows, b.cols);
    before_->apply(exec, b, projected.ref());
    inner()->apply(exec, projected.ref(), x);
    after_->apply(exec, x, x);
  }
  bool works_in_place() const override { return true; }

 private:
  operator_ref before_;
  operator_ref after_;
};

}  // namespace

operator_ref projection(executor& exec, element_type type, const host_matrix<double>& v,
                        const host_matrix<double>& u, const rank_group& ranks) {
  const auto of_v = std::make_shared<const both_ways>(exec, type, v);
  return std::make_shared<projection_operator>(
      exec, of_v,
      u.values() == v.values() ? of_v : std::make_shared<const both_ways>(exec, type, u), ranks);
}

operator_ref between_projections(const operator_ref& inner, operator_ref before,
                                 operator_ref after) {
  return std::make_shared<projected_operator>(inner, std::move(before), std::move(after));
}

}  // namespace clsolve::detail
