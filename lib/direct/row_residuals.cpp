#include "direct/row_residuals.hpp"

#include "codegen/direct_families.hpp"
#include "lapack/lange.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {

residual_sizes measure_rows(executor& exec, const csr_ref& a, const front_factors::line_map& rows,
                            const matrix_ref& b, const matrix_ref& x, const matrix_ref& r) {
  const program_key key{families::front_values, x.type};
  const scratch largest(exec, real_type(x.type), x.cols);
  const scratch found(exec, element_type::int32, 3 * x.cols);
  find_column_maxima(exec, x, largest);
  clear(exec, key, found.ref());
  launch(exec, key, "measure_residual",
         {.x = groups_for(exec, families::front_values, a.entries + a.rows),
          .y = x.cols,
          .work = work_of(element_work, a.entries + a.rows, x.cols)},
         {a.rows, a.offsets.memory, a.columns.memory, a.values.memory, a.values.conjugated, b, x, r,
          largest.memory(), rows.places, rows.scales, rows.first_scale, found.memory()});

  const index_list words = download<std::int32_t>(exec, found.ref());
  const auto size = [&](extent k) { return from_leading_bits(words[k], x.type); };
  const auto raise = [](double& worst, double one) {
    if (std::isnan(one) || one > worst) worst = one;
  };
  residual_sizes sizes;
  for (extent j = 0; j < x.cols; ++j) {
    raise(sizes.backward_error, size(3 * j));
    raise(sizes.relative_residual, size(3 * j + 1) == 0 ? 0 : size(3 * j + 1) / size(3 * j + 2));
  }
  return sizes;
}

refined_inverse refined_by_rows(const operator_ref& inverse, const csr_ref& a,
                                const front_factors::line_map& rows, residual_sizes& last) {
  constexpr int most_corrections = 30;
  const double epsilon = epsilon_of(a.values.type);
  const auto measure = [&a, &rows, &last](executor& exec, const matrix_ref& b, const matrix_ref& x,
                                          const matrix_ref& r) {
    last = measure_rows(exec, a, rows, b, x, r);
    return last.backward_error;
  };
  // The rounding of a long row's residual grows with its length, but is seldom that large.
  return {inverse,
          measure,
          {.aim = 16 * epsilon,
           .enough = (16 + std::sqrt(static_cast<double>(a.longest_row))) * epsilon,
           .most_corrections = most_corrections}};
}

}  // namespace clsolve::detail
