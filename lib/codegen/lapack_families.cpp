#include "codegen/lapack_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

constexpr tunable getrf_group = group_size_named("getrf.group_size", tuning_workload::dense);

constexpr tunable potrf_group = group_size_named("potrf.group_size");
/// A bound on `diagonal_block`.
constexpr tunable potrf_block{
    .name = "potrf.block", .range = {1, 256}, .cpu_default = 64, .gpu_default = 64};

constexpr tunable small_batch_group = group_size_named("small_batch.group_size");
constexpr tunable small_batch_columns{.name = "small_batch.columns",
                                      .range = powers_of_two(1, 32),
                                      .cpu_default = 16,
                                      .gpu_default = 8};

constexpr tunable lange_group = group_size_named("lange.group_size");
constexpr tunable lange_columns{.name = "lange.columns",
                                .range = powers_of_two(1, 4096),
                                .cpu_default = 1024,
                                .gpu_default = 32};

void generate_check_diagonal(program_writer& out) {
  out.include("common/matrix.cl");
  out.include("lapack/pivot_record.cl");
  out.include("lapack/check_diagonal.cl");
}

void generate_getrf(program_writer& out) {
  write_matrix_lanes(out);
  out.include("blas/pivot_search.cl");
  out.include("lapack/getrf.cl");
}

void generate_potrf(program_writer& out) {
  out.include("common/matrix.cl");
  write_operand(out, "A");
  out.constants({{"BLOCK", potrf_block_for(out.target())}});
  out.include("lapack/pivot_record.cl");
  out.include("lapack/potrf.cl");
}

void generate_small_batch(program_writer& out) {
  std::vector<program_writer::option> buckets;
  for (int order = smallest_bucket; order <= largest_bucket_for(out.target()); order *= 2)
    buckets.push_back({order, fmt::format("up_to_{}", order)});
  const int bucket = out.choose("bucket", buckets);
  const small_batch_tiles t = small_batch_tiles_for(out.target(), bucket);
  const bool exact = t.has_exact_program && out.flag("exact");

  using namespace small_steps;
  out.constants({{"ORDER", bucket}, {"SYSTEMS", t.systems}, {"COLUMNS", t.columns}});
  out.constants({{"SWAP_FIRST", swap_first},
                 {"SOLVE_LOWER", solve_lower},
                 {"SOLVE_UPPER", solve_upper},
                 {"UNSWAP_LAST", unswap_last},
                 {"UNIT_LOWER", unit_lower},
                 {"UNIT_UPPER", unit_upper}});
  out.include("lapack/pivot_record.cl");
  out.include("lapack/small_batch.cl");
  if (!out.cpu()) {
    out.include("common/matrix.cl");
    return out.include("lapack/small_batch_gpu.cl");
  }
  write_matrix_lanes(out);
  out.line("// A program for exactly its bucket's order has every loop unrolled.");
  out.line("INLINE int order_of(long given) {{ return {}; }}", exact ? "ORDER" : "(int)given");
  out.line("#define UNROLL_IF_EXACT _Pragma(\"{}\")", exact ? "unroll" : "unroll 1");
  out.include("lapack/interleave.cl");
  out.include("lapack/small_batch_cpu.cl");
}

void generate_lange(program_writer& out) {
  out.include("common/matrix.cl");
  write_operand(out, "A");
  out.constants({{"BLOCK_COLS", lange_columns_for(out.target())}});
  out.include("lapack/lange.cl");
}

void generate_lacn2(program_writer& out) { out.include("lapack/lacn2.cl"); }

bool has_a_bucket(const kernel_target& target) { return largest_bucket_for(target) > 0; }

}  // namespace

namespace families {
constinit const family check_diagonal{"check_diagonal", generate_check_diagonal, &vector_group};
constinit const family getrf{"getrf", generate_getrf, &getrf_group};
constinit const family potrf{"potrf", generate_potrf, &potrf_group, {&potrf_block}};
constinit const family small_batch{
    "small_batch", generate_small_batch, &small_batch_group, {&small_batch_columns}, has_a_bucket};
constinit const family lange{"lange", generate_lange, &lange_group, {&lange_columns}};
constinit const family lacn2{"lacn2", generate_lacn2, &vector_group};
}  // namespace families

int potrf_block_for(const kernel_target& target) {
  return local_triangle_for(target, target.tuned(potrf_block));
}

int lange_columns_for(const kernel_target& target) {
  return std::min(target.tuned(lange_columns),
                  target.cpu() ? target.local_scalars() / 2 : target.group(families::lange));
}

small_batch_tiles small_batch_tiles_for(const kernel_target& target, int bucket) {
  const int wanted = target.tuned(small_batch_columns);
  const int columns = target.cpu() ? wanted : std::min(bucket, wanted);
  // Two more columns leave space for the pivots and their rows.
  const int fitting = target.local_scalars() / ((bucket + 1) * (bucket + columns + 2));
  // Beyond 8, drivers take too long to build an unrolled program.
  if (target.cpu()) return {columns, fitting >= target.lanes() ? target.lanes() : 0, bucket <= 8};
  const int side_by_side = std::max(target.group(families::small_batch) / bucket, 1);
  return {columns, power_below(std::min(fitting, side_by_side)), false};
}

int largest_bucket_for(const kernel_target& target) {
  int largest = 0;
  for (int bucket = smallest_bucket; bucket <= target.profile.small_order; bucket *= 2)
    if (small_batch_tiles_for(target, bucket).systems > 0) largest = bucket;
  return largest;
}

}  // namespace clsolve::detail
