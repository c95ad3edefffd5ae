#pragma once

#include "sparse/plain_csr.hpp"

namespace clsolve::detail {

/// A copy of a `plain_csr`'s pattern in the layout of layout.cl, with narrow columns if they fit.
class packed_pattern {
 public:
  packed_pattern() = default;
  /// It is in slices if it `may_slice` and they add little. Waits.
  packed_pattern(executor& exec, const csr_ref& a, bool may_slice = false);

  extent rows() const { return shape_.rows; }
  extent entries() const { return shape_.entries; }
  extent bytes() const {
    return bytes_of(offsets_) + bytes_of(slices_) + bytes_of(anchors_) + bytes_of(columns_);
  }
  /// Null unless the columns are narrow.
  cl_mem anchors() const { return anchors_.ref().memory; }
  cl_mem columns() const { return columns_.ref().memory; }
  /// It has no values. Only enqueues.
  plain_csr unpacked(executor& exec) const;

  const csr_ref& shape() const { return shape_; }
  /// The entries with their padding.
  extent places() const { return places_; }
  cl_mem slices() const { return slices_.ref().memory; }

 private:
  void find_slices(executor& exec);
  void find_anchors(executor& exec, const csr_ref& a);

  csr_ref shape_;
  extent places_ = 0;
  device_array offsets_;
  device_array slices_;
  device_array anchors_;
  device_array columns_;
};

}  // namespace clsolve::detail
