#include "distributed/ghost_rows.hpp"

#include "core/fail.hpp"

namespace clsolve::detail {
namespace {

/// The rows of the ghosts as their owners have them.
struct remote_rows {
  remote_rows(executor& exec, const csr_ref& a, const halo& rows, const ghost_numbering& numbering)
      : starts(rows.fetch(exec, a.offsets)),
        ends(rows.fetch(exec, row_range(a.offsets, 1, a.rows))) {
    std::vector<remote_index> entries;
    for (extent g = 0; g < starts.count(); ++g)
      for (std::int32_t e = starts[g]; e < ends[g]; ++e)
        entries.push_back({rows.origin_of(g).rank, e});
    const halo of_entries(exec, rows.ranks(), a.entries, std::move(entries));
    index_list named;
    for (const std::int32_t j : of_entries.border_of(exec, a.columns)) {
      const remote_index origin = numbering.origin_of(j);
      named.insert(named.end(), {origin.rank, origin.index});
    }
    columns = of_entries.widened(2).broadcast(named);
  }

  index_list starts;
  index_list ends;
  /// The rank and the index of each entry's column, row after row.
  index_list columns;
};

/// The same in this rank's numbers.
struct ghost_rows {
  ghost_rows(const remote_rows& remote, const halo& rows, ghost_numbering& numbering,
             extent height) {
    // The number of each column, and its place in the owner's row.
    std::vector<std::pair<std::int32_t, std::int32_t>> row;
    for (extent g = 0, next = 0; g < remote.starts.count(); ++g) {
      const std::int32_t length = remote.ends[g] - remote.starts[g];
      row.clear();
      for (std::int32_t k = 0; k < length; ++k, next += 2) {
        const std::int32_t j =
            numbering.number_of({remote.columns[next], remote.columns[next + 1]});
        if (j >= 0) row.emplace_back(j, k);
      }
      std::ranges::sort(row);
      for (const auto& [j, place] : row) columns.push_back(j);
      ends.push_back(columns.count());
      longest = std::max(longest, std::ssize(row));
      const std::int32_t owner = rows.origin_of(g).rank;
      for (extent r = 0; r < height; ++r)
        for (const auto& [j, place] : row)
          runs.push_back(
              {owner, static_cast<std::int32_t>(remote.starts[g] * height + r * length + place)});
    }
  }

  index_list ends;
  index_list columns;
  extent longest = 0;
  /// Where the owners keep each row of each block.
  std::vector<remote_index> runs;
};

}  // namespace

ghost_numbering ghost_numbering::of(const halo& elements, extent own) {
  ghost_numbering made(elements.ranks(), own);
  for (extent g = 0; g < elements.ghosts(); ++g) made.number_of(elements.origin_of(g));
  made.is_closed_ = true;
  return made;
}

std::int32_t ghost_numbering::number_of(remote_index column) {
  if (column.rank == ranks_.rank()) return column.index;
  const std::int64_t key = std::int64_t{column.rank} << 32 | column.index;
  if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
  if (is_closed_) return -1;
  ghosts_.push_back(column);
  return numbers_[key] = static_cast<std::int32_t>(count() - 1);
}

remote_index ghost_numbering::origin_of(std::int32_t number) const {
  return number < own_ ? remote_index{ranks_.rank(), number} : ghosts_[number - own_];
}

halo ghost_numbering::close(executor& exec) {
  is_closed_ = true;
  return {exec, ranks_, own_, ghosts_};
}

halo add_ghost_rows(executor& exec, plain_csr& a, const halo& rows, ghost_numbering& columns,
                    block_shape block) {
  if (rows.ranks().is_alone()) return {};
  ghost_rows more(remote_rows(exec, a, rows, columns), rows, columns, block.height);
  const extent own = a.entries;
  plain_csr all(exec, a.rows + rows.ghosts(), columns.count());
  all.entries = own + more.columns.count();
  if (all.entries * block.height * block.width > max_index)
    fail(error_code::unsupported, "a rank's part of a matrix is limited to {} entries", max_index);
  all.longest_row = std::max(a.longest_row, more.longest);
  all.borrow_columns(exec);
  for (std::int32_t& end : more.ends) end += static_cast<std::int32_t>(own);
  copy_bytes(exec, a.offsets, row_range(all.offsets, 0, a.rows + 1));
  upload(exec, more.ends.data(), row_range(all.offsets, a.rows + 1, rows.ghosts()));
  copy_bytes(exec, a.columns, row_range(all.columns, 0, own));
  upload(exec, more.columns.data(), row_range(all.columns, own, more.columns.count()));
  a = std::move(all);
  return halo(exec, rows.ranks(), own * block.height, std::move(more.runs)).widened(block.width);
}

}  // namespace clsolve::detail
