#pragma once

#include <clsolve/factors.hpp>

#include "sparse/triangle.hpp"

namespace clsolve::detail {

/// M as a product of triangles, at most one of which has the pivots on its diagonal. Each kind of
/// factors adds its triangles and computes their values; the rest is the same for all.
class factors {
 public:
  /// A triangle of the product. One that is not `pivoted` has ones on its diagonal.
  struct part {
    sparse_triangle entries;
    bool pivoted;
    /// The transpose, once someone has asked for it, and where its values are among the entries.
    std::optional<std::pair<sparse_triangle, value_map>> transpose = std::nullopt;
  };

  /// `bad_pivot` is what a pivot that is finite but unusable means.
  factors(executor& exec, const csr_ref& a, const pattern& analysed, pivot_fault bad_pivot);
  factors(const factors&) = delete;
  factors& operator=(const factors&) = delete;
  virtual ~factors() = default;

  executor& owner() const { return *exec_; }
  extent size() const { return size_; }
  /// From left to right.
  const std::vector<part>& parts() const { return parts_; }
  /// By row. Empty if no part is pivoted.
  const matrix_ref& pivots() const { return pivots_.ref(); }
  bool is_cholesky() const { return bad_pivot_ == pivot_fault::not_positive; }

  void refresh(const matrix_ref& values);
  void prepare_transpose();
  void apply(bool transposed, const matrix_ref& b, const matrix_ref& x) const;
  pivot_status status() const;
  /// Whether `status()` would be ok. It waits once after each refresh, and allocates nothing.
  bool is_usable();

 protected:
  void add_part(const pattern& analysed, bool upper, bool pivoted);
  /// Fills in the triangles and the pivots from the caller's values.
  virtual void compute(const matrix_ref& values) = 0;
  void check_values(const matrix_ref& values) const;
  const value_map& origin() const { return origin_; }
  bool pivots_pass() const;
  void allow_missing_diagonal() { first_missing_.reset(); }

 private:
  std::shared_ptr<executor> exec_;
  element_type type_;
  extent size_;
  extent entries_;
  pivot_fault bad_pivot_;
  value_map origin_;
  std::optional<extent> first_missing_;
  std::vector<part> parts_;
  device_array pivots_;
  device_array fault_code_;
  std::optional<bool> usable_;
};

/// An upper bound on the device memory of factors with this many rows and entries.
constexpr extent factor_bytes(element_type type, extent rows, extent entries) {
  return entries * (size_of(type) + 12) + rows * 64;
}

}  // namespace clsolve::detail
