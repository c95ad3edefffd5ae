#include "sparse/plain_csr.hpp"

#include "core/fail.hpp"
#include "sparse/scan.hpp"

namespace clsolve::detail {
namespace {

matrix_ref borrow(executor& exec, std::unique_ptr<scratch>& holder, element_type type,
                  extent size) {
  holder.reset();
  holder = std::make_unique<scratch>(exec, type, size);
  return holder->ref();
}

}  // namespace

plain_csr::plain_csr(executor& exec, const csr_ref& a) : csr_ref(a) {
  if (entries > max_index)
    fail(error_code::unsupported, "the matrix has {} entries, but this operation is limited to {}",
         entries, max_index);
  if (rows == 0 || (offsets.type == element_type::int32 && base == index_base::zero &&
                    offsets.offset == 0 && columns.offset == 0))
    return;
  offsets = borrow(exec, own_offsets_, element_type::int32, rows + 1);
  borrow_columns(exec);
  base = index_base::zero;
  launch_on_rows(exec, csr_key(families::check_csr, a), "copy_pattern",
                 {groups_for(exec, families::check_csr, rows + entries)}, a,
                 argument::array(a.columns), offsets.memory, columns.memory);
}

plain_csr::plain_csr(executor& exec, extent row_count, extent col_count) {
  rows = row_count;
  cols = col_count;
  offsets = borrow(exec, own_offsets_, element_type::int32, rows + 1);
}

bool plain_csr::place_rows(executor& exec, extent most_entries) {
  const row_measures found = measure_rows(exec, offsets);
  if (found.total > std::min(most_entries, max_index)) return false;
  entries = found.total;
  longest_row = found.longest;
  scan(exec, patterns_key(), offsets);
  borrow_columns(exec);
  return true;
}

void plain_csr::borrow_columns(executor& exec) {
  columns = borrow(exec, own_columns_, element_type::int32, entries);
}

void plain_csr::borrow_values(executor& exec, element_type type, extent for_each_entry) {
  values = borrow(exec, own_values_, type, entries * for_each_entry);
}

void plain_csr::take_values_of(plain_csr other) {
  own_values_ = std::move(other.own_values_);
  values = other.values;
}

row_teams::row_teams(const executor& exec, const family& kernels, const csr_ref& a, extent share) {
  const kernel_target target = exec.target(element_type::float32);
  const extent length = a.entries / std::max<extent>(a.rows, 1);
  const extent widest = std::min(target.profile.widest_team, target.group(kernels));
  team =
      std::clamp<extent>(static_cast<extent>(std::bit_floor(to_size(length / share))), 1, widest);
  groups = groups_for(exec, kernels, target.cpu() ? a.rows + a.entries : a.rows * team);
}

row_measures measure_rows(executor& exec, const matrix_ref& lengths) {
  const scratch found(exec, element_type::uint32, 3);
  clear(exec, patterns_key(), found.ref());
  launch_loop(exec, patterns_key(), "measure_rows", ceil_div(lengths.rows, 8),
              {{lengths.memory, lengths.rows}, lengths.rows - 1, found.memory()});
  const auto words = download<std::uint32_t>(exec, found.ref());
  return {extent{words[1]} << 32 | words[0], words[2]};
}

void find_disorder(const executor& exec, std::initializer_list<csr_ref> matrices,
                   const matrix_ref& word) {
  clear(exec, patterns_key(), word);
  for (int bit = 0; const csr_ref& a : matrices)
    launch_by_row(exec, patterns_key(), "find_disorder", a, a.rows, bit++, word.memory);
}

void sort_pattern(executor& exec, csr_ref a) {
  if (a.longest_row <= 1) return;
  const scratch zeros(exec, element_type::float32, a.entries);
  clear(exec, patterns_key(), zeros.ref());
  a.values = zeros.ref();
  sort_rows(exec, a, std::nullopt);
}

plain_csr transposed_pattern(executor& exec, const csr_ref& a) {
  const bool cpu = exec.target(element_type::float32).cpu();
  const grid groups{cpu ? 1 : groups_for(exec, families::patterns, a.rows)};
  plain_csr t(exec, a.cols, a.rows);
  clear(exec, patterns_key(), t.offsets);
  launch(exec, patterns_key(), "count_by_column", groups,
         {{a.columns.memory, a.entries}, a.entries, t.offsets.memory});
  t.place_rows(exec);
  const device_array places = kept_copy(exec, t.offsets);
  launch(exec, patterns_key(), "deal_rows", groups, {plain(a), a.rows, places, t.columns.memory});
  if (!cpu) sort_pattern(exec, t);
  return t;
}

plain_csr expanded(executor& exec, plain_csr a, extent height, extent width) {
  if (height * width == 1) return a;
  plain_csr full(exec, a.rows * height, a.cols * width);
  full.entries = a.entries * height * width;
  full.longest_row = a.longest_row * width;
  full.borrow_columns(exec);
  const row_teams teams(exec, families::patterns, a);
  launch(exec, patterns_key(), "expand_blocks", {teams.groups},
         {plain(a), a.rows, teams.team, height, width, full.offsets.memory,
          argument(full.columns.memory, full.entries)});
  return full;
}

device_array kept_copy(executor& exec, const matrix_ref& array) {
  device_array copy(exec, array.type, array.rows);
  copy_bytes(exec, array, copy.ref());
  return copy;
}

}  // namespace clsolve::detail
