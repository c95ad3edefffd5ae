#include "complete_factors.hpp"

#include <clsolve/error.hpp>

namespace clsolve::petsc {

/// A singular matrix passes, as for a coarse grid with no boundary it must.
std::string complete_factors::factor(const host_matrix<PetscScalar>& a) {
  if (factors_ && a.offsets() == offsets_ && a.columns() == columns_) {
    const buffer<PetscScalar> values(context_, a.values());
    factors_->refactor(values);
  } else {
    factors_.reset();
    offsets_ = a.offsets();
    columns_ = a.columns();
    direct_analysis<PetscScalar> analysis(context_, a, options_);
    ++analyses_;
    entries_ = analysis.entries();
    factors_.emplace(std::move(analysis));
  }
  const pivot_status status = factors_->status();
  return status.ok() ? std::string() : status.message();
}

const direct_factors<PetscScalar>& complete_factors::factors() const {
  if (!factors_) throw error(error_code::invalid_argument, "the matrix has not been factored");
  return *factors_;
}

std::string complete_factors::solve(const PetscScalar* b, PetscScalar* x, std::int64_t columns,
                                    bool transposed) const {
  const std::int64_t n = factors().size();
  if (n == 0 || columns == 0) return {};
  buffer<PetscScalar> given(context_, n * columns);
  buffer<PetscScalar> found(context_, n * columns);
  given.write(b, given.size());
  const direct_report report = (transposed ? factors().transposed() : factors())
                                   .solve(given.matrix(n, columns, layout::column_major),
                                          found.matrix(n, columns, layout::column_major));
  if (!report.ok() && report.outcome() != solve_outcome::ill_conditioned) return report.reason();
  // PETSc has no status for a doubt, and a coarse grid with no boundary is always in doubt.
  if (!report.ok()) (void)PetscInfo(nullptr, "%s\n", report.reason().c_str());
  found.read(x, found.size());
  return {};
}

}  // namespace clsolve::petsc
