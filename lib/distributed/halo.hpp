#pragma once

#include <clsolve/detail/ranks.hpp>

#include "core/list.hpp"
#include "sparse/plain_csr.hpp"

namespace clsolve::detail {

/// Keeps up the *ghosts* of arrays on the device: copies of other ranks' elements, which follow a
/// rank's own. Only those, and the elements that others have as ghosts, cross to the host.
///
/// Its exchanges are collective, and wait. For a rank that is alone they do nothing.
class halo {
 public:
  halo() = default;
  /// For items of one element, of which this rank owns so many.
  halo(executor& exec, const rank_group& ranks, extent own, std::vector<remote_index> ghosts);

  const rank_group& ranks() const { return ranks_; }
  /// The elements of an item.
  extent width() const { return width_; }
  /// The same for items that have this many times as many, or just one.
  halo widened(extent factor) const;
  halo of_items() const;

  /// In elements, as all below are.
  extent ghosts() const;
  remote_index origin_of(extent ghost) const;
  matrix_ref own_part(const matrix_ref& all) const {
    return row_range(all, 0, all.rows - ghosts());
  }
  /// The array may go on past them.
  matrix_ref ghost_part(const matrix_ref& all) const;
  /// This rank's own, of a matrix with a row for each element. It waits if there are ghosts.
  csr_ref own_rows(const executor& exec, const csr_ref& all) const;
  extent bytes() const;

  /// Brings the ghosts of a contiguous array up to date.
  void share(executor& exec, const matrix_ref& all) const;
  /// The reverse: each ghost is combined with its original, and becomes zero.
  void collect(executor& exec, const matrix_ref& all, reduction how) const;
  /// A longer copy of a rank's own elements, with their ghosts.
  device_array extended(executor& exec, device_array own) const;

  /// The two halves of `share`, in words: the border from the device, and the ghosts from that.
  index_list border_of(executor& exec, const matrix_ref& own) const;
  index_list broadcast(const index_list& border, element_type type = element_type::int32) const;
  /// Both.
  index_list fetch(executor& exec, const matrix_ref& own) const {
    return broadcast(border_of(exec, own), own.type);
  }

 private:
  struct links;

  int words_in_item(element_type type) const;
  void move_border(const executor& exec, const matrix_ref& all, const scratch& packed,
                   bool unpacks) const;

  rank_group ranks_;
  std::shared_ptr<const links> links_;
  extent width_ = 1;
};

/// A vector of this rank's own elements, with room for their ghosts, which it gets.
class ghosted_vector {
 public:
  ghosted_vector(executor& exec, const halo& ghosts, const matrix_ref& own);

  const matrix_ref& ref() const { return all_.ref(); }

 private:
  scratch all_;
};

}  // namespace clsolve::detail
