#include "codegen/block_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"
#include "codegen/sparse_families.hpp"
#include "codegen/tuning.hpp"

namespace clsolve::detail {
namespace {

void write_block_size(program_writer& out) {
  std::vector<program_writer::option> sizes;
  for (int size = 2; size <= largest_block; ++size) sizes.push_back({size, std::to_string(size)});
  out.constants({{"BLOCK", out.choose("block", sizes)}});
}

void generate_bsrmv(program_writer& out) {
  write_block_size(out);
  write_teams(out);
  out.include("sparse/plain.cl");
  out.include(out.cpu() ? "sparse/bsrmv_cpu.cl" : "sparse/bsrmv_gpu.cl");
}

void generate_block_factors(program_writer& out) {
  write_block_size(out);
  write_schedule(out);
  for (const char* file : {"sparse/sources.cl", "sparse/search.cl", "precond/block_inverse.cl",
                           "precond/block_ilu.cl", "precond/block_solve.cl"})
    out.include(file);
}

}  // namespace

namespace families {
constinit const family bsrmv{"bsrmv", generate_bsrmv, &vector_group};
constinit const family block_factors{"block_factors", generate_block_factors, &sptrsv_group};
}  // namespace families

}  // namespace clsolve::detail
