#include "krylov/steps.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// Arnoldi's process, with the least-squares problem that GMRES solves on it. The names are those
/// of gmres.cl, and everything stays on the device.
class arnoldi {
 public:
  /// Starts the basis with the cycle's residual, which it scales to length 1.
  arnoldi(const cycle& c, extent restart)
      : exec_(c.exec),
        ranks_(c.a.ranks()),
        type_(c.r.ref().type),
        padded_(c.r.padded().rows),
        restart_(restart),
        run_(c, families::gmres, gmres_scalar::count, round_up(restart, gmres_vectors_at_once)) {
    run_.dot(0, c.r, c.r);
    extend_basis(c.r);
  }

  /// The columns of H.
  extent size() const { return known_; }
  const fused_steps& steps() const { return run_; }
  const scratch& basis() const { return v_; }

  struct new_column {
    double residual;
    /// Whether it is only rounding noise. It would get a huge weight, so it has been left out.
    bool negligible;
    /// Whether the basis now spans a space that A maps to itself.
    bool invariant;
  };

  /// Given w = A times the newest vector, adds a column to H and makes w the next vector. The first
  /// call waits.
  void step(const work_vector& w) {
    if (++known_ == 1) unit_ = 1 / power_of_two_near(nrm2(exec_, ranks_, w.ref()), type_);
    orthogonalize(w);
    run_.pool(0, 1);
    extend_basis(w);
  }

  /// Judges that column by the step's scalars.
  new_column accept(const std::vector<double>& scalars) {
    const bool negligible = scalars[gmres_scalar::diagonal] * unit_ <= epsilon_of(type_);
    if (negligible) --known_;
    return {scalars[gmres_scalar::residual], negligible, scalars[gmres_scalar::subdiagonal] == 0};
  }

  /// Sets `result` to the combination of `vectors` whose weights minimise the residual.
  void combine(const scratch& vectors, const work_vector& result) const {
    launch(
        exec_, run_.key(), "solve_least_squares", {.barriers = known_},
        {h_.memory(), g_.memory(), known_, at_zero_.memory(), y_.memory(), run_.scalars().memory});
    subtract(vectors, false, result);
  }

 private:
  /// Classical Gram-Schmidt, done twice, is as stable as the modified kind and takes a fixed number
  /// of launches.
  void orthogonalize(const work_vector& w) const {
    for (const bool second_pass : {false, true}) {
      run_.sum("project", round_up(known_, gmres_vectors_at_once), known_part(v_), known_, w);
      run_.pool(0, known_);
      launch(exec_, run_.key(), "enter_column", with_sums(exec_, families::gmres, known_, 1),
             {run_.partial_sums(), run_.groups(), y_.memory(), h_.memory(), known_, second_pass});
      subtract(v_, true, w);
    }
  }

  void subtract(const scratch& vectors, bool keep, const work_vector& w) const {
    run_.sum("subtract_basis", 1, known_part(vectors), known_, y_.memory(), keep,
             argument(type_, unit_), w);
  }

  void extend_basis(const work_vector& w) const {
    run_.step("extend_basis", 1, v_.memory(), known_, restart_, h_.memory(), cosines_.memory(),
              sines_.memory(), g_.memory(), at_zero_.memory(), argument(type_, unit_), w);
  }

  argument known_part(const scratch& vectors) const { return {vectors.memory(), known_ * padded_}; }

  executor& exec_;
  rank_group ranks_;
  element_type type_;
  extent padded_;
  extent restart_;
  fused_steps run_;
  scratch v_{exec_, type_, restart_* padded_};
  scratch h_{exec_, type_, (restart_ + 1) * restart_ / 2};
  scratch cosines_{exec_, type_, restart_};
  scratch sines_{exec_, type_, restart_};
  scratch g_{exec_, type_, restart_ + 1};
  scratch at_zero_{exec_, type_, restart_ + 1};
  scratch y_{exec_, type_, restart_};
  extent known_ = 0;
  /// About 1 / ||A v||, which keeps the square of w in range.
  double unit_ = 1;
};

}  // namespace

/// One cycle of Saad and Schultz's GMRES, preconditioned on the right, or of Saad's flexible GMRES.
cycle_end run_gmres(const cycle& c) {
  executor& exec = c.exec;
  const extent restart = std::min(c.longest_basis, c.a.ranks().total(c.r.ref().rows));
  const extent padded = c.r.padded().rows;
  arnoldi process(c, restart);
  const scratch all_z(exec, c.r.ref().type, c.flexible ? restart * padded : 0);
  const preconditioned solve(c);
  const work_vector spare = c.new_vector();
  const work_vector* v = &c.r;
  const work_vector* w = &spare;

  const auto begin = [&] {
    const work_vector& z = solve(*v);
    if (c.flexible)
      assign(exec, z.padded(), row_range(all_z.ref(), process.size() * padded, padded));
    c.a.apply(c.exec, z.ref(), w->ref());
  };
  const auto finish = [&] {
    process.step(*w);
    std::swap(v, w);
  };
  const auto judge = [&](const std::vector<double>& scalars) -> std::optional<cycle_end> {
    const arnoldi::new_column column = process.accept(scalars);
    if (!c.proceed(column.negligible ? std::nullopt : std::optional(column.residual)))
      return cycle_end::stopped;
    if (column.negligible) return cycle_end::breakdown;
    if (process.size() == restart || column.invariant) return cycle_end::restart;
    return std::nullopt;
  };
  const cycle_end end = process.steps().iterate(gmres_scalar::count, begin, finish, judge, restart);

  // d = Z y, or M^-1 V y.
  if (c.flexible) {
    process.combine(all_z, c.d);
  } else {
    process.combine(process.basis(), *w);
    assign(exec, solve(*w).ref(), c.d.ref());
  }
  c.gain = c.a.ranks().of_first(download_moduli(exec, process.steps().scalars()))[krylov_gain];
  return end;
}

}  // namespace clsolve::detail
