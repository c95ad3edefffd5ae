#pragma once

#include <clsolve/context.hpp>
#include <clsolve/outcome.hpp>
#include <clsolve/pivot_status.hpp>
#include <clsolve/views.hpp>

#include <optional>
#include <vector>

namespace clsolve {
namespace detail {
struct member_verdict {
  solve_outcome outcome = solve_outcome::converged;
  std::optional<double> forward_error = 0;
};
}  // namespace detail

/// The verdict on each member of a batch, which is that on its worst column. The accessors throw
/// unless there is such a member.
class [[nodiscard]] dense_report {
 public:
  std::int64_t count() const noexcept { return static_cast<std::int64_t>(members_.size()); }
  /// As in `direct_report`.
  solve_outcome outcome(std::int64_t member) const { return of(member).outcome; }
  std::optional<double> forward_error(std::int64_t member) const {
    return of(member).forward_error;
  }

  /// The first member that failed, or else the first that is ill-conditioned, or -1.
  CLSOLVE_API std::int64_t worst_member() const noexcept;
  /// Whether every member is solved.
  bool ok() const noexcept { return worst_member() < 0; }
  /// A sentence for the user on that member, which counts members from `base`.
  CLSOLVE_API std::string message(index_base base = index_base::zero) const;

  /// Not part of the API.
  explicit dense_report(std::vector<detail::member_verdict> members)
      : members_(std::move(members)) {}

 private:
  const detail::member_verdict& of(std::int64_t member) const {
    detail::require_member(member, count());
    return members_[static_cast<std::size_t>(member)];
  }

  std::vector<detail::member_verdict> members_;
};

namespace detail {
CLSOLVE_API dense_report dense_solve(executor& exec, const matrix_ref& a, const matrix_ref& b,
                                     const matrix_ref& x);
}

/// Solves A X = B by LU with scaled rows, refines X and judges it. X may be a batch of members of
/// one size, and then A and B are each such a batch or one matrix that all share. A and B are not
/// changed. Waits.
/// LAPACK: gesvxx.
template <class T>
dense_report dense_solve(const context& ctx, const matrix_view<T>& a,
                         const matrix_view<const detail::value_t<T>>& b,
                         const matrix_view<detail::value_t<T>>& x) {
  return detail::dense_solve(ctx.executor(), a.ref(), b.ref(), x.ref());
}

}  // namespace clsolve
