#pragma once

#include <clsolve/host_matrix.hpp>

#include <optional>
#include <utility>

namespace clsolve {
namespace detail {

struct found_properties {
  bool symmetric = false;
  bool hermitian = false;
  bool skew_symmetric = false;
  std::optional<std::pair<std::int64_t, std::int64_t>> first_unmirrored = std::nullopt;
  std::int64_t lower_bandwidth = 0;
  std::int64_t upper_bandwidth = 0;
  std::int64_t longest_row = 0;
  std::int64_t empty_rows = 0;
  std::int64_t zero_diagonals = 0;
  std::int64_t dominant_rows = 0;
  std::int64_t not_finite = 0;
};

template <class T>
CLSOLVE_API found_properties find_properties(const host_matrix<T>& a);

}  // namespace detail

/// What a choice of method may go by, found on the host. Stored zeros do not count as entries.
class matrix_properties {
 public:
  template <class T>
  explicit matrix_properties(const host_matrix<T>& a) : found_(detail::find_properties(a)) {}

  /// Whether it is square and equals its transpose, its adjoint, or minus its transpose, exactly.
  bool is_symmetric() const noexcept { return found_.symmetric; }
  bool is_hermitian() const noexcept { return found_.hermitian; }
  bool is_skew_symmetric() const noexcept { return found_.skew_symmetric; }
  /// Of a square matrix, the row and the column of the first entry that differs by more than
  /// rounding from the conjugate of its mirror image. A `solver` then refuses CG, IC and Cholesky.
  const std::optional<std::pair<std::int64_t, std::int64_t>>& first_unmirrored() const noexcept {
    return found_.first_unmirrored;
  }

  /// How far below and above the diagonal its entries reach.
  std::int64_t lower_bandwidth() const noexcept { return found_.lower_bandwidth; }
  std::int64_t upper_bandwidth() const noexcept { return found_.upper_bandwidth; }
  /// The most entries in a row.
  std::int64_t longest_row() const noexcept { return found_.longest_row; }

  std::int64_t empty_rows() const noexcept { return found_.empty_rows; }
  /// The rows whose diagonal entry is zero or missing.
  std::int64_t zero_diagonals() const noexcept { return found_.zero_diagonals; }
  /// The rows whose diagonal entry is, in modulus, at least the sum of the others.
  std::int64_t dominant_rows() const noexcept { return found_.dominant_rows; }
  /// The entries that are NaN or infinite.
  std::int64_t not_finite() const noexcept { return found_.not_finite; }

 private:
  detail::found_properties found_;
};

}  // namespace clsolve
