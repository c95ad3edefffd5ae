#pragma once

#include <clsolve/direct.hpp>

namespace clsolve {
namespace detail {

class condensed_system;
using condensed_ref = std::shared_ptr<condensed_system>;

CLSOLVE_API condensed_ref condense(executor& exec, any_host_matrix a,
                                   const std::vector<std::int32_t>& kept,
                                   const direct_options& options);
CLSOLVE_API condensed_ref condense(executor& exec, const csr_ref& a,
                                   const std::vector<std::int32_t>& kept,
                                   const direct_options& options);
CLSOLVE_API std::int64_t order_of(const condensed_ref& system);
CLSOLVE_API void refactor(const condensed_ref& system, const matrix_ref& values);
CLSOLVE_API direct_report copy_complement(const condensed_ref& system, const matrix_ref& s);
CLSOLVE_API direct_report condense_columns(const condensed_ref& system, const matrix_ref& b,
                                           const matrix_ref& g);
CLSOLVE_API direct_report expand_columns(const condensed_ref& system, const matrix_ref& b,
                                         const matrix_ref& y, const matrix_ref& x);
CLSOLVE_API inertia_report inertia_of(const condensed_ref& system);
CLSOLVE_API signed_logarithm determinant_of(const condensed_ref& system);

}  // namespace detail

/// A sparse system with all but some *kept* unknowns eliminated. If 2 stands for those and 1 for
/// the others, the complement is S = A22 - A21 A11^-1 A12, and A x = b becomes S y = g. Only the
/// leading block A11 has to be regular, or for `cholesky` positive definite. All of these wait. A
/// copy shares the factors.
template <class T>
class schur_complement {
 public:
  /// `kept` counts from 0, and gives S's order of rows and columns. These throw as
  /// `direct_analysis` does, and `error_code::numerical_failure` if the leading block is singular.
  schur_complement(const context& ctx, host_matrix<T> a, const std::vector<std::int32_t>& kept,
                   const direct_options& options = {})
      : ref_(detail::condense(ctx.executor(), std::move(a), kept, options)) {}
  schur_complement(const context& ctx, const csr_view<const T>& a,
                   const std::vector<std::int32_t>& kept, const direct_options& options = {})
      : ref_(detail::condense(ctx.executor(), a.ref(), kept, options)) {}

  /// The number of kept unknowns.
  std::int64_t size() const { return detail::order_of(ref_); }
  /// Writes all of S. The report is as for `direct_factors::inverse_diagonal`.
  direct_report copy_to(const matrix_view<T>& s) const {
    return detail::copy_complement(ref_, s.ref());
  }

  /// The forward half of a solve: G = B2 - A21 A11^-1 B1. B has all of A's rows.
  direct_report condense(const matrix_view<const T>& b, const matrix_view<T>& g) const {
    return detail::condense_columns(ref_, b.ref(), g.ref());
  }
  /// The backward half: X gets Y in the kept rows, and A11^-1 (B1 - A12 Y) in the others.
  direct_report expand(const matrix_view<const T>& b, const matrix_view<const T>& y,
                       const matrix_view<T>& x) const {
    return detail::expand_columns(ref_, b.ref(), y.ref(), x.ref());
  }

  /// Takes new values, in the order that A's had. If it throws, so does all else until it succeeds.
  void refactor(const vector_view<const T>& values) { detail::refactor(ref_, values.ref()); }

  /// Of the leading block. With S's they make A's.
  inertia_report inertia() const { return detail::inertia_of(ref_); }
  determinant_report<T> determinant() const {
    return determinant_report<T>({detail::determinant_of(ref_)});
  }

 private:
  detail::condensed_ref ref_;
};

}  // namespace clsolve
