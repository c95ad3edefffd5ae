#include "codegen/batch_families.hpp"

#include "codegen/accuracy_families.hpp"
#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

void write_lists(program_writer& out) {
  using namespace batch_list;
  out.constants({{"STARTS", starts},
                 {"SOURCES", sources},
                 {"OFFSETS", offsets},
                 {"PLACED_COLUMNS", placed_columns},
                 {"FIELD", field},
                 {"ROW_PLACES", row_places},
                 {"COLUMN_PLACES", column_places},
                 {"LEVELS", levels},
                 {"COLUMN_STARTS", column_starts},
                 {"ROWS_OF_ENTRIES", rows_of_entries},
                 {"COLUMNS_OF_ENTRIES", columns_of_entries},
                 {"ROW_STARTS", row_starts},
                 {"IN_ROWS", in_rows},
                 {"OF_PIVOTS", of_pivots},
                 {"OF_ENTRIES", of_entries},
                 {"PAIR_STARTS", pair_starts},
                 {"PAIRS", pairs}});
}

void write_figures(program_writer& out) {
  using namespace member_figure;
  out.constants({{"RESIDUAL", residual},
                 {"BACKWARD_ERROR", backward_error},
                 {"ROW_ERROR", row_error},
                 {"FORWARD_ERROR", forward_error},
                 {"ERROR_OF_PARTS", error_of_parts},
                 {"ITERATIONS", iterations},
                 {"ERROR_OF_FACTORS", error_of_factors},
                 {"NOT_FINITE", not_finite},
                 {"NOT_POSITIVE", not_positive},
                 {"FIGURES", count}});
}

void generate_sparse_batch(program_writer& out) {
  using enum member_method;
  const auto number = [](auto value) { return static_cast<int>(value); };
  const int method = out.choose(
      "method", {{number(factors), ""}, {number(cg), "cg"}, {number(bicgstab), "bicgstab"}});
  out.use_group(group_for_members(out.target(), static_cast<member_method>(method)));
  out.constants({{"METHOD", method},
                 {"FACTORS", number(factors)},
                 {"CG", number(cg)},
                 {"BICGSTAB", number(bicgstab)}});
  out.constants({{"UNMIRRORED", number(factor_mirror::none)},
                 {"HERMITIAN", number(factor_mirror::hermitian)},
                 {"WITHIN_ROUNDING", number(within_rounding)},
                 {"MOST_ROUNDS", 60}});
  out.line("#define LIKE_SIZE ((real){}f)", like_size);
  out.line("#define PROBE_DEPTH ((real){}f)",
           method == number(factors) ? probe_depth_for_factors : probe_depth_for_iteration);
  write_lists(out);
  write_figures(out);
  write_sub_groups(out);
  write_lanes(out, lanes_of_members(out.target(), out.cpu() && out.flag("wide")));
  if (out.cpu()) out.include("common/tickets.cl");
  for (const char* file :
       {"common/matrix.cl", "common/matrix_lanes.cl", "common/matrix_across.cl",
        "accuracy/compensated.cl", "accuracy/compensated_lanes.cl", "batch/plan.cl",
        "batch/each_lane.cl", "batch/transfers.cl", "batch/factors.cl", "batch/units.cl",
        "batch/iterations.cl", "batch/refinement.cl", "batch/solve.cl"})
    out.include(file);
}

}  // namespace

constinit const family families::sparse_batch{"sparse_batch", generate_sparse_batch, &vector_group};

}  // namespace clsolve::detail
