#pragma once

#include <clsolve/factors.hpp>

#include "operator/operator.hpp"
#include "sparse/analysis.hpp"
#include "sparse/compact_triangle.hpp"

namespace clsolve::detail {

/// The inverse of M, a product of triangles, at most one of which has the pivots on its diagonal.
/// Each kind of factors chooses its triangles and computes their values; the rest is the same for
/// all.
class factors : public operator_base {
 public:
  /// A triangle of the product. One that is not `pivoted` has ones on its diagonal.
  struct part {
    sparse_triangle entries;
    bool pivoted;
    /// The transpose, once someone has asked for it, and where its values are among the entries.
    std::optional<std::pair<sparse_triangle, value_map>> transpose = std::nullopt;
  };

  /// The triangles become the parts, and the last has the pivots if it is `pivoted`. `finite_fault`
  /// is what a pivot that is finite but unusable means.
  factors(executor& exec, const csr_ref& a, analysis analysed, bool pivoted,
          pivot_fault finite_fault);

  /// From left to right.
  const std::vector<part>& parts() const { return parts_; }
  /// By row. Empty if no part is pivoted.
  const matrix_ref& pivots() const { return pivots_.ref(); }
  bool is_cholesky() const { return finite_fault_ == pivot_fault::not_positive; }

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override;
  /// Only once `transposed()` has been called.
  void apply_transpose(executor& exec, const matrix_ref& b, const matrix_ref& x) const;
  bool works_in_place() const override { return true; }
  operator_ref transposed() override;

  void refresh(const matrix_ref& values) override;
  pivot_finding first_fault() override;
  pivot_status status() override;
  extent bytes() const override;
  double work() const override;

 protected:
  /// Fills in the triangles and the pivots from the caller's values.
  virtual void compute(const matrix_ref& values) = 0;
  extent entries() const { return entries_; }
  const value_map& origin() const { return origin_; }
  /// Among the pivots as they are on the device now. Waits.
  pivot_finding bad_pivot() const;
  /// For two triangles, L and U: from now on `apply` reads their `compact_triangle`s. Waits.
  void keep_single_copy();
  void allow_missing_diagonal() { missing_ = {}; }

 private:
  void prepare_transpose();
  void fill_single_copy();
  /// Waits.
  void check_single_copy();
  /// Gives a part's transpose the values that the part has now.
  void fill_transpose(const part& p, sparse_triangle& entries, const value_map& places) const;

  element_type type_;
  extent entries_;
  pivot_fault finite_fault_;
  value_map origin_;
  pivot_finding missing_;
  std::vector<part> parts_;
  std::vector<compact_triangle> single_;
  /// Whether an entry of that copy is too large for it, on the device and once it has been read.
  device_array overflow_;
  bool overflowed_ = false;
  device_array pivots_;
  device_array fault_code_;
  std::optional<pivot_finding> first_fault_;
};

/// Takes Manteuffel's shift one step on, and returns whether that can still help. Once it passes
/// the order of a positive definite matrix the diagonal dominates, and IC0 cannot fail.
inline bool raise_shift(double& shift, extent order) {
  if (shift > static_cast<double>(order)) return false;
  shift = std::max(2 * shift, 1e-3);
  return true;
}

/// An upper bound on the device memory of factors with this many rows and entries.
constexpr extent factor_bytes(element_type type, extent rows, extent entries) {
  return entries * (size_of(type) + 12) + rows * 64;
}

}  // namespace clsolve::detail
