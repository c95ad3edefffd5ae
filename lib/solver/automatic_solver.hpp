#pragma once

#include "solver/device_matrix.hpp"

namespace clsolve::detail {

/// What is behind a `solver`. Its members throw as that one's do.
class automatic_solver {
 public:
  automatic_solver() = default;
  automatic_solver(const automatic_solver&) = delete;
  automatic_solver& operator=(const automatic_solver&) = delete;
  virtual ~automatic_solver() = default;

  virtual const context& owner() const = 0;
  virtual const any_host_matrix& matrix() const = 0;
  /// The same, but with values that may be out of date.
  virtual const any_host_matrix& pattern() const { return matrix(); }
  virtual void refresh(any_values values) = 0;
  /// B and X are column-major, on the host, and have the matrix's rows.
  virtual std::vector<solver_report> solve(orientation way, const void* b, extent cols, void* x,
                                           const krylov_options& options) = 0;

  // The same with arrays on the device.
  virtual void refresh(const csr_ref& a) = 0;
  virtual void refresh(const matrix_ref& dense) = 0;
  virtual void refresh_values(const matrix_ref& values) = 0;
  virtual std::vector<solver_report> solve(orientation way, const matrix_ref& b,
                                           const matrix_ref& x, const krylov_options& options) = 0;

  /// The order of the values that the constructor got.
  value_order given_order;
};

/// One that computes in the matrix's own precision. It uploads `a` unless there is a `copy`.
std::shared_ptr<automatic_solver> make_native_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options,
                                                     std::optional<device_matrix> copy);
/// One for double precision that computes with pairs of floats.
std::shared_ptr<automatic_solver> make_paired_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options);

/// Throws unless all the `sizes`, which are the moduli of a column of `name`, are finite.
void require_finite_column(const std::vector<double>& sizes, std::string_view name,
                           std::optional<extent> column, index_base numbering);

/// For a column that was not begun, since an earlier one was cancelled.
solver_report cancelled_report();

}  // namespace clsolve::detail
