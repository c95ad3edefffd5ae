#pragma once

#include <clsolve/direct.hpp>

#include <petscsys.h>

namespace clsolve::petsc {

/// The direct solver, for matrices and vectors on the host.
class complete_factors {
 public:
  complete_factors(context ctx, direct_options options)
      : context_(std::move(ctx)), options_(std::move(options)) {}

  /// It keeps the analysis if the pattern is the same. Returns
  /// why they are of no use, or nothing.
  std::string factor(const host_matrix<PetscScalar>& a);
  /// For column-major B and X, which may be the same. It returns the same.
  std::string solve(const PetscScalar* b, PetscScalar* x, std::int64_t columns,
                    bool transposed) const;

  /// Throws unless there are some.
  const direct_factors<PetscScalar>& factors() const;
  const context& device_context() const { return context_; }
  std::int64_t entries() const { return entries_; }
  int analyses() const { return analyses_; }

 private:
  context context_;
  direct_options options_;
  std::vector<std::int32_t> offsets_;
  std::vector<std::int32_t> columns_;
  std::optional<direct_factors<PetscScalar>> factors_;
  std::int64_t entries_ = 0;
  int analyses_ = 0;
};

}  // namespace clsolve::petsc
