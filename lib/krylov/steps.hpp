#pragma once

#include "codegen/krylov_families.hpp"
#include "distributed/sums.hpp"
#include "krylov/inverse.hpp"
#include "runtime/pending_read.hpp"

namespace clsolve::detail {

/// One run of a Krylov method, which solves A d = r from d = 0. The norm of r is near 1.
struct cycle {
  executor& exec;
  operator_base& a;
  operator_base& m;
  /// The method may overwrite r.
  const work_vector& r;
  const work_vector& d;
  /// Whether the last run broke down, so that this one should not start the same way.
  bool after_breakdown;
  /// The iteration at which `proceed` will stop it, at the latest.
  extent last_iteration;
  /// The most vectors that GMRES may keep, and whether it also keeps their solves with m.
  extent longest_basis;
  bool flexible;
  /// The method calls this after each iteration with its residual's norm, or with nothing if that
  /// has not changed, and stops once the answer is false.
  std::function<bool(std::optional<double>)> proceed;
  /// It sets this, as `krylov_run` has it.
  double& gain;

  work_vector new_vector() const { return {exec, r.ref().type, r.ref().rows}; }
};

cycle_end run_cg(const cycle& c);
cycle_end run_bicgstab(const cycle& c);
cycle_end run_gmres(const cycle& c);
cycle_end run_minres(const cycle& c);

/// Launches one method's kernels, and holds its scalars and partial sums on the device.
class fused_steps {
 public:
  fused_steps(const cycle& c, const family& method, extent scalars, extent sums)
      : exec_(c.exec),
        ranks_(c.a.ranks()),
        gain_(c.gain),
        key_(method, c.r.ref().type),
        last_iteration_(c.last_iteration),
        blocks_(c.r.blocks()),
        groups_(groups_for(exec_, method, c.r.ref().rows, krylov_groups_per_unit)),
        scalars_(exec_, key_.scalar, scalars),
        partial_sums_(exec_, key_.scalar, sums * groups_) {
    set_zero(exec_, scalars_.ref());
  }

  const program_key& key() const { return key_; }
  /// Each sum has this many parts.
  extent groups() const { return groups_; }
  const matrix_ref& scalars() const { return scalars_.ref(); }
  cl_mem partial_sums() const { return partial_sums_.memory(); }

  /// For a kernel over the vectors, whose first parameters are their blocks and the partial sums.
  /// Each group adds up `sums`.
  template <class... More>
  void sum(std::string_view kernel, extent sums, const More&... more) const {
    launch(exec_, key_, kernel, with_sums(exec_, *key_.kernels, groups_, sums),
           {blocks_, partial_sums(), more...});
  }
  /// For one that takes the method's scalars next.
  template <class... More>
  void step(std::string_view kernel, extent sums, const More&... more) const {
    sum(kernel, sums, scalars_.memory(), more...);
  }
  /// Adds the other ranks' parts to so many sums, which the last kernels have left.
  void pool(extent first, extent count) const {
    pool_sums(exec_, ranks_, row_range(partial_sums_.ref(), first * groups_, count * groups_),
              groups_);
  }
  /// Leaves sum number `which` as (x, y), and pools it with so many that follow it.
  void dot(int which, const work_vector& x, const work_vector& y, extent following = 0) const {
    sum("dotc", 1, which, x, y);
    pool(which, 1 + following);
  }

  /// Iterates until `judge`, given the moduli of the first `count` scalars, ends the cycle.
  ///
  /// `begin` enqueues the part of an iteration that leaves the iterate alone, and `finish` the
  /// rest. In the GPU shape the next iteration is begun before this one's scalars are read, so the
  /// queue stays busy and the results are the same. That wastes one beginning, so the first few
  /// iterations do not, nor does the cycle's last or number `last`. Across ranks every sum waits.
  template <class Begin, class Finish, class Judge>
  cycle_end iterate(extent count, Begin begin, Finish finish, Judge judge, extent last = -1) const {
    constexpr extent first_ahead = 3;
    begin();
    for (extent number = 1;; ++number) {
      finish();
      const bool ahead = !exec_.target(key_.scalar).cpu() && ranks_.is_alone() &&
                         number >= first_ahead && number != last && number != last_iteration_;
      pending_read scalars(exec_, row_range(scalars_.ref(), 0, count), !ahead);
      if (ahead) begin();
      const std::vector<double> read = ranks_.of_first(scalars.moduli());
      gain_ = read[krylov_gain];
      if (const std::optional<cycle_end> end = judge(read)) return *end;
      if (!ahead) begin();
    }
  }

 private:
  executor& exec_;
  rank_group ranks_;
  double& gain_;
  program_key key_;
  extent last_iteration_;
  extent blocks_;
  extent groups_;
  scratch scalars_;
  scratch partial_sums_;
};

/// Applies the cycle's preconditioner into a vector of its own, or passes the input on if none.
class preconditioned {
 public:
  explicit preconditioned(const cycle& c)
      : c_(c), result_(c.exec, c.r.ref().type, c.m.is_identity() ? 0 : c.r.ref().rows) {}

  const work_vector& operator()(const work_vector& input) const {
    if (!c_.m.is_identity()) c_.m.apply(c_.exec, input.ref(), result_.ref());
    return result_for(input);
  }
  /// Where that leaves its result.
  const work_vector& result_for(const work_vector& input) const {
    return c_.m.is_identity() ? input : result_;
  }
  void operator()(const work_vector&&) const = delete;
  void result_for(const work_vector&&) const = delete;

 private:
  const cycle& c_;
  work_vector result_;
};

}  // namespace clsolve::detail
