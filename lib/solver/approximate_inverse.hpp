#pragma once

#include "solver/system_matrix.hpp"

namespace clsolve::detail {

/// A step's factorization, as a preconditioner of the user's own system.
class approximate_inverse {
 public:
  approximate_inverse() = default;
  approximate_inverse(const approximate_inverse&) = delete;
  approximate_inverse& operator=(const approximate_inverse&) = delete;
  virtual ~approximate_inverse() = default;

  /// Takes the matrix's new values, and keeps the analysis.
  virtual void refresh() = 0;
  /// What is wrong with the factors, or nothing.
  virtual std::optional<std::string> fault() const = 0;
  virtual operator_ref as_operator() const = 0;
  /// For the last complete factors to be tried: whether they show the matrix to be singular to
  /// working precision.
  virtual bool shows_singular() const = 0;
  virtual std::optional<double> reciprocal_condition() const { return std::nullopt; }
  /// Of an incomplete Cholesky factorization.
  virtual std::optional<double> shift() const { return std::nullopt; }
};

/// Throws `error_code::out_of_memory`, before it allocates, if it needs more than `bytes`.
std::unique_ptr<approximate_inverse> make_sparse_inverse(const context& ctx, system_matrix& a,
                                                         const solver_step& step, extent bytes);
std::unique_ptr<approximate_inverse> make_dense_inverse(const context& ctx, system_matrix& a,
                                                        const solver_step& step, extent bytes);

/// Throws `error_code::out_of_memory` if `needed` is more than `bytes`. Returns what is left.
extent spend(extent bytes, extent needed, std::string_view what);

/// The maps between the user's vectors and those of the system B y = c that a preparation makes.
class preparation_maps {
 public:
  preparation_maps(executor& exec, element_type type, preparation by);

  const preparation& by() const { return by_; }
  /// Solves A x = b, given what solves with B in place.
  void solve(executor& exec, const matrix_ref& b, const matrix_ref& x,
             const std::function<void(const matrix_ref&)>& solve_prepared) const;

 private:
  preparation by_;
  device_array row_order_;
  device_array row_scales_;
  device_array column_places_;
  device_array column_scales_;
  device_array between_;
};

}  // namespace clsolve::detail
