#pragma once

#include <clsolve/csr_matrix.hpp>
#include <clsolve/direct.hpp>
#include <clsolve/options.hpp>
#include <clsolve/properties.hpp>

#include "adapters/named/refuse.hpp"

#include <array>
#include <variant>

namespace clsolve::adapters {

/// `Of<T>` for whichever scalar type the caller has.
template <template <class> class Of>
using for_any_scalar =
    std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

/// The matrix, which must have the scalar type of what it is given to.
template <class T, class AnyMatrix>
auto& of_same_type(AnyMatrix& a) {
  auto* same = std::get_if<host_matrix<T>>(&a);
  if (same == nullptr) refuse("the new matrix has another scalar type");
  return *same;
}

/// Complete factors or a preconditioner, by name. A failure is thrown.
template <class T>
class named_factors {
 public:
  named_factors(const context& ctx, std::string_view name, const host_matrix<T>& a,
                const named_options& options)
      : context_(ctx), name_(name), options_(options), pattern_(a.to_sparse()) {
    const preconditioner_description named = find_preconditioner(name);
    if (named.is_complete()) {
      complete_.emplace(direct_analysis<T>(ctx, pattern(), options_for(named.kind())));
    } else {
      incomplete_ = make_preconditioner(ctx, name, csr_matrix<T>(ctx, pattern()),
                                        options.for_preconditioner());
    }
    require_pivots();
  }

  const context& ctx() const { return context_; }
  std::int64_t size() const { return pattern().rows(); }

  void refresh(const host_matrix<T>& a) {
    const bool same_size = a.rows() == size() && a.cols() == size();
    if (same_size && a.is_dense() && !has_pattern(a.to_sparse())) {
      // A dense matrix's zeros may move.
      usable_ = false;
      *this = named_factors(context_, name_, a, options_);
      return;
    }
    const buffer<T> values(context_,
                           std::get<std::vector<T>>(detail::values_in_pattern(pattern_, a)));
    usable_ = false;
    plain().refactor(values);
    require_pivots();
  }

  /// Gives why X is in doubt, if it is.
  [[nodiscard]] std::string solve(const matrix_view<const T>& b, const matrix_view<T>& x,
                                  operation op) {
    require_usable();
    if (!complete_) {
      oriented(plain(), op).apply(b, x);
      return {};
    }
    const direct_report report = oriented(*complete_, op).solve(b, x);
    if (!report.ok() && report.outcome() != solve_outcome::ill_conditioned)
      throw error(error_code::numerical_failure, report.reason());
    return report.reason();
  }

  const direct_factors<T>& complete() const {
    require_usable();
    if (!complete_) refuse("only complete factors have an inertia, a rank or null vectors");
    return *complete_;
  }

  std::vector<T> null_vectors(operation op) const {
    const std::int64_t count = size() - complete().rank();
    buffer<T> z(context_, size() * count);
    oriented(complete(), op).null_vectors(z.matrix(size(), count, layout::column_major));
    return z.read();
  }

 private:
  direct_options options_for(preconditioner_kind kind) const {
    direct_options options{.ordering = options_.for_solver().ordering,
                           .match = options_.solver.match,
                           .single_precision = options_.solver.single_precision.value_or(false),
                           .pivot_tolerance = options_.solver.pivot_tolerance,
                           .memory_limit = options_.solver.memory_limit,
                           .pivot_threshold = options_.solver.pivot_threshold};
    if (kind == preconditioner_kind::ic) options.kind = factorization::cholesky;
    if (kind == preconditioner_kind::ldl) {
      options.kind = factorization::ldl;
      const matrix_properties found(pattern());
      if (found.is_symmetric() && !found.is_hermitian()) options.mirror = mirroring::symmetric;
    }
    if (options_.solve.progress)
      options.progress = [ask = options_.solve.progress](direct_phase, double) {
        return ask({0, 1});
      };
    return options;
  }

  const host_matrix<T>& pattern() const { return std::get<host_matrix<T>>(pattern_); }
  bool has_pattern(const host_matrix<T>& a) const {
    return a.offsets() == pattern().offsets() && a.columns() == pattern().columns();
  }

  any_preconditioner<T> plain() const {
    return complete_ ? any_preconditioner<T>(*complete_)
                     : incomplete_.value();  // NOLINT(*-optional-access)
  }

  void require_pivots() {
    const pivot_status status = plain().status();
    if (!status.ok())
      throw error(error_code::numerical_failure, status.message(options_.solver.numbering));
    usable_ = true;
  }

  void require_usable() const {
    if (!usable_) throw error(error_code::numerical_failure, "the last refresh failed");
  }

  context context_;
  std::string name_;
  named_options options_;
  detail::any_host_matrix pattern_;
  /// There is one of these.
  std::optional<direct_factors<T>> complete_;
  std::optional<any_preconditioner<T>> incomplete_;
  bool usable_ = false;
};

}  // namespace clsolve::adapters
