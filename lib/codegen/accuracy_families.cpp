#include "codegen/accuracy_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

void write_residual(program_writer& out) {
  for (const char* file : {"common/matrix.cl", "accuracy/compensated.cl", "accuracy/residual.cl"})
    out.include(file);
}

void generate_sparse_residual(program_writer& out) {
  write_csr_index(out);
  out.constants({{"HAS_BLOCKS", out.flag("blocks") ? 1 : 0}});
  write_residual(out);
  for (const char* file : {"sparse/csr.cl", "accuracy/entries.cl"}) out.include(file);
  if (out.cpu()) {
    write_lanes(out);
    out.include("accuracy/compensated_lanes.cl");
  }
  if (out.cpu() && out.flag("bundled")) {
    out.constants({{"BUNDLE", residual_bundle_for(out.target())}});
    for (const char* file : {"common/matrix_lanes.cl", "common/matrix_across.cl"})
      out.include(file);
    return out.include("accuracy/residual_bundles.cl");
  }
  for (const char* file : {"accuracy/residual_sparse.cl", "accuracy/parts.cl"}) out.include(file);
}

void generate_dense_residual(program_writer& out) {
  out.constants({{"TALLEST", tallest_residual_task}});
  write_residual(out);
  out.include("accuracy/residual_dense.cl");
}

}  // namespace

void write_refinement_steps(program_writer& out) {
  using namespace column_figure;
  out.constants(
      {{"LOADED", loaded}, {"UNLOADED", unloaded}, {"NEGATIVE", negative}, {"FIGURES", count}});
  write_leading_bits(out);
  for (const char* file : {"common/clear.cl", "accuracy/compensated.cl", "accuracy/iterate.cl",
                           "accuracy/part_maxima.cl"})
    out.include(file);
}

namespace families {
constinit const family sparse_residual{"sparse_residual", generate_sparse_residual, &vector_group};
constinit const family dense_residual{"dense_residual", generate_dense_residual, &vector_group};
}  // namespace families

}  // namespace clsolve::detail
