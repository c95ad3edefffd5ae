// A PETSc program that solves the systems of systems.cpp on many ranks, with these options:
//   -system NAME  -side N   -scale S     S multiplies the matrix
//   -steps N                further solves, with new values
//   -scattered              neighbours are seldom on one rank
//   -red_black              the nodes with even numbers come first
//   -uneven                 the first and last ranks have no rows, and the second has one node
//   -coordinates  -modes  -null_space    hints;  -no_blocks leaves the block size unset
//   -repeats N              each node's coordinates are given N times
//   -late_modes             the modes come with the second step
//   -by NAME                the preconditioner is made from that system
//   -guess                  x starts from ones
//   -interrupt              a monitor makes one solve fail beforehand
//   -transposed             solves with the transpose
//   -mismatch               measures how far the transposed apply is from exact
//   -inconsistent           b is out of a floating system's reach
//   -bad_row R              that row's diagonal entry is zero in the first step
//   -fail_rank R -every N   solves again and again, and that rank's device fails N calls later each
//   time
// The first rank prints a line of JSON for each solve.

#include "opencl_watch.hpp"
#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

bool has(const char* option) {
  PetscBool found = PETSC_FALSE;
  return PetscOptionsHasName(nullptr, nullptr, option, &found) == 0 && found == PETSC_TRUE;
}

std::string text_of(const char* option, const char* otherwise) {
  std::array<char, 64> text{};
  (void)PetscOptionsGetString(nullptr, nullptr, option, text.data(), text.size(), nullptr);
  return text[0] != 0 ? text.data() : otherwise;
}

int number_of(const char* option, const char* otherwise) {
  return std::stoi(text_of(option, otherwise));
}

class distributed_system {
 public:
  explicit distributed_system(std::string name) : name_(std::move(name)) {
    const int n = system_.nodes();
    for (int node = 0; node < n; ++node) {
      const int place = has("-red_black") ? node / 2 + node % 2 * ((n + 1) / 2) : node;
      numbers_.push_back(has("-scattered") ? static_cast<int>(place * 7919L % n) : place);
    }
    PetscCallVoid(create());
  }
  distributed_system(const distributed_system&) = delete;
  distributed_system& operator=(const distributed_system&) = delete;
  ~distributed_system() {
    for (Vec* v : {&wanted_, &b_, &x_, &places_}) (void)VecDestroy(v);
    (void)MatDestroy(&a_);
  }

  PetscErrorCode assemble(int step) {
    const double scale = std::stod(text_of("-scale", "1"));
    const int bad_row = step == 0 ? number_of("-bad_row", "-1") : -1;
    if (step > 0) PetscCall(MatZeroEntries(a_));
    if (step == 1 && has("-late_modes")) PetscCall(give_rigid_modes());
    for (const int node : own_)
      system_.assemble(node, step, [&](int i, int j, double value) {
        const bool is_bad = i == j && number(i) == bad_row;
        PetscCallVoid(
            MatSetValue(a_, number(i), number(j), is_bad ? 0 : scale * value, ADD_VALUES));
      });
    PetscCall(MatAssemblyBegin(a_, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(a_, MAT_FINAL_ASSEMBLY));
    PetscCall((has("-transposed") ? MatMultTranspose : MatMult)(a_, wanted_, b_));
    return has("-inconsistent") ? VecShift(b_, scale) : 0;
  }

  PetscErrorCode make_solver(KSP& ksp, const distributed_system& like) const {
    PC pc = nullptr;
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a_, like.a_));
    PetscCall(KSPSetTolerances(ksp, 1e-9, 0, PETSC_DEFAULT, 200));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPGetPC(ksp, &pc));
    if (!has("-coordinates")) return 0;
    std::vector<PetscReal> places = own_places(number_of("-repeats", "1"));
    return PCSetCoordinates(pc, 3, static_cast<PetscInt>(places.size() / 3), places.data());
  }

  PetscErrorCode interrupt(KSP ksp) const {
    const auto fail = [](KSP /*ksp*/, PetscInt iteration, PetscReal /*norm*/,
                         void* /*data*/) -> PetscErrorCode {
      return iteration == 2 ? PETSC_ERR_USER : 0;
    };
    PetscCall(KSPMonitorSet(ksp, fail, nullptr, nullptr));
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    const bool has_failed = KSPSolve(ksp, b_, x_) != 0;
    PetscCall(PetscPopErrorHandler());
    return has_failed ? KSPMonitorCancel(ksp) : PETSC_ERR_PLIB;
  }

  PetscErrorCode solve(KSP ksp, const opencl_watch::iteration_counts& counts) const {
    const char* name = nullptr;
    PetscInt iterations = 0;
    PetscReal error = 0;
    PetscReal mismatch = -1;
    if (has("-guess")) PetscCall(VecSet(x_, 1));
    if (has("-guess")) PetscCall(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    PetscCall((has("-transposed") ? KSPSolveTranspose : KSPSolve)(ksp, b_, x_));
    PetscCall(KSPGetConvergedReasonString(ksp, &name));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(measure_error(error));
    if (has("-mismatch")) PetscCall(measure_mismatch(ksp, mismatch));
    return PetscPrintf(
        PETSC_COMM_WORLD,
        R"({"reason": "%s", "pc": "%s", "iterations": %d, "error": %.9e, "mismatch": %.9e, %s})"
        "\n",
        name, common_failure(ksp), static_cast<int>(iterations),
        std::isfinite(error) ? error : 1e99, mismatch, counts.as_json().c_str());
  }

 private:
  PetscInt number(int unknown) const {
    const int size = system_.block_size;
    return numbers_[static_cast<std::size_t>(unknown / size)] * size + unknown % size;
  }

  std::vector<PetscReal> own_places(int repeats = 1) const {
    std::vector<PetscReal> places;
    for (const int node : own_)
      for (int k = 0; k < repeats; ++k)
        for (const int at : system_.place_of(node)) places.push_back(at);
    return places;
  }

  /// The first node of a rank.
  int start_of(int rank, int ranks) const {
    const int n = system_.nodes();
    if (!has("-uneven")) return n * rank / ranks;
    return rank < 2 ? 0 : std::min(1 + (n - 1) * (rank - 2) / (ranks - 3), n);
  }

  PetscErrorCode create() {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    const int first = start_of(rank, ranks);
    own_.resize(static_cast<std::size_t>(start_of(rank + 1, ranks) - first));
    for (int node = 0; const int place : numbers_) {
      if (place >= first && place - first < std::ssize(own_))
        own_[static_cast<std::size_t>(place - first)] = node;
      ++node;
    }
    const auto rows = static_cast<PetscInt>(own_.size()) * system_.block_size;
    PetscCall(MatCreate(PETSC_COMM_WORLD, &a_));
    PetscCall(MatSetSizes(a_, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
    if (!has("-no_blocks")) PetscCall(MatSetBlockSize(a_, system_.block_size));
    PetscCall(MatSetType(a_, MATAIJ));
    PetscCall(MatSeqAIJSetPreallocation(a_, 81, nullptr));
    PetscCall(MatMPIAIJSetPreallocation(a_, 81, nullptr, 81, nullptr));
    PetscCall(MatCreateVecs(a_, &x_, &b_));
    PetscCall(VecDuplicate(x_, &wanted_));
    for (const int node : own_)
      for (int i = node * system_.block_size; i < (node + 1) * system_.block_size; ++i)
        PetscCall(
            VecSetValue(wanted_, number(i), std::sin(i) + std::cos(0.002 * i), INSERT_VALUES));
    PetscCall(VecAssemblyBegin(wanted_));
    PetscCall(VecAssemblyEnd(wanted_));
    if (has("-null_space") && system_.block_size == 1) return give_constant();
    return has("-modes") || has("-null_space") ? give_rigid_modes() : 0;
  }

  PetscErrorCode give_constant() {
    MatNullSpace space = nullptr;
    PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &space));
    PetscCall(MatSetNullSpace(a_, space));
    return MatNullSpaceDestroy(&space);
  }

  PetscErrorCode give_rigid_modes() {
    const std::vector<PetscReal> places = own_places();
    MatNullSpace space = nullptr;
    PetscScalar* values = nullptr;
    PetscCall(VecCreate(PETSC_COMM_WORLD, &places_));
    PetscCall(VecSetSizes(places_, static_cast<PetscInt>(places.size()), PETSC_DETERMINE));
    PetscCall(VecSetBlockSize(places_, 3));
    PetscCall(VecSetUp(places_));
    PetscCall(VecGetArray(places_, &values));
    std::ranges::copy(places, values);
    PetscCall(VecRestoreArray(places_, &values));
    PetscCall(MatNullSpaceCreateRigidBody(places_, &space));
    PetscCall(MatSetNearNullSpace(a_, space));
    if (has("-null_space")) PetscCall(MatSetNullSpace(a_, space));
    return MatNullSpaceDestroy(&space);
  }

  /// Apart from the null vectors.
  PetscErrorCode measure_error(PetscReal& error) const {
    MatNullSpace space = nullptr;
    PetscScalar sum = 0;
    PetscCall(VecAXPY(x_, -1, wanted_));
    PetscCall(MatGetNullSpace(a_, &space));
    if (space != nullptr) PetscCall(MatNullSpaceRemove(space, x_));
    PetscCall(VecSum(x_, &sum));
    if (name_ == "floating") PetscCall(VecShift(x_, -sum / system_.nodes()));
    PetscCall(VecNorm(x_, NORM_INFINITY, &error));
    if (!std::isfinite(sum)) error = sum;
    return 0;
  }

  /// Of (M u, v) from (u, M^T v), over their size.
  PetscErrorCode measure_mismatch(KSP ksp, PetscReal& mismatch) const {
    PC pc = nullptr;
    PetscScalar one = 0;
    PetscScalar other = 0;
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCApply(pc, b_, x_));
    PetscCall(VecDot(x_, wanted_, &one));
    PetscCall(PCApplyTranspose(pc, wanted_, x_));
    PetscCall(VecDot(b_, x_, &other));
    mismatch = std::abs(one - other) / std::abs(one);
    return 0;
  }

  /// The preconditioner's reason, if all ranks have the same, and the solver's too.
  static const char* common_failure(KSP ksp) {
    PC pc = nullptr;
    PCFailedReason failure = PC_NOERROR;
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    (void)KSPGetPC(ksp, &pc);
    (void)PCGetFailedReason(pc, &failure);
    (void)KSPGetConvergedReason(ksp, &reason);
    const int own = 100 * reason + failure;
    std::array range{own, -own};
    MPI_Allreduce(MPI_IN_PLACE, range.data(), 2, MPI_INT, MPI_MAX, PETSC_COMM_WORLD);
    return range[0] == -range[1] ? PCFailedReasons[failure] : "the ranks differ";
  }

  std::string name_;
  test_system system_{name_, number_of("-side", "16")};
  /// Each node's place in PETSc's order, and this rank's nodes in that order.
  std::vector<int> numbers_;
  std::vector<int> own_;
  Mat a_ = nullptr;
  Vec wanted_ = nullptr;
  Vec b_ = nullptr;
  Vec x_ = nullptr;
  Vec places_ = nullptr;
};

PetscErrorCode solve_steps(distributed_system& system) {
  KSP ksp = nullptr;
  std::optional<distributed_system> other;
  if (has("-by")) PetscCall(other.emplace(text_of("-by", "")).assemble(0));
  PetscCall(system.make_solver(ksp, other ? *other : system));
  if (has("-interrupt")) PetscCall(system.interrupt(ksp));
  opencl_watch::iteration_counts counts(ksp);
  for (int step = 0; step < number_of("-steps", "1"); ++step) {
    if (step > 0) PetscCall(system.assemble(step));
    PetscCall(system.solve(ksp, counts));
  }
  return KSPDestroy(&ksp);
}

/// It ends with a solve that is over before the device fails.
PetscErrorCode solve_with_failures(const distributed_system& system) {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  for (int calls = 0, has_failed = 1; has_failed != 0; calls += number_of("-every", "1")) {
    KSP ksp = nullptr;
    PetscCall(system.make_solver(ksp, system));
    opencl_watch::iteration_counts counts(ksp);
    if (rank == number_of("-fail_rank", "0")) opencl_watch::fail_after(calls);
    PetscCall(system.solve(ksp, counts));
    has_failed = opencl_watch::has_failed() ? 1 : 0;
    opencl_watch::fail_after(std::nullopt);
    MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX, PETSC_COMM_WORLD);
    PetscCall(KSPDestroy(&ksp));
  }
  return 0;
}

PetscErrorCode run() {
  distributed_system system(text_of("-system", "poisson"));
  PetscCall(system.assemble(0));
  return has("-fail_rank") ? solve_with_failures(system) : solve_steps(system);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(run());
  return PetscFinalize();
}
