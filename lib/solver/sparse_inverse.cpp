#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "lapack/pivot_record.hpp"
#include "precond/factors.hpp"
#include "solver/approximate_inverse.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

/// The matrix B that a preparation makes, and the maps between its vectors and the user's.
struct prepared_system {
  prepared_system(executor& exec, const any_host_matrix& a, preparation made)
      : maps(exec, type_of(a), std::move(made)), matrix(exec, prepared(a, maps.by())) {}

  preparation_maps maps;
  device_matrix matrix;
};

class sparse_inverse final : public approximate_inverse {
 public:
  sparse_inverse(executor& exec, system_matrix& a, const solver_step& step, extent bytes)
      : exec_(exec), a_(a), step_(step) {
    if (step.preconditioner == preconditioner_kind::none &&
        step.method != solver_method::triangular)
      return;
    const element_type type = type_of(a.host());
    if (std::optional<preparation> by = a.preparation_for(step)) {
      const extent matrix =
          a.is_dense() ? a.facts().nonzeros * (4 + size_of(type)) : bytes_of(a.host());
      bytes =
          spend(bytes, matrix + a.facts().size * (12 + 3 * size_of(type)), "the reordered matrix");
      prepared_.emplace(exec, a.host(), std::move(*by));
    }
    factors_ = factor(bytes);
  }

  void refresh() override {
    if (!factors_.of) return;
    if (prepared_) prepared_->matrix.write(exec_, prepared(a_.host(), prepared_->maps.by()));
    if (step_.preconditioner == preconditioner_kind::ic)
      return find_shift(factors_, matrix().values);
    detail::refresh(factors_, matrix().values);
  }

  std::optional<std::string> fault() const override {
    if (!factors_.of || factors_.of->is_usable()) return std::nullopt;
    const pivot_status status = status_of(factors_);
    const extent row =
        prepared_ ? prepared_->maps.by().row_order()[to_size(status.row())] : status.row();
    return describe(status.fault(), row + first_index(a_.numbering()));
  }

  std::optional<double> shift() const override {
    const bool incomplete_cholesky =
        step_.preconditioner == preconditioner_kind::ic && step_.method != solver_method::direct;
    return incomplete_cholesky ? std::optional(shift_of(factors_)) : std::nullopt;
  }

  operator_ref as_operator() const override {
    const extent n = a_.facts().size;
    if (!factors_.of) return {n, n, nullptr, nullptr};
    if (!prepared_) return make_operator(factors_);
    const auto solve = [this, &p = *prepared_](const context& /*the solver's own*/,
                                               const matrix_ref& b, const matrix_ref& x) {
      p.maps.solve(exec_, b, x, [&](const matrix_ref& y) { apply(factors_, y, y); });
    };
    return {n, n, solve, nullptr};
  }

  /// Looks for a vector that the scaled matrix takes to rounding noise. A solve with complete
  /// factors magnifies such a direction, and refining B z = 0 then removes the others.
  bool shows_singular() const override {
    if (step_.method == solver_method::triangular) return fault().has_value();
    if (!step_.large_boost || !prepared_ || fault()) return false;
    const element_type type = matrix().values.type;
    const work_vector z(exec_, type, matrix().rows);
    const work_vector image(exec_, type, matrix().rows);
    fill_with_noise(exec_, z);
    apply(factors_, z.ref(), z.ref());
    for (int sweep = 0; sweep < 6; ++sweep) {
      const double length = nrm2(exec_, z.ref());
      if (length == 0 || !std::isfinite(length)) return false;
      axpby(exec_, 0, z.ref(), 1 / length, z.ref());
      multiply(exec_, 1, matrix(), z.ref(), 0, image.ref());
      if (nrm2(exec_, image.ref()) <= 16 * epsilon_of(type)) return true;
      apply(factors_, image.ref(), image.ref());
      axpby(exec_, -1, image.ref(), 1, z.ref());
    }
    return false;
  }

 private:
  const csr_ref& matrix() const {
    return prepared_ ? prepared_->matrix.csr() : a_.on_device().csr();
  }

  factors_ref factor(extent bytes) const {
    const bool complete = step_.method == solver_method::direct;
    if (step_.preconditioner == preconditioner_kind::ic)
      return make_ic(exec_, matrix(),
                     {.fill = step_.fill, .memory_limit = bytes, .raise_shift = !complete});
    if (step_.preconditioner == preconditioner_kind::ilu) {
      // Only scaling makes "small" mean something. Too large a threshold spoils the factors of an
      // ill-conditioned matrix, and too small a one lets them grow, so complete ones try two.
      // Incomplete factors are further off anyway, and a large pivot keeps them stable.
      const double power = complete && !step_.large_boost ? 0.75 : 0.4;
      const double small = prepared_ ? std::pow(epsilon_of(matrix().values.type), power) : 0;
      const double boost = complete || small == 0 ? small : 0.1;
      return make_ilu(exec_, matrix(), {step_.fill, bytes, small, boost});
    }
    if (step_.method != solver_method::triangular) {
      spend(bytes, factor_bytes(matrix().values.type, matrix().rows, matrix().rows),
            "the diagonal");
      return make_jacobi(exec_, matrix());
    }
    spend(bytes, factor_bytes(matrix().values.type, matrix().rows, matrix().entries),
          "the triangle");
    return make_triangular_factor(exec_, matrix(), {.upper = !a_.facts().lower_triangular});
  }

  executor& exec_;
  const system_matrix& a_;
  solver_step step_;
  std::optional<prepared_system> prepared_;
  factors_ref factors_;
};

}  // namespace

std::unique_ptr<approximate_inverse> make_sparse_inverse(const context& ctx, system_matrix& a,
                                                         const solver_step& step, extent bytes) {
  return std::make_unique<sparse_inverse>(ctx.executor(), a, step, bytes);
}

}  // namespace clsolve::detail
