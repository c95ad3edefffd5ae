#pragma once

#include <clsolve/prepare.hpp>
#include <clsolve/solver.hpp>

#include <petscsys.h>

#include <span>

namespace clsolve::petsc {

enum class factorization { ilu, ic, lu, cholesky };

struct factor_settings {
  factorization kind = factorization::ilu;
  PetscInt fill = 0;
  /// By default, minimum degree for complete factors and otherwise natural.
  std::optional<ordering> order;
  PetscReal zero_pivot = 100 * PETSC_MACHINE_EPSILON;
  PetscReal boost = 0;

  bool is_complete() const { return kind == factorization::lu || kind == factorization::cholesky; }
  bool is_hermitian() const { return kind == factorization::ic || kind == factorization::cholesky; }
  ordering chosen_order() const {
    return order.value_or(is_complete() ? ordering::minimum_degree : ordering::natural);
  }
  bool operator==(const factor_settings&) const = default;
};

/// A square matrix in PETSc's own arrays.
struct block_arrays {
  std::span<const PetscInt> offsets;
  std::span<const PetscInt> columns;
  std::span<const PetscScalar> values;

  std::int64_t size() const { return std::ssize(offsets) - 1; }
};

/// The factors of one block on the device, applied to vectors on the host.
class block_factors {
 public:
  block_factors(const context& ctx, const block_arrays& a, const factor_settings& settings);

  /// For new values in the same pattern.
  void refresh(const block_arrays& a);
  /// Solves M x = b or its transpose, and waits.
  void apply(const PetscScalar* b, PetscScalar* x, bool transposed);

  pivot_fault fault() const { return factors().status().fault(); }
  /// The row of that fault, in the block's own order.
  std::int64_t faulty_row() const;
  /// What was done to the pivots, for a viewer.
  std::string pivot_summary() const;

 private:
  using vector = vector_view<PetscScalar>;

  /// y = P x, as a product with a sparse matrix.
  struct permutation {
    permutation(const context& ctx, const std::vector<std::int32_t>& order);
    buffer<std::int32_t> offsets;
    buffer<std::int32_t> columns;
    buffer<PetscScalar> ones;
    csr_view<PetscScalar> matrix;
  };
  struct reordering {
    reordering(const context& ctx, preparation made);
    preparation by;
    permutation into;
    permutation out_of;
    buffer<PetscScalar> between;
  };

  template <class Index>
  void factor(std::span<const Index> offsets, std::span<const Index> columns,
              std::span<const PetscScalar> values, const factor_settings& settings);
  const sparse_factors<PetscScalar>& factors() const;
  void solve(const vector_view<const PetscScalar>& b, const vector& x, bool transposed);

  context context_;
  std::int64_t size_;
  std::optional<reordering> reordering_;
  std::variant<std::monostate, ilu<PetscScalar>, ic<PetscScalar>> factors_;
  /// Where vectors are copied to, on a device with memory of its own.
  buffer<PetscScalar> staging_;
};

}  // namespace clsolve::petsc
