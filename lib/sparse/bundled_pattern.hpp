#pragma once

#include "sparse/packed_pattern.hpp"

namespace clsolve::detail {

/// Rows that are expected to have nearly the same columns, as in bundles.cl.
struct row_bundles {
  extent count = 0;
  extent height = 1;
  device_array members = {};
};

/// The most rows in a bundle that divides nodes of this size.
extent bundle_height(extent node_size);

/// A packed pattern in which the rows of each bundle share their columns, if that pads them little.
class bundled_pattern {
 public:
  bundled_pattern() = default;
  /// Rows that stay by themselves are in slices if they `may_slice`. Waits.
  bundled_pattern(executor& exec, const csr_ref& a, std::shared_ptr<const row_bundles> bundles,
                  bool may_slice = false);

  extent rows() const { return shape_.rows; }
  extent entries() const { return shape_.entries; }
  extent bytes() const { return lists_.bytes() + bytes_of(offsets_) + bytes_of(masks_); }
  /// It has no values. Only enqueues.
  plain_csr unpacked(executor& exec) const;

 protected:
  const csr_ref& shape() const { return shape_; }
  const packed_pattern& lists() const { return lists_; }
  const row_bundles& bundles() const { return *bundles_; }
  cl_mem masks() const { return masks_.ref().memory; }

 private:
  std::optional<plain_csr> shared_columns(executor& exec, const csr_ref& a);

  csr_ref shape_;
  std::shared_ptr<const row_bundles> bundles_;
  packed_pattern lists_;
  /// Of the rows, if they are not the lists.
  device_array offsets_;
  device_array masks_;
};

}  // namespace clsolve::detail
