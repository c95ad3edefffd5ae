// The preconditioner type, as PETSc sees it.

#include <clsolve/petsc.h>
#include <clsolve/error.hpp>

#include "block_factors.hpp"
#include "guarded.hpp"
#include "rank_device.hpp"
#include "solver_type.hpp"
#include "versions.hpp"

#include <petsc/private/pcimpl.h>

#include <algorithm>
#include <array>

namespace clsolve::petsc {
namespace {

/// In the order of `ordering`.
constexpr std::array ordering_names{"natural", "rcm", "amd", "multicolour", "nd"};

const char* name_of(ordering order) { return ordering_names.at(static_cast<std::size_t>(order)); }

struct preconditioner {
  factor_settings settings;
  device_choice device;
  /// Null before the first set-up, and after one that ran out of memory.
  std::unique_ptr<block_factors> factors;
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
    p.factors = std::make_unique<block_factors>(context_for(p.device), a, p.settings);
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

/// The real parts of the matrix's near-null vectors, if it has any.
PetscErrorCode read_near_null(Mat a, PetscInt rows, std::optional<host_matrix<double>>& modes) {
  MatNullSpace space = nullptr;
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  std::vector<double> values;
  PetscFunctionBegin;
  PetscCall(MatGetNearNullSpace(a, &space));
  if (space == nullptr) PetscFunctionReturn(0);
  PetscCall(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  const std::int64_t cols = count + (has_constant == PETSC_TRUE ? 1 : 0);
  PetscCall(guarded([&] { values.assign(static_cast<std::size_t>(rows * cols), 1); }));
  for (std::int64_t j = 0; j < count; ++j) {
    const PetscScalar* from = nullptr;
    PetscCall(VecGetArrayRead(vectors[j], &from));
    std::transform(from, from + rows, values.begin() + j * rows,
                   [](PetscScalar value) { return PetscRealPart(value); });
    PetscCall(VecRestoreArrayRead(vectors[j], &from));
  }
  if (cols == 0) PetscFunctionReturn(0);
  PetscFunctionReturn(
      guarded([&] { modes = host_matrix<double>::dense(rows, cols, std::move(values)); }));
}

PetscErrorCode set_up(PC pc) {
  Mat block = nullptr;
  PetscInt rows = 0;
  const PetscInt* offsets = nullptr;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;
  PetscBool done = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(sequential_block(pc, block));
  PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "clsolve cannot get the matrix's rows");
  PetscCall(MatSeqAIJGetArrayRead(block, &values));
  const auto entries = static_cast<std::size_t>(offsets[rows]);
  block_arrays a{
      {offsets, static_cast<std::size_t>(rows) + 1}, {columns, entries}, {values, entries}};
  PetscCall(MatGetBlockSize(block, &a.block_size));
  PetscCall(read_near_null(pc->pmat, rows, a.near_null));
  failure failed;
  const PetscErrorCode code = guarded([&] { failed = factor(data_of(pc), a); });
  PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
  PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  PetscCall(code);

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

/// `chosen` is left as it is if the option is not given.
PetscErrorCode choice_option(option_items PetscOptionsObject, const char* name, const char* help,
                             std::span<const char* const> names, const char* now,
                             std::optional<std::size_t>& chosen) {
  PetscInt index = 0;
  PetscBool given = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(PetscOptionsEList(name, help, nullptr, names.data(),
                              static_cast<PetscInt>(names.size()), now, &index, &given));
  if (given == PETSC_TRUE) chosen = static_cast<std::size_t>(index);
  PetscFunctionReturn(0);
}

PetscErrorCode text_option(option_items PetscOptionsObject, const char* name, const char* help,
                           std::string& value) {
  std::array<char, PETSC_MAX_PATH_LEN> text{};
  PetscBool given = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(
      PetscOptionsString(name, help, nullptr, value.c_str(), text.data(), text.size(), &given));
  if (given == PETSC_TRUE) PetscCall(guarded([&] { value = text.data(); }));
  PetscFunctionReturn(0);
}

PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject) {
  preconditioner& p = data_of(pc);
  factor_settings s;
  device_choice d;
  std::vector<const char*> names;
  const char* order_now = nullptr;
  std::optional<std::size_t> kind;
  std::optional<std::size_t> order;
  PetscBool single = PETSC_FALSE;
  PetscBool single_given = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(guarded([&] {
    s = p.settings;
    d = p.device;
    for (const preconditioner_description& one : list_preconditioners())
      names.push_back(one.name());
  }));
  PetscOptionsHeadBegin(PetscOptionsObject, "clsolve options");
  PetscCall(choice_option(PetscOptionsObject, "-pc_clsolve_factorization",
                          "The preconditioner of the block", names, s.name.c_str(), kind));
  PetscCall(guarded([&] {
    if (kind) s.name = names[*kind];
    order_now = name_of(s.chosen_order());
  }));
  PetscCall(PetscOptionsBoundedInt("-pc_clsolve_fill", "Levels of fill of ilu and ic", nullptr,
                                   s.fill, &s.fill, nullptr, 0));
  PetscCall(choice_option(PetscOptionsObject, "-pc_clsolve_ordering", "Order of the unknowns",
                          ordering_names, order_now, order));
  if (order) s.order = static_cast<ordering>(*order);
  PetscCall(PetscOptionsReal("-pc_clsolve_zero_pivot",
                             "A pivot of ilu or lu is zero up to this, relative to its row",
                             nullptr, s.zero_pivot, &s.zero_pivot, nullptr));
  PetscCall(PetscOptionsReal("-pc_clsolve_boost",
                             "Relative size that a zero pivot gets, or shift of ic and cholesky",
                             nullptr, s.boost, &s.boost, nullptr));
  PetscCall(PetscOptionsBoundedInt("-pc_clsolve_block_size",
                                   "Unknowns of a node, for amg and the block preconditioners",
                                   nullptr, s.block_size, &s.block_size, nullptr, 0));
  PetscCall(PetscOptionsBool("-pc_clsolve_single", "Store ilu, ic or amg in single precision",
                             nullptr, single, &single, &single_given));
  if (single_given == PETSC_TRUE) s.single_precision = single == PETSC_TRUE;
  PetscCall(text_option(
      PetscOptionsObject, "-pc_clsolve_device",
      "gpu, cpu, a number or part of a name; a host's ranks share out the matches", d.selector));
  PetscCall(text_option(PetscOptionsObject, "-pc_clsolve_profile", "A file from clsolve tune",
                        d.profile_file));
  PetscCall(text_option(PetscOptionsObject, "-pc_clsolve_cache",
                        "A folder that keeps compiled kernels", d.cache_folder));
  PetscOptionsHeadEnd();
  PetscCheck(s.fill >= 0 && s.zero_pivot >= 0 && s.boost >= 0, PetscObjectComm(object(pc)),
             PETSC_ERR_ARG_OUTOFRANGE, "clsolve's fill, zero_pivot and boost cannot be negative");
  if (s == p.settings && d == p.device) PetscFunctionReturn(0);
  p.settings = std::move(s);
  p.device = std::move(d);
  p.factors.reset();
  pc->setupcalled = PETSC_FALSE;
  PetscFunctionReturn(0);
}

// NOLINTEND(readability-identifier-naming)

std::vector<std::string> description(const preconditioner& p) {
  using std::to_string;
  const factor_settings& s = p.settings;
  std::vector<std::string> lines{
      "factorization: " + s.name +
          (s.description().takes_fill() ? ", levels of fill: " + to_string(s.fill) : ""),
      std::string("ordering: ") + (s.order || !s.description().is_complete()
                                       ? name_of(s.chosen_order())
                                       : "amd or nd, by predicted cost")};
  if (!p.factors) return lines;
  const context& ctx = context_for(p.device);
  const any_preconditioner<PetscScalar>& m = p.factors->factors();
  lines.insert(
      lines.end(),
      {s.description().needs_hermitian() ? "shift of the diagonal: " + to_string(m.shift())
                                         : "boosted pivots: " + to_string(m.boosted_pivots()),
       "analyses: " + to_string(p.analyses) + ", refreshes: " + to_string(p.refreshes),
       "device " + to_string(device_number(p.device)) + ": " + ctx.device().name(),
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
  PetscCall(PetscViewerASCIIPrintf(viewer, "  zero pivot: %g, boost: %g\n",
                                   double{p.settings.zero_pivot}, double{p.settings.boost}));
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
    data_of(self).factors.reset();
    return 0;
  };
  pc->ops->destroy = [](PC self) -> PetscErrorCode {
    delete static_cast<preconditioner*>(std::exchange(self->data, nullptr));
    return 0;
  };
  PetscFunctionReturn(0);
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
