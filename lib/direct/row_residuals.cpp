#include "direct/row_residuals.hpp"

#include "codegen/direct_families.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {

backward_errors row_residuals::measure(executor& exec, const matrix_ref& b, const matrix_ref& x,
                                       const matrix_ref& r) {
  const program_key key{families::front_values, x.type};
  const scratch found(exec, element_type::int32, residual_word::count * x.cols);
  const auto over = [&](extent elements) {
    return grid{.x = groups_for(exec, families::front_values, elements),
                .y = x.cols,
                .work = work_of(element_work, elements, x.cols)};
  };
  clear(exec, key, found.ref());
  launch(exec, key, "measure_unknowns", over(a_.rows),
         {a_.rows, x, columns_.places, columns_.scales, columns_.first_scale, found.memory()});
  launch(exec, key, "measure_residual", over(a_.entries + a_.rows),
         {a_.rows, a_.offsets.memory, a_.columns.memory, a_.values.memory, a_.values.conjugated, b,
          x, r, rows_.places, rows_.scales, rows_.first_scale, found.memory()});

  const index_list words = download<std::int32_t>(exec, found.ref());
  const auto raise = [](double& worst, double one) {
    if (std::isnan(one) || one > worst) worst = one;
  };
  backward_errors errors;
  relative_residual_ = magnification_ = 0;
  for (extent j = 0; j < x.cols; ++j) {
    using namespace residual_word;
    const auto size = [&](int word) { return from_leading_bits(words[count * j + word], x.type); };
    raise(errors.strict, size(strict_error));
    raise(errors.relaxed, size(relaxed_error));
    raise(relative_residual_, size(residual) == 0 ? 0 : size(residual) / size(right_hand_side));
    raise(magnification_,
          size(scaled_unknown) == 0 ? 0 : size(scaled_unknown) / size(right_hand_side));
  }
  return errors;
}

/// The rounding of a long row's residual grows with its length. In a singular matrix, one row is
/// left with the rounding of all the others.
refined_inverse row_residuals::refined(const operator_ref& inverse) {
  constexpr int most_corrections = 30;
  const double epsilon = epsilon_of(a_.values.type);
  const double of_long_row = (16 + std::sqrt(static_cast<double>(a_.longest_row))) * epsilon;
  return {inverse,
          std::bind_front(&row_residuals::measure, this),
          {.aim = 16 * epsilon,
           .enough = std::max(of_long_row, std::pow(epsilon, 0.75)),
           .most_corrections = most_corrections}};
}

}  // namespace clsolve::detail
