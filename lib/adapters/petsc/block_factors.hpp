#pragma once

#include <clsolve/options.hpp>

#include <petscsys.h>

#include <span>

namespace clsolve::petsc {

/// A square matrix in PETSc's own arrays.
struct block_arrays {
  std::span<const PetscInt> offsets;
  std::span<const PetscInt> columns;
  std::span<const PetscScalar> values;
  PetscInt block_size = 1;
  std::optional<host_matrix<double>> near_null = std::nullopt;
  std::optional<host_matrix<double>> coordinates = std::nullopt;
  std::optional<host_matrix<double>> gradient = std::nullopt;

  std::int64_t size() const { return std::ssize(offsets) - 1; }
};

/// The preconditioner of one block on the device, applied to vectors on the host.
class block_factors {
 public:
  block_factors(const context& ctx, const block_arrays& a, const named_options& options);

  /// For new values in the same pattern.
  void refresh(const block_arrays& a);
  /// Solves M x = b or its transpose, and waits.
  void apply(const PetscScalar* b, PetscScalar* x, bool transposed);

  const any_preconditioner<PetscScalar>& factors() const { return factors_; }
  /// For the current values.
  const pivot_status& status() const { return status_; }

 private:
  const any_preconditioner<PetscScalar>& transpose();

  context context_;
  any_preconditioner<PetscScalar> factors_;
  pivot_status status_ = factors_.status();
  std::optional<any_preconditioner<PetscScalar>> transpose_;
  /// Where vectors are copied to, on a device with memory of its own.
  buffer<PetscScalar> staging_;
};

}  // namespace clsolve::petsc
