#include "codegen/sparse_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

constexpr tunable sort_rows_group = group_size_named("sort_rows.group_size");
/// The keys that a work-item adds to its group's tile.
constexpr tunable sort_rows_tile_share{
    .name = "sort_rows.tile_share", .range = powers_of_two(2, 8), .gpu_default = 4};

constexpr tunable spmv_group = group_size_named("spmv.group_size", tuning_workload::sparse);
constexpr tunable spmv_tile_share{.name = "spmv.tile_share",
                                  .range = {1, 16},
                                  .gpu_default = 4,
                                  .gpu_trials = {2, 4, 8},
                                  .workload = tuning_workload::sparse};

constexpr tunable sptrsv_row_share{.name = "sptrsv.row_share",
                                   .range = {1, 16},
                                   .gpu_default = 4,
                                   .gpu_trials = {1, 2, 4, 8},
                                   .workload = tuning_workload::sparse};
/// The latest unknowns that a group keeps in local memory, in a run of narrow levels.
constexpr tunable sptrsv_window{.name = "sptrsv.window",
                                .range = powers_of_two(1, 1 << 14),
                                .gpu_default = 1024,
                                .gpu_trials = {512, 1024, 2048},
                                .workload = tuning_workload::sparse};

/// The places that a work-item adds to its team's hash table for one side of a row.
constexpr tunable ilu_table_share{.name = "ilu.table_share",
                                  .range = powers_of_two(1, 1 << 14),
                                  .cpu_default = 1 << 14,
                                  .gpu_default = 8};

/// The local memory left for each work-item of a scheduled kernel, once it has a scalar and its
/// group a few words.
int spare_bytes(const kernel_target& target) {
  return (target.profile.local_memory - 64) / target.group(families::sptrsv) -
         size_of(target.scalar);
}

void write_triangle(program_writer& out) {
  write_teams(out);
  out.include("sparse/triangle.cl");
}

void write_csr(program_writer& out) {
  write_csr_index(out);
  out.include("sparse/csr.cl");
}

void generate_check_csr(program_writer& out) {
  write_csr(out);
  out.include("sparse/check_csr.cl");
}

void generate_sort_rows(program_writer& out) {
  const sort_tiles t = sort_tiles_for(out.target());
  write_csr(out);
  out.constants({{"SHORT_ROW", t.short_row}});
  // Few processors have a minimum of integers wider than 32 bits.
  out.line("typedef {} sort_key;", out.cpu() ? "uint8" : "ulong");
  out.include("sparse/sort_keys.cl");
  write_sorting_networks(out, t.short_row);
  if (out.cpu()) return out.include("sparse/sort_rows_cpu.cl");
  out.constants({{"TILE", t.tile}, {"CLASSES", t.classes()}});
  write_teams(out);
  out.include("sparse/sort_rows_gpu.cl");
}

void generate_spmv(program_writer& out) {
  write_csr(out);
  write_increment(out);
  // A CPU's driver builds the program in half the time without the code for very long rows.
  const bool long_rows = !out.cpu() || out.flag("long_rows");
  out.constants({{"HAS_LONG_ROWS", long_rows ? 1 : 0}});
  write_teams(out);
  out.include("sparse/spmv.cl");
  if (long_rows) out.include("sparse/spmv_blocks.cl");
  if (out.cpu()) return out.include("sparse/spmv_cpu.cl");
  out.include("sparse/spmv_gpu.cl");
  out.constants({{"TILE_SHARE", tile_share_for(out.target())}});
  out.include("sparse/spmv_tiles.cl");
}

void generate_spmm(program_writer& out) {
  write_csr(out);
  write_matrix_lanes(out);
  write_operand(out, "X");
  out.constants({{"HELD", spmm_share_for(out.target())}});
  out.include("sparse/spmm.cl");
}

void generate_transpose(program_writer& out) {
  write_csr(out);
  for (const char* file : {"common/clear.cl", "sparse/scan.cl", "sparse/transpose.cl"})
    out.include(file);
}

void generate_analysis(program_writer& out) {
  write_csr(out);
  out.constants({{"LOWER_SIDE", static_cast<int>(triangle_side::lower)},
                 {"UPPER_SIDE", static_cast<int>(triangle_side::upper)},
                 {"NO_SIDE", static_cast<int>(triangle_side::none)}});
  out.constants(
      {{"MOST_LEVELS", levels_in_a_launch}, {"DIGITS", 1 << radix_bits}, {"CHUNK", radix_chunk}});
  for (const char* file : {"common/clear.cl", "sparse/scan.cl", "sparse/radix_sort.cl",
                           "sparse/levels.cl", "sparse/analysis.cl"})
    out.include(file);
}

/// It reads no values, so one program serves all types.
bool analyses_on_device(const kernel_target& target) {
  return !target.cpu() && target.scalar == element_type::float32;
}

void generate_gather(program_writer& out) {
  write_triangle(out);
  out.include("sparse/sources.cl");
  out.include("sparse/gather.cl");
}

void generate_sptrsv(program_writer& out) {
  out.include("common/matrix.cl");
  write_increment(out);
  write_schedule(out);
  const bool compact = out.flag("compact");
  write_stored(out, compact && is_double(out.target().scalar));
  out.constants({{"COMPACT", compact ? 1 : 0},
                 {"NARROW", compact && !out.flag("wide") ? 1 : 0},
                 {"ANCHOR_ROWS", anchor_rows}});
  if (compact) out.include("sparse/compact.cl");
  out.include("sparse/sptrsv.cl");
  if (out.cpu()) return out.include("sparse/sptrsv_cpu.cl");
  // The window must hold a task's rows.
  const kernel_target& target = out.target();
  const int window = std::min(target.tuned(sptrsv_window), power_below(target.local_scalars() / 2));
  out.constants({{"ROW_SHARE", row_share_for(target)},
                 {"WINDOW", std::max(window, target.group(families::sptrsv))}});
  out.include("sparse/sptrsv_gpu.cl");
}

void generate_ilu(program_writer& out) {
  const kernel_target& target = out.target();
  const int fitting = power_below(spare_bytes(target) / 8);
  out.constants({{"SHORT_ROW", ilu_short_row},
                 {"ALL_ROWS_SHORT", out.cpu() && out.flag("short_rows") ? 1 : 0},
                 {"TABLE_SHARE", std::min(target.tuned(ilu_table_share), fitting)}});
  write_schedule(out);
  out.include("sparse/sources.cl");
  out.include("sparse/search.cl");
  out.include("precond/look_up.cl");
  out.include("precond/ilu_shortcuts.cl");
  out.include("precond/ilu_eliminate.cl");
  out.include("precond/ilu_row.cl");
  out.include(out.cpu() ? "precond/ilu_cpu.cl" : "precond/ilu_gpu.cl");
  out.include("precond/ilu.cl");
}

}  // namespace

namespace families {
constinit const family check_csr{"check_csr", generate_check_csr, &vector_group};
constinit const family sort_rows{
    "sort_rows", generate_sort_rows, &sort_rows_group, {&sort_rows_tile_share}};
constinit const family spmv{
    "spmv", generate_spmv, &spmv_group, {&spmv_block_share, &spmv_tile_share}};
constinit const family spmm{"spmm", generate_spmm, &spmv_group};
constinit const family transpose{"transpose", generate_transpose, &vector_group};
constinit const family analysis{
    "analysis", generate_analysis, &vector_group, {&analysis_least_rows}, analyses_on_device};
constinit const family gather{"gather", generate_gather, &sptrsv_group};
constinit const family sptrsv{
    "sptrsv", generate_sptrsv, &sptrsv_group, {&sptrsv_row_share, &sptrsv_window}};
constinit const family ilu{"ilu", generate_ilu, &sptrsv_group, {&ilu_table_share}};
}  // namespace families

void write_layout(program_writer& out) {
  out.constants({{"ANCHOR_ROWS", anchor_rows}, {"SLICE", slice_rows}});
  out.include("sparse/layout.cl");
}

void write_schedule(program_writer& out) {
  write_triangle(out);
  out.include("sparse/schedule.cl");
  out.constants({{"BY_POSITION", static_cast<int>(dealing::by_position)},
                 {"BY_TICKET", static_cast<int>(dealing::by_ticket)},
                 {"LEFTOVERS", static_cast<int>(dealing::leftovers)}});
  if (!out.target().profile.one_launch) return out.include("sparse/schedule_levels.cl");
  out.constants({{"NEXT_TICKET", progress_word::next_ticket},
                 {"EXPIRED", progress_word::expired},
                 {"RUNS", progress_word::runs},
                 {"FIRST_DONE", progress_word::first_done}});
  out.need_device_fence();
  out.include("sparse/schedule_one_launch.cl");
}

sort_tiles sort_tiles_for(const kernel_target& target) {
  if (target.cpu()) return {32, 32};
  // A work-item holds a short row's keys and values in registers.
  const bool many_registers = target.profile.accumulator_bytes >= 16 * (8 + size_of(target.scalar));
  const int wanted = target.tuned(sort_rows_tile_share) * target.group(families::sort_rows);
  return {many_registers ? 16 : 8,
          std::max(std::min(wanted, power_below(target.profile.local_memory / 16)), 64)};
}

int tile_share_for(const kernel_target& target) {
  // Local memory also has room for a short last row, and for the sums.
  return std::min(target.tuned(spmv_tile_share),
                  target.local_scalars() / target.group(families::spmv) - 2);
}

int row_share_for(const kernel_target& target) {
  // A work-item holds each entry and its unknown.
  return std::clamp(target.accumulators() / 2, 1, target.tuned(sptrsv_row_share));
}

}  // namespace clsolve::detail
