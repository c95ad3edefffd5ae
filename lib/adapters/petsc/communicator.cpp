#include "communicator.hpp"

#include "versions.hpp"

#include <petscsf.h>

#include <span>

namespace clsolve::petsc {
namespace {

shared<PetscSF> forest_of(MPI_Comm comm, std::size_t roots, std::vector<PetscSFNode>& leaves) {
  shared<PetscSF> made([&](PetscSF* place) { return PetscSFCreate(comm, place); }, PetscSFDestroy);
  must(PetscSFSetGraph(made, static_cast<PetscInt>(roots), static_cast<PetscInt>(leaves.size()),
                       nullptr, PETSC_COPY_VALUES, leaves.data(), PETSC_COPY_VALUES));
  must(PetscSFSetUp(made));
  return made;
}

/// So many of MPI's elements in a row. PETSc cannot reduce a derived type that holds only one.
class item_type {
 public:
  item_type(int count, MPI_Datatype element) : is_derived_(count > 1), type_(element) {
    if (!is_derived_) return;
    must(MPI_Type_contiguous(count, element, &type_));
    must(MPI_Type_commit(&type_));
  }
  item_type(const item_type&) = delete;
  item_type& operator=(const item_type&) = delete;
  ~item_type() {
    if (is_derived_) MPI_Type_free(&type_);
  }

  operator MPI_Datatype() const { return type_; }

 private:
  bool is_derived_;
  MPI_Datatype type_;
};

/// Its roots are only the border, since the host has no other items.
class border_forest final : public detail::star_forest {
 public:
  border_forest(MPI_Comm comm, std::size_t own, const std::vector<detail::remote_index>& ghosts) {
    std::vector<PetscSFNode> leaves;
    leaves.reserve(ghosts.size());
    for (const auto& [rank, index] : ghosts) leaves.push_back({rank, index});
    const shared<PetscSF> whole = forest_of(comm, own, leaves);

    rank_count neighbours = 0;
    const PetscInt* starts = nullptr;
    const PetscInt* roots = nullptr;
    must(PetscSFGetLeafRanks(whole, &neighbours, nullptr, &starts, &roots));
    const std::span wanted(roots, roots + starts[neighbours]);
    // Only the border's are ever touched.
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    const auto storage = std::make_unique_for_overwrite<PetscInt[]>(own);
    PetscInt* places = storage.get();
    for (const PetscInt root : wanted) places[root] = -1;
    for (const PetscInt root : wanted) {
      if (places[root] >= 0) continue;
      places[root] = static_cast<PetscInt>(border_.size());
      border_.push_back(static_cast<std::int32_t>(root));
    }

    std::vector<PetscInt> found(ghosts.size());
    must(PetscSFBcastBegin(whole, MPIU_INT, places, found.data(), MPI_REPLACE));
    must(PetscSFBcastEnd(whole, MPIU_INT, places, found.data(), MPI_REPLACE));
    for (std::size_t k = 0; k < leaves.size(); ++k) leaves[k].index = found[k];
    forest_ = forest_of(comm, border_.size(), leaves);
  }

  const std::vector<std::int32_t>& border() const override { return border_; }

  void broadcast(const std::int32_t* border, std::int32_t* ghosts, int words) const override {
    const item_type item(words, MPI_INT);
    must(PetscSFBcastBegin(forest_, item, border, ghosts, MPI_REPLACE));
    must(PetscSFBcastEnd(forest_, item, border, ghosts, MPI_REPLACE));
  }

  void reduce(detail::reduction how, const std::int32_t* ghosts, std::int32_t* border,
              int words) const override {
    constexpr int words_in_real = sizeof(PetscReal) / sizeof(std::int32_t);
    const bool adds = how == detail::reduction::sum_of_scalars;
    const item_type item(adds ? words / words_in_real : words, adds ? MPIU_REAL : MPI_INT);
    must(PetscSFReduceBegin(forest_, item, ghosts, border, adds ? MPI_SUM : MPI_MAX));
    must(PetscSFReduceEnd(forest_, item, ghosts, border, adds ? MPI_SUM : MPI_MAX));
  }

 private:
  std::vector<std::int32_t> border_;
  shared<PetscSF> forest_;
};

}  // namespace

communicator::communicator(PC pc) : pc_(pc), comm_(PetscObjectComm(object(pc))) {
  must(MPI_Comm_rank(comm_, &rank_));
  must(MPI_Comm_size(comm_, &size_));
}

void communicator::add(double* values, int count) {
  must(MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, comm_));
}

void communicator::take_largest(double* values, int count) {
  must(MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm_));
}

std::unique_ptr<detail::star_forest> communicator::connect(
    std::int64_t own, const std::vector<detail::remote_index>& ghosts) {
  return std::make_unique<border_forest>(comm_, static_cast<std::size_t>(own), ghosts);
}

detail::coarse_solver communicator::solver_for(const detail::coarse_rows& rows) {
  return coarse_.emplace(pc_, rows);
}

}  // namespace clsolve::petsc
