// The library's Krylov methods and its verdict as a `KSP`, whose vectors stay on the devices.

#include <clsolve/petsc.h>

#include "null_spaces.hpp"
#include "preconditioner.hpp"
#include "rank_device.hpp"
#include "types.hpp"
#include "vectors.hpp"
#include "versions.hpp"

#include <petsc/private/kspimpl.h>

#include <array>

namespace clsolve::petsc {
namespace {

using scalar = PetscScalar;

/// In the order of `krylov_method`, after the first.
constexpr std::array method_names{"auto", "cg", "bicgstab", "gmres", "minres"};

struct krylov_solver {
  PetscInt method = 0;
  PetscInt restart = static_cast<PetscInt>(krylov_options().restart);
  PetscBool flexible = PETSC_FALSE;
  std::optional<bool> componentwise;
  /// Unless the preconditioner has a copy.
  device_matrix matrix;
  bool is_solving = false;
  /// Of the last solve.
  std::string outcome;
};

krylov_solver& solver_of(KSP ksp) { return *static_cast<krylov_solver*>(ksp->data); }

KSPConvergedReason reason_for(solve_outcome outcome, bool meets_absolute) {
  using enum solve_outcome;
  switch (outcome) {
    case converged: return meets_absolute ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case precision_limit: return KSP_CONVERGED_HAPPY_BREAKDOWN;
    case iteration_limit: return KSP_DIVERGED_ITS;
    case not_finite: return KSP_DIVERGED_NANORINF;
    case singular:
    case ill_conditioned: return KSP_DIVERGED_NULL;
    case preconditioner_failed: return KSP_DIVERGED_PC_FAILED;
    default: return KSP_DIVERGED_BREAKDOWN;
  }
}

/// One solve, which is made on all ranks together.
class device_solve {
 public:
  explicit device_solve(KSP ksp) : ksp_(ksp), pc_(data_of(ksp->pc)) {
    must(KSPGetOperators(ksp, &a_, nullptr));
    // For a transposed solve, PETSc has taken the null space out of b.
    if (!is_transposed()) reachable_ = reachable_part(ksp->vec_rhs, a_);
    must(VecNorm(b(), NORM_2, &b_norm_));
  }

  void operator()(device_preconditioner& m) const {
    const context& ctx = context_for(pc_.settings().options);
    const detail::operator_ref& inverse = m.oriented(is_transposed()).ref();
    const detail::operator_ref& product = product_on(ctx);
    const detail::krylov_method method = chosen_method();

    const buffer<scalar> b = copy_of(ctx, this->b());
    buffer<scalar> x = has_guess() ? copy_of(ctx, ksp_->vec_sol) : buffer<scalar>(ctx, b.size());
    const solve_report report = detail::krylov_solve_beside(
        null_vectors(), method, ctx, product, inverse, b.view().ref(), x.view().ref(), options());
    deliver(x);
    ksp_->its = static_cast<PetscInt>(report.iterations());
    ksp_->rnorm = static_cast<PetscReal>(report.relative_residual()) * b_norm_;
    ksp_->reason = reason_for(report.outcome(), ksp_->rnorm <= ksp_->abstol);
    solver_of(ksp_).outcome = std::string(method_names.at(static_cast<std::size_t>(method) + 1)) +
                              ": " + report.message();
  }

  void report_start() const {
    if (!has_guess()) return report_step(0, b_norm_);
    if (ksp_->numbermonitors == 0 && ksp_->res_hist == nullptr) return;
    const shared<Vec> r = vector_for(a_);
    PetscReal norm = 0;
    must(KSP_MatMult(ksp_, a_, ksp_->vec_sol, r));
    must(VecAYPX(r, -1, b()));
    must(VecNorm(r, NORM_2, &norm));
    report_step(0, norm);
  }

 private:
  Vec b() const { return reachable_ != nullptr ? reachable_ : ksp_->vec_rhs; }
  bool has_guess() const { return ksp_->guess_zero == PETSC_FALSE; }
  bool is_transposed() const { return ksp_->transpose_solve == PETSC_TRUE; }

  detail::krylov_method chosen_method() const {
    const PetscInt named = solver_of(ksp_).method;
    if (named != 0) return static_cast<detail::krylov_method>(named - 1);
    return pc_.finds_hermitian(a_) ? detail::krylov_method::cg : detail::krylov_method::gmres;
  }

  void report_step(std::int64_t iteration, PetscReal residual) const {
    ksp_->its = static_cast<PetscInt>(iteration);
    ksp_->rnorm = residual;
    must(KSPLogResidualHistory(ksp_, residual));
    must(KSPMonitor(ksp_, ksp_->its, residual));
  }

  const detail::operator_ref& product_on(const context& ctx) const {
    const detail::rank_group& ranks = pc_.ranks();
    device_matrix& own = solver_of(ksp_).matrix;
    if (pc_.matrix().holds(a_, is_transposed(), ctx, ranks)) return pc_.matrix().product();
    if (own.holds(a_, is_transposed(), ctx, ranks)) return own.product();
    is_transposed() ? own.take_transpose(a_, ctx, ranks) : (void)own.take(a_, ctx, ranks, 1);
    return own.product();
  }

  /// The library's are real.
  hint null_vectors() const {
    MatNullSpace space = null_space_of(a_, is_transposed());
    return columns_of(std::is_floating_point_v<scalar> ? space : nullptr, a_);
  }

  krylov_options options() const {
    const krylov_solver& s = solver_of(ksp_);
    return {.relative_tolerance = ksp_->rtol,
            .absolute_tolerance = ksp_->abstol,
            .max_iterations = ksp_->max_it,
            .use_initial_guess = has_guess(),
            .progress =
                [this](const solve_progress& now) {
                  if (now.stage() == solve_stage::iterating)
                    report_step(now.iteration(),
                                static_cast<PetscReal>(now.relative_residual()) * b_norm_);
                  return true;
                },
            .restart = s.restart,
            .flexible = s.flexible == PETSC_TRUE,
            .componentwise = s.componentwise};
  }

  static buffer<scalar> copy_of(const context& ctx, Vec v) {
    PetscInt size = 0;
    const scalar* values = nullptr;
    must(VecGetLocalSize(v, &size));
    must(VecGetArrayRead(v, &values));
    const std::unique_ptr<const scalar, std::function<void(const scalar*)>> lent(
        values, [&](const scalar*) { (void)VecRestoreArrayRead(v, &values); });
    return {ctx, values, size};
  }

  void deliver(const buffer<scalar>& x) const {
    const std::vector<scalar> found = x.read();
    scalar* values = nullptr;
    must(VecGetArrayWrite(ksp_->vec_sol, &values));
    std::ranges::copy(found, values);
    must(VecRestoreArrayWrite(ksp_->vec_sol, &values));
  }

  KSP ksp_;
  preconditioner& pc_;
  Mat a_ = nullptr;
  shared<Vec> reachable_;
  PetscReal b_norm_ = 0;
};

void solve(KSP ksp) {
  if (!has_type(ksp->pc, PCCLSOLVE))
    throw error(error_code::unsupported, "-ksp_type clsolve needs -pc_type clsolve");
  must(PCSetUp(ksp->pc));
  krylov_solver& s = solver_of(ksp);
  const device_solve work(ksp);
  ksp->its = 0;
  work.report_start();
  if (data_of(ksp->pc).attempt(work)) return must(PetscInfo(ksp, "%s\n", s.outcome.c_str()));
  s.matrix = {};
  s.outcome.clear();
  ksp->reason = KSP_DIVERGED_PC_FAILED;
  must(fill_with_infinity(ksp->vec_sol));
}

PetscErrorCode build_solution(KSP ksp, Vec given, Vec* made) {
  PetscFunctionBegin;
  PetscCheck(!solver_of(ksp).is_solving, PetscObjectComm(object(ksp)), PETSC_ERR_SUP,
             "clsolve keeps x on the devices until the solve ends, so use -ksp_monitor");
  if (given != nullptr) PetscCall(VecCopy(ksp->vec_sol, given));
  if (made != nullptr) *made = given != nullptr ? given : ksp->vec_sol;
  PetscFunctionReturn(0);
}

// NOLINTNEXTLINE(readability-identifier-naming): PETSc's option macros use that name.
PetscErrorCode set_from_options(KSP ksp, option_items PetscOptionsObject) {
  krylov_solver& s = solver_of(ksp);
  PetscBool componentwise = PETSC_FALSE;
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "clsolve options");
  PetscCall(PetscOptionsEList(
      "-ksp_clsolve_method", "The Krylov method", nullptr, method_names.data(), method_names.size(),
      method_names.at(static_cast<std::size_t>(s.method)), &s.method, nullptr));
  PetscCall(PetscOptionsInt("-ksp_clsolve_restart", "The iterations after which GMRES restarts",
                            nullptr, s.restart, &s.restart, nullptr));
  PetscCall(PetscOptionsBool("-ksp_clsolve_flexible", "Whether the preconditioner may vary",
                             nullptr, s.flexible, &s.flexible, nullptr));
  PetscCall(PetscOptionsBool("-ksp_clsolve_componentwise",
                             "False tests only the residual, and true each part of x", nullptr,
                             componentwise, &componentwise, &is_set));
  PetscOptionsHeadEnd();
  if (is_set == PETSC_TRUE) s.componentwise = componentwise == PETSC_TRUE;
  PetscFunctionReturn(0);
}

PetscErrorCode create(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(guarded([&] { ksp->data = new krylov_solver; }));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 1));
  ksp->ops->setup = [](KSP /*self*/) -> PetscErrorCode { return 0; };
  ksp->ops->solve = [](KSP self) {
    solver_of(self).is_solving = true;
    const PetscErrorCode code = guarded([&] { solve(self); });
    solver_of(self).is_solving = false;
    return code;
  };
  ksp->ops->buildsolution = build_solution;
  ksp->ops->buildresidual = KSPBuildResidualDefault;
  ksp->ops->setfromoptions = set_from_options;
  ksp->ops->view = [](KSP self, PetscViewer viewer) {
    return guarded([&] {
      const std::string& outcome = solver_of(self).outcome;
      if (has_type(viewer, PETSCVIEWERASCII) && !outcome.empty())
        must(PetscViewerASCIIPrintf(viewer, "  %s\n", outcome.c_str()));
    });
  };
  ksp->ops->reset = [](KSP self) -> PetscErrorCode {
    solver_of(self).matrix = {};
    return 0;
  };
  ksp->ops->destroy = [](KSP self) -> PetscErrorCode {
    delete static_cast<krylov_solver*>(std::exchange(self->data, nullptr));
    return 0;
  };
  PetscFunctionReturn(0);
}

}  // namespace

PetscErrorCode register_krylov_type() { return KSPRegister(KSPCLSOLVE, create); }

}  // namespace clsolve::petsc
