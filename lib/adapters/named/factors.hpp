#pragma once

#include <clsolve/csr_matrix.hpp>
#include <clsolve/direct.hpp>
#include <clsolve/properties.hpp>

#include "adapters/named/choice.hpp"
#include "adapters/named/settings.hpp"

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

/// Complete factors or a preconditioner, by name. Every failure is thrown.
template <class T>
class named_factors {
 public:
  named_factors(const context& ctx, std::string_view name, const host_matrix<T>& a,
                const settings& options)
      : context_(ctx), name_(name), options_(options), pattern_(a.to_sparse()) {
    const preconditioner_description named = factors_named(name);
    if (named.is_complete()) {
      complete_.emplace(direct_analysis<T>(ctx, pattern_, options_for(named.kind())));
    } else {
      if (options.pivot_threshold) refuse("only complete factors take a pivot_threshold");
      incomplete_ =
          make_preconditioner(ctx, name, csr_matrix<T>(ctx, pattern_), options.for_factors());
    }
    require_pivots();
  }

  const context& ctx() const { return context_; }
  std::int64_t size() const { return pattern_.rows(); }

  void refresh(const host_matrix<T>& a) {
    const host_matrix<T> converted = a.is_dense() ? a.to_sparse() : host_matrix<T>();
    const host_matrix<T>& sparse = a.is_dense() ? converted : a;
    const bool same =
        sparse.offsets() == pattern_.offsets() && sparse.columns() == pattern_.columns();
    if (a.rows() != size() || a.cols() != size() || (!same && !a.is_dense()))
      refuse("the new matrix has another size or pattern, so it needs new factors");
    usable_ = false;
    if (!same) {
      // A dense matrix's zeros may move.
      *this = named_factors(context_, name_, a, options_);
      return;
    }
    const buffer<T> values(context_, sparse.values());
    plain().refactor(values);
    require_pivots();
  }

  void solve(const matrix_view<const T>& b, const matrix_view<T>& x, operation op) {
    require_usable();
    if (!complete_) return oriented(plain(), op).apply(b, x);
    const direct_report report = oriented(*complete_, op).solve(b, x);
    if (!report.ok()) throw error(error_code::numerical_failure, report.reason());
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
    direct_options options{.ordering = options_.solver.ordering,
                           .match = options_.solver.match,
                           .single_precision = options_.solver.single_precision.value_or(false),
                           .pivot_tolerance = options_.pivot_tolerance,
                           .memory_limit = options_.solver.memory_limit,
                           .pivot_threshold = options_.pivot_threshold};
    if (kind == preconditioner_kind::ic) options.kind = factorization::cholesky;
    if (kind == preconditioner_kind::ldl) {
      options.kind = factorization::ldl;
      const matrix_properties found(pattern_);
      if (found.is_symmetric() && !found.is_hermitian()) options.mirror = mirroring::symmetric;
    }
    if (options_.solve.progress)
      options.progress = [ask = options_.solve.progress](direct_phase, double) {
        return ask({0, 1});
      };
    return options;
  }

  template <class Factors>
  static Factors oriented(const Factors& factors, operation op) {
    if (op == operation::plain) return factors;
    return op == operation::adjoint ? factors.adjoint() : factors.transposed();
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
  settings options_;
  host_matrix<T> pattern_;
  /// There is one of these.
  std::optional<direct_factors<T>> complete_;
  std::optional<any_preconditioner<T>> incomplete_;
  bool usable_ = false;
};

}  // namespace clsolve::adapters
