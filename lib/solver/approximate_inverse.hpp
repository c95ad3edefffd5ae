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
};

/// Throws `error_code::out_of_memory`, before it allocates, if it needs more than `bytes`.
std::unique_ptr<approximate_inverse> make_sparse_inverse(const context& ctx, system_matrix& a,
                                                         const solver_step& step, extent bytes);
std::unique_ptr<approximate_inverse> make_dense_inverse(const context& ctx, const system_matrix& a,
                                                        solver_method method, extent bytes);

/// Throws `error_code::out_of_memory` if `needed` is more than `bytes`. Returns what is left.
extent spend(extent bytes, extent needed, std::string_view what);

/// y[i] = scales[i] x[order[i]], on the device.
class scaled_permutation {
 public:
  scaled_permutation(executor& exec, element_type type, const std::vector<std::int32_t>& order,
                     const std::vector<double>& scales);
  void apply(executor& exec, const matrix_ref& x, const matrix_ref& y) const;

 private:
  device_array order_;
  device_array scales_;
};

}  // namespace clsolve::detail
