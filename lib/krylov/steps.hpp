#pragma once

#include "krylov/restarts.hpp"

namespace clsolve::detail {

/// Launches one method's fused kernels, whose first arguments are the `SUMS` of sums.cl.
class fused_steps {
 public:
  /// There is room for `scalars` of the method's own, and for `sums` sums over a vector.
  fused_steps(const cycle& c, family method, extent scalars, extent sums)
      : exec_(c.ctx.executor()),
        key_{method, c.r.ref().type},
        blocks_(c.r.blocks()),
        groups_(summing_groups(exec_, c.r.ref().rows)),
        state_(exec_, key_.scalar, scalars),
        parts_(exec_, key_.scalar, sums * groups_) {}

  extent blocks() const { return blocks_; }
  extent groups() const { return groups_; }

  template <class... More>
  void on_groups(extent groups, std::string_view kernel, const More&... more) const {
    exec_.launch(key_, kernel, {groups}, {blocks_, state_.memory(), parts_.memory(), more...});
  }
  template <class... More>
  void operator()(std::string_view kernel, const More&... more) const {
    on_groups(groups_, kernel, more...);
  }

  /// The moduli of the method's first scalars. Waits.
  std::vector<double> read(extent count) const {
    return exec_.read_moduli(row_range(state_.ref(), 0, count));
  }

 private:
  executor& exec_;
  program_key key_;
  extent blocks_;
  extent groups_;
  scratch state_;
  scratch parts_;
};

/// Applies the cycle's preconditioner into a vector of its own, or passes the input on if none.
class preconditioned {
 public:
  explicit preconditioned(const cycle& c)
      : c_(c), room_(c.ctx.executor(), c.r.ref().type, c.m.apply ? c.r.ref().rows : 0) {}

  const work_vector& operator()(const work_vector& input) const {
    if (c_.m.apply) c_.m.apply(c_.ctx, input.ref(), room_.ref());
    return c_.m.apply ? room_ : input;
  }

 private:
  const cycle& c_;
  work_vector room_;
};

}  // namespace clsolve::detail
