#pragma once

#include "distributed/halo.hpp"

#include <unordered_map>

namespace clsolve::detail {

/// A rank's numbers for the columns of its matrices: its own first, and then the ghosts in the
/// order in which they were met.
class ghost_numbering {
 public:
  ghost_numbering(rank_group ranks, extent own) : ranks_(std::move(ranks)), own_(own) {}
  /// A closed list of the elements of a halo.
  static ghost_numbering of(const halo& elements, extent own);

  extent own() const { return own_; }
  extent count() const { return own_ + ghosts_.count(); }
  /// A ghost that has no number gets the next, unless the list has been closed. Then it is -1.
  std::int32_t number_of(remote_index column);
  remote_index origin_of(std::int32_t number) const;
  /// Closes the list, and makes its halo. Collective.
  halo close(executor& exec);

 private:
  rank_group ranks_;
  extent own_;
  list<remote_index> ghosts_;
  std::unordered_map<std::int64_t, std::int32_t> numbers_;
  bool is_closed_ = false;
};

/// The entries of a pattern may stand for blocks, which `expanded` will fill in.
struct block_shape {
  extent height = 1;
  extent width = 1;
};

/// Extends a pattern of this rank's own `rows` by the rows of the ghosts, which it gets from their
/// owners and sorts. They lack the columns that get no number. Returns the halo of the values.
/// Collective.
halo add_ghost_rows(executor& exec, plain_csr& a, const halo& rows, ghost_numbering& columns,
                    block_shape block = {});

}  // namespace clsolve::detail
