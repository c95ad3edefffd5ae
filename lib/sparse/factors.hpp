#pragma once

#include <clsolve/factors.hpp>

#include "sparse/gather.hpp"

namespace clsolve::detail {

/// What every kind of `factors` does alike: it checks the caller's arguments and holds the pivots.
class checked_factors : public factors {
 public:
  /// With `unit`, the pivots are ones and none are stored.
  checked_factors(executor& exec, const csr_ref& a, const pattern& analysed, bool unit);

  extent size() const final { return size_; }
  void refresh(const matrix_ref& values) final;
  void apply(const matrix_ref& b, const matrix_ref& x) final;
  pivot_status status() final;
  const executor& owner() const final { return *exec_; }

 protected:
  /// Fills in the triangles from the caller's values. The diagonal has been gathered already.
  virtual void compute(executor& exec, const matrix_ref& values) = 0;
  virtual void solve(executor& exec, const matrix_ref& b, const matrix_ref& x) const = 0;

  /// By row, or null if they are ones.
  cl_mem pivots() const { return diagonal_.values().ref().memory; }

 private:
  std::shared_ptr<executor> exec_;
  extent size_;
  extent entries_;
  std::optional<extent> first_missing_;
  gathered_values diagonal_;
};

}  // namespace clsolve::detail
