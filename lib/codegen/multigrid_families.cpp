#include "codegen/multigrid_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"
#include "codegen/sparse_families.hpp"
#include "codegen/tuning.hpp"

namespace clsolve::detail {
namespace {

void write_plain(program_writer& out) {
  write_teams(out);
  out.include("sparse/plain.cl");
}

void write_nodes(program_writer& out) {
  write_plain(out);
  out.include("multigrid/node_map.cl");
}

void write_bundles(program_writer& out) {
  write_layout(out);
  out.constants({{"BUNDLE_ROWS", bundle_rows}});
  out.include("sparse/bundles.cl");
}

void write_grades(program_writer& out) {
  out.constants({{"TOP_GRADE", top_grade}, {"STRONG", strong_grade}});
}

bool reads_no_values(const kernel_target& target) { return target.scalar == element_type::float32; }

void generate_patterns(program_writer& out) {
  write_plain(out);
  write_bundles(out);
  for (const char* file :
       {"common/clear.cl", "sparse/scan.cl", "sparse/patterns.cl", "sparse/pack_pattern.cl",
        "sparse/share_columns.cl", "sparse/product_pattern.cl"})
    out.include(file);
  if (!out.cpu()) return;
  out.include("common/tickets.cl");
  out.include("sparse/product_pattern_cpu.cl");
}

void generate_aggregates(program_writer& out) {
  write_nodes(out);
  write_grades(out);
  out.include("multigrid/aggregates.cl");
  out.include(out.cpu() ? "multigrid/roots_cpu.cl" : "multigrid/roots_gpu.cl");
}

void generate_nodes(program_writer& out) {
  write_nodes(out);
  for (const char* file : {"multigrid/nodes.cl", "multigrid/vertices.cl"}) out.include(file);
}

void generate_transfers(program_writer& out) {
  write_nodes(out);
  for (const char* file : {"multigrid/modes.cl", "multigrid/interpolation.cl"}) out.include(file);
}

void generate_spgemm(program_writer& out) {
  write_plain(out);
  out.constants({{"LONGEST_RUN", longest_run}});
  out.include("sparse/spgemm.cl");
  if (!out.cpu()) return;
  out.include("common/tickets.cl");
  out.include("sparse/spgemm_cpu.cl");
}

void generate_packed(program_writer& out) {
  write_plain(out);
  write_stored(out, is_double(out.target().scalar) && out.flag("single"));
  write_bundles(out);
  // A matrix is in bundles or not, and each product takes a CPU's driver long to compile.
  out.line("#define HAS_BUNDLES {}", !out.cpu() || out.flag("bundled") ? 1 : 0);
  out.include("sparse/packed.cl");
  out.include(out.cpu() ? "sparse/packed_cpu.cl" : "sparse/packed_gpu.cl");
}

void generate_multigrid(program_writer& out) {
  write_nodes(out);
  write_grades(out);
  for (const char* file : {"multigrid/pivots.cl", "multigrid/strength.cl", "multigrid/asymmetry.cl",
                           "multigrid/prolongator.cl", "multigrid/coarsest.cl",
                           "multigrid/cycle_ends.cl", "multigrid/schur.cl"})
    out.include(file);
}

}  // namespace

namespace families {
constinit const family patterns{"patterns", generate_patterns, &vector_group, {}, reads_no_values};
constinit const family aggregates{
    "aggregates", generate_aggregates, &vector_group, {}, reads_no_values};
constinit const family nodes{"nodes", generate_nodes, &vector_group, {}, reads_no_values};
constinit const family transfers{"transfers", generate_transfers, &vector_group};
constinit const family spgemm{"spgemm", generate_spgemm, &vector_group};
constinit const family packed{"packed", generate_packed, &vector_group};
constinit const family multigrid{"multigrid", generate_multigrid, &vector_group};
}  // namespace families

}  // namespace clsolve::detail
