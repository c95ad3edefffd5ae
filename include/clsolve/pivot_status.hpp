#pragma once

#include <clsolve/types.hpp>

#include <memory>
#include <string>

namespace clsolve {
namespace detail {
class pivot_record;
/// Throws unless a batch of `count` has this member.
CLSOLVE_API void require_member(std::int64_t member, std::int64_t count);
}  // namespace detail

enum class pivot_fault {
  none,
  missing_diagonal,  ///< A sparse row has no entry on the diagonal.
  zero_pivot,
  not_finite,     ///< A pivot is NaN or infinite.
  not_positive,   ///< Cholesky's pivot is not positive, so the matrix is not positive definite.
  unstable_pivot  ///< A sparse pivot that suited earlier values fails the threshold test.
};

/// The outcome of a factorization or a diagonal check: for each matrix, the lowest row that failed,
/// and how. The first query waits for the device, and so uses the context. Later calls on the
/// context do not change it.
class [[nodiscard]] pivot_status {
 public:
  /// Whether no matrix has a fault.
  bool ok() const { return first_failure() < 0; }
  /// Of the first matrix that has one.
  pivot_fault fault() const { return ok() ? pivot_fault::none : fault(first_failure()); }
  /// The row of that fault, from 0, or -1 if there is none.
  std::int64_t row() const { return ok() ? -1 : row(first_failure()); }
  /// A sentence for the user, which counts rows and members from `base`.
  CLSOLVE_API std::string message(index_base base = index_base::zero) const;
  /// Throws `error_code::numerical_failure` unless `ok()`.
  CLSOLVE_API void require_ok() const;

  /// The number of matrices: the members of a batch, or 1.
  CLSOLVE_API std::int64_t count() const noexcept;
  /// The first member with a fault, or -1.
  CLSOLVE_API std::int64_t first_failure() const;
  /// These throw unless there is such a member.
  CLSOLVE_API pivot_fault fault(std::int64_t member) const;
  CLSOLVE_API std::int64_t row(std::int64_t member) const;

  /// Not part of the API.
  CLSOLVE_API explicit pivot_status(std::shared_ptr<detail::pivot_record> record);

 private:
  std::shared_ptr<detail::pivot_record> record_;
};

}  // namespace clsolve
