#pragma once

#include <clsolve/detail/ranks.hpp>

#include "coarse_solver.hpp"

namespace clsolve::petsc {

/// The ranks of a preconditioner, which talk through PETSc.
class communicator final : public detail::communicator {
 public:
  explicit communicator(PC pc);

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void add(double* values, int count) override;
  void take_largest(double* values, int count) override;
  std::unique_ptr<detail::star_forest> connect(
      std::int64_t own, const std::vector<detail::remote_index>& ghosts) override;
  detail::coarse_solver solver_for(const detail::coarse_rows& rows) override;

  /// The last solver that it made, unless it has forgotten that.
  const std::optional<coarse_solver>& last_solver() const { return coarse_; }
  void forget_solver() { coarse_.reset(); }

 private:
  PC pc_;
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 1;
  std::optional<coarse_solver> coarse_;
};

}  // namespace clsolve::petsc
