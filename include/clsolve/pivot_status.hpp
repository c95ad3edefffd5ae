#pragma once

#include <clsolve/types.hpp>

#include <memory>
#include <string>

namespace clsolve {
namespace detail {
class pivot_record;
}

enum class pivot_fault {
  none,
  missing_diagonal,  ///< A sparse row has no entry on the diagonal.
  zero_pivot,
  not_finite  ///< A pivot is NaN or infinite.
};

/// The outcome of a factorization or a diagonal check: the lowest row that failed, and how.
/// The first query waits for the device, and so uses the context. Later calls do not change it.
class [[nodiscard]] pivot_status {
 public:
  bool ok() const { return fault() == pivot_fault::none; }
  pivot_fault fault() const;
  /// The row of the fault, from 0, or -1 if there is none.
  std::int64_t row() const;
  /// A sentence for the user, which counts rows from `base`.
  std::string message(index_base base = index_base::zero) const;
  /// Throws `error_code::numerical_failure` unless `ok()`.
  void require_ok() const;

  /// Not part of the API.
  explicit pivot_status(std::shared_ptr<detail::pivot_record> record);

 private:
  std::shared_ptr<detail::pivot_record> record_;
};

}  // namespace clsolve
