#include "codegen/member_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

void generate_member_steps(program_writer& out) {
  for (const char* file : {"common/matrix.cl", "common/members.cl", "blas/swap_list.cl",
                           "blas/banded.cl", "blas/member_steps.cl"})
    out.include(file);
}

void generate_member_gemm(program_writer& out) {
  write_member_loops(out);
  write_operand(out, "A");
  write_column_operand(out, "C");
  out.include("blas/member_gemm_cpu.cl");
}

void generate_member_trsm(program_writer& out) {
  write_member_loops(out);
  if (!out.cpu()) return out.include("blas/member_trsm_gpu.cl");
  write_operand(out, "B");
  out.include("blas/member_trsm_cpu.cl");
}

void generate_member_factor(program_writer& out) {
  write_member_loops(out);
  write_pivot_search(out);
  for (const char* file :
       {"blas/swap_list.cl", "lapack/pivot_record.cl", "lapack/member_factor_gpu.cl"})
    out.include(file);
}

}  // namespace

namespace families {
constinit const family member_steps{
    "member_steps", generate_member_steps, &member_group, {&member_order}};
constinit const family member_gemm{
    "member_gemm", generate_member_gemm, &member_group, {}, only_cpu_shape};
constinit const family member_trsm{"member_trsm", generate_member_trsm, &member_group};
constinit const family member_factor{
    "member_factor", generate_member_factor, &member_group, {}, only_gpu_shape};
}  // namespace families

staged_tiles staged_tiles_for(const kernel_target& target) {
  const bool many = target.profile.vector_registers >= 32;
  const bool complex = is_complex(target.scalar);
  const int lanes = target.lanes();
  // A vector of complex numbers takes two registers. Of 16 registers, LLVM spills a tile of 12.
  const int vectors = complex ? 1 + (many ? 1 : 0) : 2 + (many && lanes >= 4 ? 1 : 0);
  const int rows = vectors * lanes;
  const int cols = std::min(many && !complex && lanes >= 8 ? 8 : 4, rows & -rows);
  const int depth = target.profile.update_depth * 8 / std::max(size_of(target.scalar), 8);
  return {lanes,
          rows,
          cols,
          multiple_below(target.profile.update_rows, rows),
          std::max(depth, 1),
          multiple_below(target.profile.update_depth, rows)};
}

void write_member_loops(program_writer& out) {
  if (!out.cpu()) {
    for (const char* file : {"common/matrix.cl", "common/members.cl", "blas/group_update.cl"})
      out.include(file);
    return;
  }
  const staged_tiles t = staged_tiles_for(out.target());
  write_matrix_lanes(out);
  out.constants({{"TILE_ROWS", t.tile_rows},
                 {"TILE_COLS", t.tile_cols},
                 {"VECTORS", t.tile_rows / t.lanes},
                 {"BLOCK_ROWS", t.block_rows},
                 {"DEPTH", t.depth},
                 {"TASK_COLS", t.task_cols}});
  out.line("#define STAGED global");
  for (const char* file : {"common/members.cl", "common/tickets.cl", "blas/strips.cl",
                           "blas/tile.cl", "blas/staged.cl"})
    out.include(file);
}

}  // namespace clsolve::detail
