#include "core/fail.hpp"
#include "core/symmetry.hpp"
#include "direct/checked_inverse.hpp"
#include "runtime/programs_ahead.hpp"
#include "runtime/validation.hpp"

// The functions behind direct.hpp.

namespace clsolve::detail {
namespace {

bool is_hermitian_kind(const direct_options& o) {
  return o.kind == factorization::cholesky || o.mirror == mirroring::hermitian;
}

given_part part_for(const direct_options& o) {
  return o.kind == factorization::lu ? given_part::all : given_part::triangle_or_all;
}

void check_order(const std::vector<std::int32_t>& order, extent size) {
  require(std::ssize(order) == size, "the order has {} elements, but the matrix has {} rows",
          order.size(), size);
  auto seen = list<char>::filled(size);
  for (const std::int32_t v : order) {
    require(v >= 0 && v < size, "the order has {}, but the unknowns are 0 to {}", v, size - 1);
    require(std::exchange(seen[v], 1) == 0, "the order has {} twice", v);
  }
}

template <class T>
void check_matrix(const host_matrix<T>& a, const direct_options& o) {
  require_square_and_finite(a, index_base::zero);
  if (!o.order.empty()) check_order(o.order, a.rows());
  if (o.kind == factorization::lu) return;
  const bool hermitian = is_hermitian_kind(o);
  if (const auto place = find_unmirrored(a, diagonal_sizes(a), hermitian))
    fail(error_code::invalid_argument,
         "the matrix must be {0}, or one triangle of such a matrix, but entry ({1}, {2}) does not "
         "mirror ({2}, {1})",
         hermitian && is_complex(element_type_of<T>()) ? "Hermitian" : "symmetric", place->first,
         place->second);
}

analysis_ref checked_analysis(executor& exec, whole_matrix a, const direct_options& o) {
  check_analysis(exec, a, o);
  const element_type type = type_of(a.matrix);
  const programs_ahead ahead(
      exec, programs_of_fronts(type, o.single_precision ? single_type(type) : type));
  return std::make_shared<analysed_matrix>(analysis_of(exec, std::move(a), o));
}

/// The factors behind what may be their conjugate.
checked_inverse& factors_behind(const operator_ref& m) {
  auto* own = dynamic_cast<checked_inverse*>(m.get());
  return own != nullptr ? *own : dynamic_cast<checked_inverse&>(*conjugated(m));
}

void check_columns(const checked_inverse& inverse, const matrix_ref& b, const matrix_ref& x) {
  require(b.rows == inverse.rows(), "the right-hand side has {} rows, but the matrix has {}",
          b.rows, inverse.rows());
  require(b.rows == x.rows && b.cols == x.cols, "B is {} by {}, but X is {} by {}", b.rows, b.cols,
          x.rows, x.cols);
  for (const matrix_ref& operand : {b, x}) require_single(operand, "a sparse solve");
  check_input(*inverse.owner(), b, "the right-hand side");
  check_output(*inverse.owner(), x, "the solution");
}

/// An operand as the factors behind `m` see it.
matrix_ref seen_behind(const operator_ref& m, const matrix_ref& a) {
  return &factors_behind(m) == m.get() ? a : a.conjugate();
}

}  // namespace

whole_matrix whole_for(any_host_matrix a, const direct_options& options) {
  return whole_of(std::move(a), part_for(options), is_hermitian_kind(options));
}

whole_matrix whole_for(executor& exec, const csr_ref& a, const direct_options& options) {
  return whole_of(exec, a, part_for(options), is_hermitian_kind(options));
}

void check_analysis(const executor& exec, const whole_matrix& a, const direct_options& o) {
  check_type(exec, type_of(a.matrix));
  require(o.kind >= factorization::lu && o.kind <= factorization::ldl,
          "there is no such factorization");
  require(o.order.empty() || !o.ordering, "give an ordering or an order of your own, but not both");
  check_pivot_options(o.pivot_tolerance, o.pivot_threshold);
  require(o.memory_limit.value_or(0) >= 0, "the memory limit cannot be negative");
  require(o.kind != factorization::cholesky || o.mirror == mirroring::hermitian ||
              !is_complex(type_of(a.matrix)),
          "a complex symmetric matrix has no Cholesky factorization; use ldl");
  std::visit([&](const auto& m) { check_matrix(m, o); }, a.matrix);
}

void check_pivot_options(std::optional<double> tolerance, std::optional<double> threshold) {
  require(tolerance.value_or(0) >= 0 && tolerance.value_or(0) < 1,
          "the pivot tolerance must be at least 0 and less than 1");
  // The search asks for twice this, and over 1/3 a front may have no pivot that passes.
  require(threshold.value_or(0) >= 0 && threshold.value_or(0) <= 0.15,
          "the pivot threshold must be from 0 to 0.15");
}

pivot_rule pivot_rule_for(const direct_options& options, element_type stored) {
  const double tolerance = options.kind == factorization::cholesky
                               ? 0
                               : options.pivot_tolerance.value_or(epsilon_of(stored));
  return {tolerance, tolerance, options.pivot_threshold.value_or(default_pivot_threshold)};
}

analysed_matrix analysis_of(executor& exec, whole_matrix a, const direct_options& options,
                            const index_list& kept, extent border_bytes) {
  // A refined solve for one column also takes the vectors of its iterate, and of the probe's.
  const extent vectors = 12 * order_of(a.matrix) * size_of(type_of(a.matrix));
  front_plan plan = plan_fronts(
      exec, a.matrix, order_fronts(a.matrix, options, exec.profile(), nullptr, {.kept = kept}),
      options, a.device_bytes() + vectors + border_bytes);
  return {exec.shared_from_this(), options, std::move(a), std::move(plan)};
}

analysis_ref analyse(executor& exec, any_host_matrix a, const direct_options& options) {
  return checked_analysis(exec, whole_for(std::move(a), options), options);
}

analysis_ref analyse(executor& exec, const csr_ref& a, const direct_options& options) {
  return checked_analysis(exec, whole_for(exec, a, options), options);
}

direct_figures figures_of(const analysis_ref& analysis) { return analysis->plan.outline.figures; }

std::vector<std::int32_t> elimination_order(const analysis_ref& analysis) {
  return inverse_of(analysis->plan.lists.column_places);
}

operator_ref factors_from(analysis_ref analysis) {
  const pivot_rule rule = pivot_rule_for(analysis->options, analysis->plan.outline.stored);
  analysed_matrix own = analysis.use_count() == 1 ? std::move(*analysis) : *analysis;
  analysis.reset();
  return checked_inverse::make(std::move(own), rule);
}

direct_report refined_solve(const operator_ref& factors, const matrix_ref& b, const matrix_ref& x) {
  checked_inverse& inverse = factors_behind(factors);
  check_columns(inverse, b, x);
  require_distinct(b, x, "the right-hand side and the solution");
  return direct_report(inverse.solve(seen_behind(factors, b), seen_behind(factors, x)));
}

void solve_with_factor(const operator_ref& factors, const matrix_ref& b, const matrix_ref& x,
                       bool adjoint) {
  checked_inverse& inverse = factors_behind(factors);
  check_columns(inverse, b, x);
  require_distinct(b, x, "the right-hand side and the solution");
  inverse.solve_with_factor(seen_behind(factors, b), seen_behind(factors, x), adjoint);
}

void apply_factor(const operator_ref& factors, direct_factor which, const matrix_ref& b,
                  const matrix_ref& x) {
  constexpr std::array parts{solve_part::lower, solve_part::diagonal, solve_part::upper};
  require(which >= direct_factor::lower && which <= direct_factor::upper,
          "there is no such factor");
  const checked_inverse& inverse = factors_behind(factors);
  check_columns(inverse, b, x);
  require_distinct(b, x, "the right-hand side and the solution");
  inverse.factors().solve(seen_behind(factors, b), seen_behind(factors, x), inverse.is_transposed(),
                          parts.at(static_cast<std::size_t>(which)));
}

direct_report find_inverse(const operator_ref& factors, const matrix_ref& result,
                           bool on_diagonal) {
  checked_inverse& inverse = factors_behind(factors);
  check_output(*inverse.owner(), result, "the entries of the inverse");
  const matrix_ref seen = seen_behind(factors, result);
  return direct_report(on_diagonal ? inverse.inverse_diagonal(seen)
                                   : inverse.inverse_entries(seen));
}

signed_logarithm determinant_of(const operator_ref& factors) {
  checked_inverse& inverse = factors_behind(factors);
  const auto [sign, logarithm] = inverse.determinant();
  return {&inverse == factors.get() ? sign : std::conj(sign), logarithm};
}

inertia_report inertia_of(const operator_ref& factors) { return factors_behind(factors).inertia(); }

extent nullity_of(const operator_ref& factors) { return factors_behind(factors).nullity(); }

void find_null_basis(const operator_ref& factors, const matrix_ref& z) {
  checked_inverse& inverse = factors_behind(factors);
  require(z.rows == inverse.rows() && z.cols == inverse.nullity(),
          "the null vectors make a {} by {} matrix, not {} by {}", inverse.rows(),
          inverse.nullity(), z.rows, z.cols);
  require_single(z, "the null vectors");
  check_output(*inverse.owner(), z, "the null vectors");
  inverse.vouching_factors().null_vectors(seen_behind(factors, z), inverse.is_transposed());
}

}  // namespace clsolve::detail
