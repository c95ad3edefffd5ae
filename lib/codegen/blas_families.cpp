#include "codegen/blas_families.hpp"

#include "codegen/accuracy_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

constexpr tunable copy_group = group_size_named("copy.group_size");
constexpr tunable copy_tile{
    .name = "copy.tile", .range = powers_of_two(4, 64), .cpu_default = 32, .gpu_default = 32};

constexpr tunable laswp_group = group_size_named("laswp.group_size", tuning_workload::dense);

constexpr tunable gemv_group = group_size_named("gemv.group_size");
constexpr tunable gemv_rows{
    .name = "gemv.rows", .range = powers_of_two(16, 4096), .cpu_default = 1024, .gpu_default = 32};

constexpr tunable gemm_group = group_size_named("gemm.group_size", tuning_workload::dense);
/// The columns of A that pass through local memory at a time. The CPU shape has `update_depth`.
constexpr tunable gemm_depth{.name = "gemm.depth",
                             .range = powers_of_two(1, 32),
                             .gpu_default = 8,
                             .gpu_trials = {4, 8, 16, 32}};

/// The large tile may have more than the profile's `accumulator_bytes`.
constexpr tunable gemm_accumulator_bytes{.name = "gemm.accumulator_bytes",
                                         .range = powers_of_two(16, 512),
                                         .gpu_default = 16,
                                         .gpu_trials = {256, 512}};

constexpr tunable trsm_group = group_size_named("trsm.group_size", tuning_workload::dense);
constexpr tunable trsm_columns{.name = "trsm.columns",
                               .range = powers_of_two(2, 64),
                               .gpu_default = 8,
                               .gpu_trials = {4, 8, 16}};
/// The unknowns that a substitution finds between barriers.
constexpr tunable trsm_step{
    .name = "trsm.step", .range = powers_of_two(1, 16), .gpu_default = 8, .gpu_trials = {4, 8}};
/// A bound on `diagonal_block` and `vector_block`.
constexpr tunable trsm_block{.name = "trsm.block", .range = {1, 256}, .gpu_default = 256};

/// The most accumulators that a work-item has in the small tile of gemm.
constexpr int small_accumulators = 16;

/// The smaller factor of the squarest split of a power of two.
int short_side(int area) { return 1 << (std::countr_zero(static_cast<unsigned>(area)) / 2); }

gemm_tiles cpu_gemm_tiles(const kernel_target& target) {
  // Of 32 registers, 24 accumulate; the rest hold a column of A and an entry of B. Of 16, only 8
  // do, since LLVM spills a tile of 12. A vector of complex numbers takes two registers.
  const bool many = target.profile.vector_registers >= 32;
  const bool complex = is_complex(target.scalar);
  gemm_tiles t;
  t.tile_rows = ((many ? 3 : 2) - (complex ? 1 : 0)) * target.lanes();
  const int widest = complex ? 6 : 8;
  t.tile_cols = many ? widest : 4;
  const int wanted_depth = target.profile.update_depth * 8 / std::max(size_of(target.scalar), 8);
  t.depth = std::max(std::min(wanted_depth, target.local_scalars() / t.tile_rows), 1);
  t.block_rows = multiple_below(
      std::min(target.profile.update_rows, target.local_scalars() / t.depth), t.tile_rows);
  return t;
}

/// With 32 bytes, the four columns that a matrix unit reads together are in different banks.
int slab_padding(const kernel_target& target, const gemm_tiles& t) {
  return is_double(target.scalar) ? 32 / size_of(target.scalar) : t.run;
}

gemm_tiles gpu_gemm_tiles(const kernel_target& target, bool small) {
  int accumulators = target.accumulators();
  gemm_tiles t;
  t.group = target.group(families::gemm);
  if (small) {
    accumulators = std::clamp(accumulators / 2, 1, small_accumulators);
    t.group = std::min(t.group, least_group);
  } else {
    accumulators =
        std::max(accumulators, target.tuned(gemm_accumulator_bytes) / size_of(target.scalar));
  }
  t.tile_cols = short_side(accumulators);
  t.tile_rows = accumulators / t.tile_cols;
  t.run = std::min(16 / size_of(target.scalar), t.tile_cols);
  t.block_cols = short_side(t.group) * t.tile_cols;
  t.block_rows = t.group / short_side(t.group) * t.tile_rows;
  t.depth = target.tuned(gemm_depth);
  while (t.depth * (t.block_rows + t.block_cols + 2 * slab_padding(target, t)) >
         target.local_scalars())
    t.depth /= 2;
  t.run = std::min(t.run, t.depth);
  return t;
}

/// Writes the vector type that holds `run` scalars, and `unpack_run`.
void write_runs(program_writer& out, int run) {
  const element_type scalar = out.target().scalar;
  const int reals = run * (is_complex(scalar) ? 2 : 1);
  out.line("typedef {}{} run_vector;", type_name(real_type(scalar)),
           reals == 1 ? "" : std::to_string(reals));
  out.line("INLINE void unpack_run(run_vector v, scalar* run) {{");
  for (int k = 0; k < run; ++k) {
    if (run == 1) {
      out.line("  run[0] = v;");
    } else if (is_complex(scalar)) {
      out.line("  run[{}] = (scalar)(v.s{}, v.s{});", k, 2 * k, 2 * k + 1);
    } else {
      out.line("  run[{0}] = v.s{0};", k);
    }
  }
  out.line("}}");
}

/// The CPU shape's register tile, and the loops of strips.cl round it.
void write_strips(program_writer& out, const gemm_tiles& t) {
  const int vectors = t.tile_rows / out.target().lanes();
  out.constants({{"TILE_ROWS", t.tile_rows}, {"TILE_COLS", t.tile_cols}, {"VECTORS", vectors}});
  out.line("// tile -= a b, for a column of a strip and a row of a panel.");
  out.line("INLINE void rank_one_update(lanes tile[TILE_COLS][VECTORS], local const lanes* a,");
  out.line("                            global const scalar* b) {{");
  for (int j = 0; j < t.tile_cols; ++j) {
    out.line("  const lanes b{0} = spread(b[{0}]);", j);
    for (int v = 0; v < vectors; ++v)
      out.line("  tile[{0}][{1}] = lanes_minus_product(tile[{0}][{1}], a[{1}], b{0});", j, v);
  }
  out.line("}}");
  out.line("#define STAGED local");
  out.include("blas/strips.cl");
  out.include("blas/packed_panels.cl");
}

void generate_vector(program_writer& out) {
  write_teams(out);
  write_matrix_lanes(out);
  out.include("blas/vector.cl");
  out.include("blas/reductions.cl");
  write_refinement_steps(out);
}

void generate_permute(program_writer& out) {
  out.include("common/matrix.cl");
  out.include("blas/permute.cl");
}

void generate_copy(program_writer& out) {
  out.include("common/matrix.cl");
  const bool transposes = write_operand(out, "SOURCE") == operand_layout::row;
  write_column_operand(out, "TARGET");
  out.include("blas/banded.cl");
  if (!transposes) return out.include("blas/copy.cl");
  out.constants({{"TILE", copy_tile_for(out.target())}});
  out.include("blas/copy_transposed.cl");
}

void generate_geadd(program_writer& out) {
  out.include("common/matrix.cl");
  out.include("blas/geadd.cl");
}

void generate_convert(program_writer& out) {
  write_stored(out, true);
  out.include("common/matrix.cl");
  out.include("blas/convert.cl");
}

void generate_iamax(program_writer& out) {
  write_matrix_lanes(out);
  write_column_operand(out, "X");
  write_pivot_search(out);
  out.include("blas/column_search.cl");
  out.include("blas/iamax.cl");
}

void generate_laswp(program_writer& out) {
  if (out.cpu()) {
    write_matrix_lanes(out);
    write_operand(out, "A");
  } else {
    out.include("common/matrix.cl");
  }
  write_swaps(out);
  out.include("blas/laswp.cl");
  out.include(out.cpu() ? "blas/laswp_cpu.cl" : "blas/laswp_gpu.cl");
}

void generate_gemv(program_writer& out) {
  if (out.cpu()) {
    write_gemv_loops(out);
    return out.include("blas/gemv_cpu.cl");
  }
  out.include("common/matrix.cl");
  write_operand(out, "A");
  out.constants({{"BLOCK_ROWS", gemv_rows_for(out.target())}});
  out.include("blas/gemv_gpu.cl");
}

void generate_gemm(program_writer& out) {
  if (out.cpu()) {
    const gemm_tiles t = gemm_tiles_for(out.target());
    write_matrix_lanes(out);
    write_operand(out, "A");
    write_column_operand(out, "C");
    out.constants({{"BLOCK_ROWS", t.block_rows}, {"DEPTH", t.depth}});
    write_strips(out, t);
    out.include("blas/tile.cl");
    return out.include("blas/gemm_cpu.cl");
  }
  out.include("common/matrix.cl");
  out.include("common/members.cl");
  write_operand(out, "A");
  write_operand(out, "B");
  const bool small = out.flag("small");
  const gemm_tiles t = gemm_tiles_for(out.target(), small);
  out.use_group(t.group);
  write_runs(out, t.run);
  write_slabs(out, t);
  out.constants({{"IS_SMALL", small ? 1 : 0}, {"IS_VARIED", small && out.flag("varied") ? 1 : 0}});
  out.include("blas/gemm_gpu.cl");
}

void generate_gemm_pack(program_writer& out) {
  out.include("common/matrix.cl");
  write_operand(out, "B");
  out.constants({{"TILE_COLS", gemm_tiles_for(out.target()).tile_cols}});
  out.include("blas/gemm_pack.cl");
}

void generate_trsm(program_writer& out) {
  if (out.cpu()) {
    write_matrix_lanes(out);
    write_operand(out, "B");
    out.constants({{"BLOCK", trsm_block_for(out.target())}});
    write_strips(out, gemm_tiles_for(out.target()));
    return out.include("blas/trsm_cpu.cl");
  }
  out.include("common/matrix.cl");
  const bool for_vectors = out.flag("vectors");
  const bool is_short =
      trsm_tiles_for(out.target(), for_vectors, false).team > least_group && out.flag("short");
  const substitution_tiles t = trsm_tiles_for(out.target(), for_vectors, is_short);
  out.use_group(t.team);
  write_substitution(out, t);
  out.include("blas/trsm_gpu.cl");
}

void generate_trsv(program_writer& out) {
  write_gemv_loops(out);
  out.include("blas/trsv_cpu.cl");
}

bool only_double(const kernel_target& target) { return is_double(target.scalar); }

}  // namespace

namespace families {
constinit const family vector{"vector", generate_vector, &vector_group};
constinit const family permute{"permute", generate_permute, &vector_group};
constinit const family copy{"copy", generate_copy, &copy_group, {&copy_tile}};
constinit const family geadd{"geadd", generate_geadd, &vector_group};
constinit const family convert{"convert", generate_convert, &vector_group, {}, only_double};
constinit const family iamax{"iamax", generate_iamax, &vector_group};
constinit const family laswp{"laswp", generate_laswp, &laswp_group, {&laswp_columns}};
constinit const family gemv{"gemv", generate_gemv, &gemv_group, {&gemv_rows}};
constinit const family gemm{
    "gemm",
    generate_gemm,
    &gemm_group,
    {&gemm_depth, &gemm_accumulator_bytes, &gemm_least_groups, &gemm_packed_columns}};
constinit const family gemm_pack{"gemm_pack", generate_gemm_pack, &gemm_group, {}, only_cpu_shape};
constinit const family trsm{
    "trsm", generate_trsm, &trsm_group, {&trsm_columns, &trsm_step, &trsm_block}};
constinit const family trsv{"trsv", generate_trsv, &trsm_group, {}, only_cpu_shape};
}  // namespace families

void write_matrix_lanes(program_writer& out) {
  out.include("common/matrix.cl");
  write_lanes(out);
  out.include("common/matrix_lanes.cl");
}

void write_gemv_loops(program_writer& out) {
  write_matrix_lanes(out);
  const bool by_rows = write_operand(out, "A") == operand_layout::row;
  out.constants({{"BLOCK_ROWS", gemv_rows_for(out.target())}});
  out.include(by_rows ? "blas/gemv_by_rows.cl" : "blas/gemv_by_columns.cl");
}

void write_swaps(program_writer& out) {
  out.constants({{"COLUMNS", out.target().tuned(laswp_columns)}});
  out.include("blas/swap_list.cl");
  if (out.cpu()) out.include("blas/swap_columns.cl");
}

void write_pivot_search(program_writer& out) {
  write_sub_groups(out);
  out.include("blas/pivot_size.cl");
  out.include("blas/pivot_search.cl");
}

void write_slabs(program_writer& out, const gemm_tiles& t) {
  const bool is_whole_warps =
      t.block_rows % (8 * t.tile_rows) == 0 && t.block_cols % (4 * t.tile_cols) == 0;
  const bool is_whole_steps = t.tile_rows % 2 == 0 && t.tile_cols % 2 == 0 && t.depth % 4 == 0;
  const bool suits_units = is_double(out.target().scalar) && is_whole_warps && is_whole_steps;
  out.line("#define SUITS_MATRIX_UNITS {:d}", suits_units);
  out.constants({{"TILE_ROWS", t.tile_rows},
                 {"TILE_COLS", t.tile_cols},
                 {"BLOCK_ROWS", t.block_rows},
                 {"BLOCK_COLS", t.block_cols},
                 {"DEPTH", t.depth},
                 {"RUN", t.run},
                 {"PADDING", slab_padding(out.target(), t)}});
  out.include("blas/slabs.cl");
  if (suits_units) out.include("blas/matrix_units.cl");
}

void write_substitution(program_writer& out, const substitution_tiles& t) {
  out.constants({{"TEAM", t.team}, {"STEP", t.step}, {"COLUMNS", t.columns}});
  out.include("blas/substitute.cl");
}

gemm_tiles gemm_tiles_for(const kernel_target& target, bool small) {
  return target.cpu() ? cpu_gemm_tiles(target) : gpu_gemm_tiles(target, small);
}

int copy_tile_for(const kernel_target& target) {
  int tile = target.tuned(copy_tile);
  while (tile * (tile + 1) > target.local_scalars()) tile /= 2;
  return tile;
}

int gemv_rows_for(const kernel_target& target) {
  const int wanted = target.tuned(gemv_rows);
  if (!target.cpu()) return std::min(wanted, target.group(families::gemv));
  return multiple_below(std::min(wanted, target.local_scalars() / 2), target.lanes());
}

substitution_tiles substitution_tiles_for(const kernel_target& target, int team, int columns) {
  // A work-item holds its row of X, and three steps' worth of L and of the small triangle's X.
  const int quarter = std::max(target.accumulators() / 4, 1);
  substitution_tiles t{team, std::min({target.tuned(trsm_step), quarter, team}),
                       std::min({columns, 2 * quarter, team})};
  while (t.local_scalars() > target.local_scalars()) t.step /= 2;
  return t;
}

substitution_tiles trsm_tiles_for(const kernel_target& target, bool for_vectors, bool is_short) {
  const auto team = static_cast<int>(std::bit_ceil(to_size(trsm_block_for(target, for_vectors))));
  return substitution_tiles_for(target, is_short ? std::min(team, least_group) : team,
                                for_vectors ? 1 : target.tuned(trsm_columns));
}

int trsm_block_for(const kernel_target& target, bool for_vectors) {
  const int wanted = for_vectors ? target.profile.vector_block : target.profile.diagonal_block;
  if (!target.cpu())
    return std::min({wanted, target.tuned(trsm_block), target.group(families::trsm)});
  if (for_vectors) return std::min(wanted, gemv_rows_for(target));
  const gemm_tiles t = gemm_tiles_for(target);
  return std::min(wanted, multiple_below(target.local_scalars() / t.tile_rows, t.tile_cols));
}

}  // namespace clsolve::detail
