#include "complete_factors.hpp"

#include <clsolve/error.hpp>

namespace clsolve::petsc {

std::string complete_factors::factor(const host_matrix<PetscScalar>& a) {
  if (factors_ && a.offsets() == offsets_ && a.columns() == columns_) {
    const buffer<PetscScalar> values(context_, a.values());
    factors_->refactor(values);
    return check(a);
  }
  factors_.reset();
  offsets_ = a.offsets();
  columns_ = a.columns();
  direct_analysis<PetscScalar> analysis(context_, a, options_);
  ++analyses_;
  entries_ = analysis.entries();
  factors_.emplace(std::move(analysis));
  return check(a);
}

/// Its right-hand side is in A's range, so a singular matrix can pass, as for a coarse grid with no
/// boundary it must.
std::string complete_factors::check(const host_matrix<PetscScalar>& a) const {
  std::vector<PetscScalar> b(static_cast<std::size_t>(a.rows()));
  const auto add = [&](std::int64_t i, std::int64_t j, PetscScalar value) {
    b.begin()[i] += value * static_cast<PetscReal>(1 + j * 7 % 11);
  };
  a.for_each([&](std::int64_t i, std::int64_t j, PetscScalar value) {
    add(i, j, value);
    if (options_.kind != factorization::lu && i != j)
      add(j, i, options_.mirror == mirroring::hermitian ? PetscConj(value) : value);
  });
  return solve(b.data(), b.data(), 1, false);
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
  if (report.ok()) found.read(x, found.size());
  return report.reason();
}

}  // namespace clsolve::petsc
