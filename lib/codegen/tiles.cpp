#include "codegen/tiles.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <bit>

namespace clsolve::detail {
namespace {

/// The largest multiple of `step` that is at most `limit`, or else `step`.
int multiple_below(int limit, int step) { return std::max(limit / step, 1) * step; }

/// The smaller factor of the squarest split of a power of two.
int short_side(int area) { return 1 << (std::countr_zero(static_cast<unsigned>(area)) / 2); }

void fit_cpu(tiles& t, const device_profile& profile, element_type scalar) {
  // Three quarters of the registers accumulate; the rest hold a column of A and an entry of B.
  // A vector of complex numbers takes two registers.
  const bool many = profile.vector_registers >= 32;
  const int vectors = (many ? 3 : 2) - (is_complex(scalar) ? 1 : 0);
  t.group = 1;
  t.lanes = profile.vector_bytes / size_of(real_type(scalar));
  t.tile_rows = vectors * t.lanes;
  t.tile_cols = many && !is_complex(scalar) ? 8 : 6;

  const int longest_strip = t.room / t.tile_rows;
  t.update_depth = std::min(profile.update_depth * 8 / std::max(size_of(scalar), 8), longest_strip);
  t.update_depth = std::max(t.update_depth, 1);
  t.update_rows =
      multiple_below(std::min(profile.update_rows, t.room / t.update_depth), t.tile_rows);
  t.strip_block = std::min(profile.diagonal_block, multiple_below(longest_strip, t.tile_cols));
  t.vector_rows = std::min(1024, t.room / 2);
}

void fit_gpu(tiles& t, const device_profile& profile, element_type scalar) {
  const int accumulators = std::max(profile.accumulator_bytes / size_of(scalar), 1);
  t.group = profile.group_size;
  t.lanes = 1;
  t.tile_cols = short_side(accumulators);
  t.tile_rows = accumulators / t.tile_cols;
  t.run = std::min(16 / size_of(scalar), t.tile_cols);
  t.update_cols = short_side(t.group) * t.tile_cols;
  t.update_rows = t.group / short_side(t.group) * t.tile_rows;

  t.update_depth = 8;
  while (t.update_depth * (t.update_rows + t.update_cols + 2 * t.run) > t.room) t.update_depth /= 2;
  t.vector_rows = std::min(t.group, 32);
  t.substitute_cols = std::min(t.group, is_double(scalar) && is_complex(scalar) ? 16 : 32);
}

int power_below(int limit) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(limit)));
}

void fit_sparse(tiles& t, const device_profile& profile, element_type scalar) {
  // A GPU's work-item holds a short row's keys and values in registers.
  const bool roomy = profile.accumulator_bytes >= 16 * (8 + size_of(scalar));
  t.short_row = roomy ? 16 : 8;
  if (t.cpu) t.short_row = 32;
  t.sort_tile = std::max(std::min(4 * t.group, power_below(profile.local_memory / 16)), 64);
  // A kernel also needs a scalar for each work-item, and a few words for its schedule.
  const int spare_bytes = (profile.local_memory - 64) / t.group - size_of(scalar);
  t.row_share = std::clamp(spare_bytes / size_of(scalar), 1, 4);
  // On a CPU, half of local memory is the window in which rows of complete factors are spread out.
  t.table_share = t.cpu ? std::min(power_below(spare_bytes / 16), 1 << 14)
                        : std::min(power_below(spare_bytes / 8), 8);
  t.widest_team = std::min(profile.widest_team, t.group);
  t.one_launch = profile.one_launch;
}

}  // namespace

int small_systems(const tiles& t, int order) {
  // Two more columns leave room for the pivots and their rows.
  const int fitting = t.room / ((order + 1) * (order + small_columns(t, order) + 2));
  if (t.cpu) return fitting >= t.lanes ? t.lanes : 0;
  const int wanted = std::max(t.group / order, 1);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(fitting, wanted))));
}

tiles tiles_for(const device_profile& profile, element_type scalar) {
  tiles t{};
  t.cpu = profile.shape == kernel_shape::cpu;
  t.room = profile.local_memory / size_of(scalar);
  (t.cpu ? fit_cpu : fit_gpu)(t, profile, scalar);

  t.local_block = std::min(profile.diagonal_block, 64);
  while ((t.local_block + 1) * (t.local_block + t.substitute_cols) > t.room) t.local_block /= 2;
  for (int order = smallest_bucket; order <= profile.small_order; order *= 2)
    if (small_systems(t, order) > 0) t.small_order = order;
  t.copy_tile = 32 * 33 <= t.room ? 32 : 16;
  t.swap_cols = 4;
  fit_sparse(t, profile, scalar);
  return t;
}

void validate(const device_profile& profile) {
  const auto within = [](std::string_view name, int value, int least, int most) {
    require(value >= least && value <= most, "the profile's {} is {}; it must be from {} to {}",
            name, value, least, most);
  };
  const auto power_within = [&](std::string_view name, int value, int least, int most) {
    within(name, value, least, most);
    require(std::has_single_bit(static_cast<unsigned>(value)),
            "the profile's {} is {}; it must be a power of two", name, value);
  };
  within("compute_units", profile.compute_units, 1, 1 << 16);
  within("local_memory", profile.local_memory, least_local_memory, 1 << 30);
  power_within("group_size", profile.group_size, 1, 512);
  power_within("accumulator_bytes", profile.accumulator_bytes, 16, 512);
  power_within("vector_bytes", profile.vector_bytes, 16, 64);
  require(profile.shape == kernel_shape::cpu || profile.local_memory >= 64 * profile.group_size,
          "the profile's local_memory must be at least 64 bytes for each of {} work-items",
          profile.group_size);
  within("vector_registers", profile.vector_registers, 8, 128);
  within("update_rows", profile.update_rows, 1, 4096);
  within("update_depth", profile.update_depth, 1, 4096);
  within("diagonal_block", profile.diagonal_block, 1, 4096);
  within("vector_block", profile.vector_block, 1, 4096);
  within("panel_width", profile.panel_width, 1, 256);
  within("small_order", profile.small_order, 0, 32);
  within("clblast_crossover", profile.clblast_crossover, 0, 1 << 30);
  within("wait_limit", profile.wait_limit, 0, 1 << 30);
  power_within("widest_team", profile.widest_team, 1, 512);
  require(profile.launch_work >= 1024, "the profile's launch_work is {}; it must be at least 1024",
          profile.launch_work);
  within("task_size", profile.task_size, 1, 1 << 30);
}

}  // namespace clsolve::detail
