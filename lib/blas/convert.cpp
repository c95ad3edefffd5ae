#include "blas/convert.hpp"

#include "codegen/blas_families.hpp"
#include "runtime/launch.hpp"

namespace clsolve::detail {
namespace {

void convert(executor& exec, std::string_view kernel, const matrix_ref& in_double,
             const matrix_ref& in_single, cl_mem scales) {
  launch(
      exec, {families::convert, in_double.type}, kernel,
      grid_by_columns(exec, families::convert, in_double),
      {in_double, in_double.rows, in_double.cols, in_single.memory, in_single.col_stride, scales});
}

}  // namespace

void to_single_precision(executor& exec, const matrix_ref& from, const matrix_ref& to,
                         cl_mem scales) {
  convert(exec, "to_single_precision", from, to, scales);
}

void to_double_precision(executor& exec, const matrix_ref& from, const matrix_ref& to,
                         cl_mem scales) {
  convert(exec, "to_double_precision", to, from, scales);
}

}  // namespace clsolve::detail
