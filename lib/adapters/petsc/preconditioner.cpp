// The preconditioner type, as PETSc sees it.

#include <clsolve/petsc.h>
#include <clsolve/error.hpp>

#include "block_factors.hpp"
#include "guarded.hpp"
#include "hints.hpp"
#include "options.hpp"
#include "rank_device.hpp"
#include "rows.hpp"
#include "solver_type.hpp"
#include "versions.hpp"

#include <petsc/private/pcimpl.h>

#include <algorithm>
#include <array>

namespace clsolve::petsc {
namespace {

constexpr const char* prefix = "-pc_clsolve_";

struct preconditioner {
  given_options given;
  named_options options = options_from(given);
  /// Null before the first set-up, and after one that ran out of memory.
  std::unique_ptr<block_factors> factors;
  hint coordinates;
  hint gradient;
  std::size_t pattern = 0;
  int analyses = 0;
  int refreshes = 0;
};

preconditioner& data_of(PC pc) { return *static_cast<preconditioner*>(pc->data); }

/// The matrix that holds the entries, if the type is supported.
PetscErrorCode sequential_block(PC pc, Mat& block) {
  MPI_Comm comm = PetscObjectComm(object(pc));
  int ranks = 0;
  PetscBool is_aij = PETSC_FALSE;
  MatType type = nullptr;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCheck(ranks == 1, comm, PETSC_ERR_SUP,
             "clsolve factors one rank's block, but this matrix is on %d ranks. Use -pc_type "
             "bjacobi (or asm) -sub_pc_type clsolve",
             ranks);
  PetscCall(MatGetType(pc->pmat, &type));
  PetscCall(PetscObjectBaseTypeCompareAny(object(pc->pmat), &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  PetscCheck(is_aij, comm, PETSC_ERR_SUP,
             "clsolve needs a matrix of type aij, not %s. Use -mat_type aij, or MatConvert()",
             type);
  PetscInt rows = 0;
  PetscInt cols = 0;
  PetscCall(MatGetSize(pc->pmat, &rows, &cols));
  PetscCheck(rows == cols, comm, PETSC_ERR_ARG_SIZ, "clsolve needs a square matrix");
  PetscCall(MatGetDiagonalBlock(pc->pmat, &block));
  PetscFunctionReturn(0);
}

struct failure {
  PCFailedReason reason = PC_NOERROR;
  std::string message;
};

/// PETSc's own record misses some changes of pattern, such as a transposition in place.
std::size_t hash_of_pattern(const block_arrays& a) {
  const auto hash = [](std::span<const PetscInt> list) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(list.data()), list.size_bytes()});
  };
  return 31 * hash(a.offsets) + hash(a.columns);
}

failure factor(preconditioner& p, const block_arrays& a) try {
  const std::size_t pattern = hash_of_pattern(a);
  if (std::exchange(p.pattern, pattern) == pattern && p.factors) {
    p.factors->refresh(a);
    ++p.refreshes;
  } else {
    p.factors.reset();
    p.factors = std::make_unique<block_factors>(context_for(p.options), a, p.options);
    ++p.analyses;
  }
  const pivot_fault fault = p.factors->status().fault();
  if (fault == pivot_fault::none) return {};
  const std::string pivot =
      "the pivot in row " + std::to_string(p.factors->status().row()) + " of the block is ";
  if (fault == pivot_fault::missing_diagonal)
    return {PC_FACTOR_STRUCT_ZEROPIVOT, pivot + "missing"};
  if (fault == pivot_fault::not_finite) return {PC_FACTOR_OTHER, pivot + "not finite"};
  return {PC_FACTOR_NUMERIC_ZEROPIVOT,
          pivot + (fault == pivot_fault::zero_pivot ? "zero" : "not positive")};
} catch (const error& e) {
  p.factors.reset();
  if (e.code() != error_code::out_of_memory) throw;
  return {PC_FACTOR_OUTMEMORY, e.what()};
}

/// The next solve then makes another, even for the same matrix.
preconditioner& with_no_set_up(PC pc) {
  pc->setupcalled = PETSC_FALSE;
  data_of(pc).factors.reset();
  return data_of(pc);
}

PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt nodes, PetscReal* given) {
  preconditioner& p = with_no_set_up(pc);
  return read_coordinates(dimensions, nodes, given, p.coordinates);
}

PetscErrorCode set_gradient(PC pc, Mat g) {
  preconditioner& p = with_no_set_up(pc);
  return read_gradient(g, p.gradient);
}

/// A program that was written for GAMG or for hypre's AMS gives its hints by these calls.
PetscErrorCode accept_hints(PC pc, bool accepts) {
  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(object(pc), "PCSetCoordinates_C",
                                       (accepts ? set_coordinates : nullptr)));
  PetscCall(PetscObjectComposeFunction(object(pc), "PCHYPRESetDiscreteGradient_C",
                                       (accepts ? set_gradient : nullptr)));
  PetscFunctionReturn(0);
}

PetscErrorCode set_up(PC pc) {
  Mat block = nullptr;
  PetscInt block_size = 1;
  hint near_null;
  failure failed;
  PetscFunctionBegin;
  PetscCall(sequential_block(pc, block));
  PetscCall(MatGetBlockSize(block, &block_size));
  PetscCall(read_near_null(pc->pmat, near_null));
  PetscCall(with_rows(block, [&](block_arrays a) {
    a.block_size = block_size;
    a.near_null = std::move(near_null);
    a.coordinates = data_of(pc).coordinates;
    a.gradient = data_of(pc).gradient;
    failed = factor(data_of(pc), a);
  }));

  // This rank goes on, with infinities, from which the solver's next norm tells all the others.
  pc->failedreason = failed.reason;
  if (failed.reason == PC_NOERROR) PetscFunctionReturn(0);
  PetscCall(PetscInfo(pc, "%s\n", failed.message.c_str()));
  PetscCheck(!pc->erroriffailure, PETSC_COMM_SELF,
             failed.reason == PC_FACTOR_OUTMEMORY ? PETSC_ERR_LIB : PETSC_ERR_MAT_LU_ZRPVT,
             "clsolve: %s", failed.message.c_str());
  PetscFunctionReturn(0);
}

template <bool Transposed>
PetscErrorCode apply(PC pc, Vec b, Vec x) {
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  block_factors* factors = data_of(pc).factors.get();
  bool usable = false;
  PetscFunctionBegin;
  PetscCall(guarded([&] { usable = factors != nullptr && factors->status().ok(); }));
  if (!usable) PetscFunctionReturn(fill_with_infinity(x));
  PetscCall(VecGetArrayRead(b, &from));
  PetscCall(VecGetArrayWrite(x, &to));
  const PetscErrorCode code = guarded([&] { factors->apply(from, to, Transposed); });
  PetscCall(VecRestoreArrayWrite(x, &to));
  PetscCall(VecRestoreArrayRead(b, &from));
  PetscFunctionReturn(code);
}

// PETSc's option macros use the name `PetscOptionsObject`.
// NOLINTBEGIN(readability-identifier-naming)

/// For `-help`.
PetscErrorCode list_flags(option_items PetscOptionsObject) {
  std::vector<std::pair<std::string, const char*>> flags;
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(guarded([&] {
    for (const option_description& option : list_options())
      if (option.is_for_preconditioner() && option.form() != option_form::matrix)
        flags.emplace_back(std::string(prefix) + option.name(), option.help());
  }));
  PetscOptionsHeadBegin(PetscOptionsObject, "clsolve options");
  for (const auto& [flag, help] : flags)
    PetscCall(PetscOptionsName(flag.c_str(), help, nullptr, &is_set));
  PetscOptionsHeadEnd();
  PetscFunctionReturn(0);
}

PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject) {
  preconditioner& p = data_of(pc);
  given_options given;
  PetscFunctionBegin;
  PetscCall(list_flags(PetscOptionsObject));
  PetscCall(guarded([&] { given = p.given; }));
  PetscCall(read_options(object(pc), prefix, given));
  if (given == p.given) PetscFunctionReturn(0);
  PetscCall(guarded([&] { p.options = options_from(given); }));
  p.given = std::move(given);
  with_no_set_up(pc);
  PetscFunctionReturn(0);
}

// NOLINTEND(readability-identifier-naming)

std::vector<std::string> description(const preconditioner& p) {
  using std::to_string;
  const solver_options& s = p.options.solver;
  const preconditioner_description named = find_preconditioner(p.options.preconditioner);
  std::vector<std::string> lines{
      "preconditioner: " + p.options.preconditioner +
          (named.takes_fill() ? ", levels of fill: " + to_string(s.fill.value_or(0)) : ""),
      std::string("ordering: ") + (s.ordering || !named.is_complete()
                                       ? name_of(s.ordering.value_or(ordering::natural))
                                       : "by predicted cost")};
  if (!p.factors) return lines;
  const context& ctx = context_for(p.options);
  const any_preconditioner<PetscScalar>& m = p.factors->factors();
  lines.insert(lines.end(),
               {named.needs_hermitian() ? "shift of the diagonal: " + to_string(m.shift())
                                        : "boosted pivots: " + to_string(m.boosted_pivots()),
                "analyses: " + to_string(p.analyses) + ", refreshes: " + to_string(p.refreshes),
                "device " + to_string(device_number(p.options)) + ": " + ctx.device().name(),
                "compute units: " + to_string(ctx.profile().compute_units),
                ctx.device().shares_host_memory() ? "vectors: used in place" : "vectors: copied"});
  return lines;
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  const preconditioner& p = data_of(pc);
  PetscBool is_ascii = PETSC_FALSE;
  std::vector<std::string> lines;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(object(viewer), PETSCVIEWERASCII, &is_ascii));
  if (is_ascii == PETSC_FALSE) PetscFunctionReturn(0);
  PetscCall(guarded([&] { lines = description(p); }));
  for (const std::string& line : lines)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  pivot tolerance: %g, boost: %g\n",
                                   p.options.solver.pivot_tolerance.value_or(0),
                                   p.options.pivot_boost.value_or(0)));
  PetscFunctionReturn(0);
}

PetscErrorCode create(PC pc) {
  PetscFunctionBegin;
  PetscCall(guarded([&] { pc->data = new preconditioner; }));
  pc->ops->setup = set_up;
  pc->ops->apply = apply<false>;
  pc->ops->applytranspose = apply<true>;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->view = view;
  pc->ops->reset = [](PC self) -> PetscErrorCode {
    preconditioner& p = with_no_set_up(self);
    p.coordinates = p.gradient = std::nullopt;
    return 0;
  };
  pc->ops->destroy = [](PC self) -> PetscErrorCode {
    delete static_cast<preconditioner*>(std::exchange(self->data, nullptr));
    return accept_hints(self, false);
  };
  PetscFunctionReturn(accept_hints(pc, true));
}

bool registered = false;

PetscErrorCode finalize() {
  release_contexts();
  registered = false;
  return 0;
}

}  // namespace
}  // namespace clsolve::petsc

// NOLINTBEGIN(readability-identifier-naming)
PetscErrorCode PCRegisterCLSolve() {
  using namespace clsolve::petsc;
  PetscErrorCode code = 0;
  PetscFunctionBegin;
  if (registered) PetscFunctionReturn(0);
  PetscCall(guarded([&] { code = meet_neighbours(); }));
  PetscCall(code);
  PetscCall(PCRegister(PCCLSOLVE, create));
  PetscCall(register_solver_type());
  PetscCall(PetscRegisterFinalize(finalize));
  registered = true;
  PetscFunctionReturn(0);
}

/// What `-dll_append` calls. PETSc makes the name from the file's.
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_clsolve_petsc() { return PCRegisterCLSolve(); }
// NOLINTEND(readability-identifier-naming)
