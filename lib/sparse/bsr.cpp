#include "sparse/bsr.hpp"

#include "codegen/snippets.hpp"
#include "core/fail.hpp"
#include "runtime/validation.hpp"
#include "sparse/spgemm.hpp"

namespace clsolve::detail {
namespace {

/// Every size of block divides this many rows.
constexpr extent rows_in_a_sample = 840;
constexpr extent samples = 3;

/// Adds the bytes that some rows take with each size of block.
void add_bytes_of_rows(const executor& exec, const csr_ref& a, extent first, extent count,
                       std::array<extent, largest_block + 1>& bytes) {
  const auto offsets = read_indices<extent>(exec, row_range(a.offsets, first, count + 1));
  const auto columns = read_indices<extent>(
      exec, row_range(a.columns, offsets[0] - base_of(a), offsets.back() - offsets[0]));
  std::vector<extent> blocks;
  for (extent size = 1; size <= largest_block; ++size) {
    if (a.rows % size != 0 || a.cols % size != 0) continue;
    for (extent row = 0; row < count; row += size) {
      blocks.clear();
      for (extent e = offsets[to_size(row)]; e < offsets[to_size(row + size)]; ++e)
        blocks.push_back((columns[to_size(e - offsets[0])] - base_of(a)) / size);
      std::ranges::sort(blocks);
      // As if in double precision, so that the answer depends on the pattern alone.
      bytes.at(to_size(size)) +=
          (std::ranges::unique(blocks).begin() - blocks.begin()) * (8 * size * size + 4);
    }
  }
}

}  // namespace

void check_block_size(extent size, extent least, const csr_ref& a) {
  require(size >= least && size <= largest_block, "the block size is {}; it must be from {} to {}",
          size, least, largest_block);
  require(a.rows % size == 0 && a.cols % size == 0,
          "the matrix is {} by {}, which blocks of {} do not divide", a.rows, a.cols, size);
}

bsr_ref checked_bsr(executor& exec, bsr_ref a) {
  check_block_size(a.size, 2, {});
  csr_ref& blocks = a.blocks;
  require(std::max(blocks.rows, blocks.cols) * a.size <= max_index,
          "a block matrix is limited to {} rows and columns", max_index);
  const extent needed = blocks.entries * a.size * a.size;
  require(blocks.values.rows >= needed, "{} blocks of {} by {} need {} values, but there are {}",
          blocks.entries, a.size, a.size, needed, blocks.values.rows);
  blocks.values = row_range(blocks.values, 0, needed);
  check_arrays(exec, blocks);
  return a;
}

int find_block_size(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  if (a.entries == 0) return 1;
  std::array<extent, largest_block + 1> bytes{};
  const extent whole = a.rows / rows_in_a_sample;
  if (whole <= samples) add_bytes_of_rows(exec, a, 0, a.rows, bytes);
  for (extent k = 0; whole > samples && k < samples; ++k)
    add_bytes_of_rows(exec, a, whole * (2 * k + 1) / (2 * samples) * rows_in_a_sample,
                      rows_in_a_sample, bytes);
  std::size_t best = 1;
  for (std::size_t size = 2; size < bytes.size(); ++size)
    if (bytes.at(size) > 0 && bytes.at(size) < bytes.at(best)) best = size;
  return static_cast<int>(best);
}

owned_bsr::owned_bsr(executor& exec, const csr_ref& a, int size) {
  check_arrays(exec, a);
  check_block_size(size, 2, a);
  const plain_csr given(exec, a);
  const plain_csr blocks = block_pattern(exec, given, size);
  offsets_ = kept_copy(exec, blocks.offsets);
  columns_ = kept_copy(exec, blocks.columns);
  values_ = {exec, a.values.type, blocks.entries * size * size};
  ref_ = {{blocks.rows, blocks.cols, offsets_.ref(), columns_.ref(), values_.ref(),
           index_base::zero, blocks.entries, blocks.longest_row},
          size};
  fill_blocks(exec, given, ref_.blocks, size);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it writes the values.
void owned_bsr::take_values(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  require(a.rows == ref_.blocks.rows * ref_.size && a.cols == ref_.blocks.cols * ref_.size,
          "the new matrix has another size");
  fill_blocks(exec, plain_csr(exec, a), ref_.blocks, ref_.size);
}

void multiply_blocks(executor& exec, std::complex<double> alpha, const bsr_ref& a,
                     const matrix_ref& x, std::complex<double> beta, const matrix_ref& y) {
  const csr_ref& blocks = a.blocks;
  require_size(x, blocks.cols * a.size, "x");
  require_size(y, blocks.rows * a.size, "y");
  check_arrays(exec, blocks);
  check_input(exec, x, "x");
  check_output(exec, y, "y");
  require_distinct(x, y, "x and y");
  if (y.empty()) return;
  const plain_csr rows(exec, blocks);
  const program_key key = block_key(families::bsrmv, y.type, a.size);
  const bool cpu = exec.target(y.type).cpu();
  const extent team = row_teams(exec, families::bsrmv, rows, 4).team;
  const extent items = cpu ? y.rows + blocks.values.rows : y.rows * team;
  const extent groups = groups_for(exec, families::bsrmv, items);
  const extent rounds = ceil_div(items, groups * exec.target(y.type).group(families::bsrmv));
  launch(exec, key, "bsrmv", {.x = groups, .barriers = rounds * team_sum_barriers(team)},
         {plain(rows), rows.rows, a.order == layout::row_major, team, argument(y.type, alpha),
          argument::vector(x), argument(y.type, beta), argument::vector(y)});
}

}  // namespace clsolve::detail
