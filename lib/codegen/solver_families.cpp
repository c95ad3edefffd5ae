#include "codegen/solver_families.hpp"

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

void generate_new_values(program_writer& out) {
  write_csr_index(out);
  write_leading_bits(out);
  out.constants({{"FLAGS", value_word::flags},
                 {"NONZEROS", value_word::nonzeros},
                 {"ROW_SIZES", value_word::row_sizes},
                 {"COLUMN_SIZES", value_word::column_sizes}});
  using namespace value_flag;
  out.constants({{"OTHER_PATTERN", other_pattern},
                 {"NOT_FINITE", not_finite},
                 {"ABOVE_DIAGONAL", above_diagonal},
                 {"BELOW_DIAGONAL", below_diagonal},
                 {"UNMIRRORED", unmirrored},
                 {"ZERO_DIAGONAL", zero_diagonal},
                 {"NOT_POSITIVE", not_positive},
                 {"LOST_ENTRY", lost_entry},
                 {"GROUNDED", grounded},
                 {"NOT_NEGATIVE", not_negative},
                 {"POSITIVE_LINK", positive_link},
                 {"NEGATIVE_LINK", negative_link}});
  out.include("common/clear.cl");
  out.include("sparse/search.cl");
  out.include("solver/new_values.cl");
}

}  // namespace

constinit const family families::new_values{"new_values", generate_new_values, &vector_group};

}  // namespace clsolve::detail
