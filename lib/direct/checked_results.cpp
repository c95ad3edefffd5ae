// The members of `checked_inverse` that give what cannot be refined, and so take factors in the
// matrix's own precision.

#include "accuracy/verdict.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"
#include "operator/matrices.hpp"
#include "runtime/transfer.hpp"
#include "sparse/read_matrix.hpp"

namespace clsolve::detail {
namespace {

/// With a stored zero at the mirror image of each wanted entry.
any_host_matrix widened(const any_host_matrix& a, const list<wanted_entry>& wanted) {
  return std::visit(
      [&]<class T>(const host_matrix<T>& m) -> any_host_matrix {
        std::vector<triplet<T>> entries;
        entries.reserve(m.values().size() + 2 * wanted.size());
        m.for_each([&](extent i, extent j, const T& value) {
          entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
        });
        for (const wanted_entry& one : wanted)
          entries.insert(entries.end(), {{one.row, one.column}, {one.column, one.row}});
        return host_matrix<T>::sparse(m.rows(), m.cols(), entries);
      },
      a);
}

}  // namespace

checked_inverse& checked_inverse::in_full_precision() {
  status().require_ok();
  const front_outline& outline = factors().outline();
  return outline.stored == outline.type ? *this : in_double().in_full_precision();
}

signed_logarithm checked_inverse::determinant() {
  checked_inverse& full = in_full_precision();
  if (full.nullity() > 0) return {0, -HUGE_VAL};
  full.require_a_digit("the determinant");
  return full.factors().determinant();
}

void checked_inverse::solve_with_factor(const matrix_ref& b, const matrix_ref& x, bool adjoint) {
  require(factors().outline().kind == factorization::cholesky,
          "only a Cholesky factorization has one factor to solve with");
  checked_inverse& full = in_full_precision();
  full.require_regular();
  full.require_a_digit("a solve with one factor");
  full.factors().solve(b, x, is_transposed(),
                       adjoint ? solve_part::cholesky_adjoint : solve_part::cholesky);
}

/// The vector is random in the units that the factors were scaled to, so the caller's do not count.
double checked_inverse::error_of_a_solve() {
  if (own_->error_of_a_solve || rows() == 0) return own_->error_of_a_solve.value_or(0);
  executor& exec = *owner();
  const element_type type = values_.type;
  const list<double> scales = factors().column_scales();
  const work_vector z(exec, type, rows());
  fill_with_noise(exec, z, {.centre = 0.25});
  permute(exec, {}, device_copy(exec, type, scales), z.ref(), z.ref());
  const scratch left(exec, type, rows());
  residuals_of(csr_operator(own_->matrix.ref()))->find(exec, {}, z.ref(), left.ref(), {});
  factors().solve(left.ref(), left.ref(), false);
  axpby(exec, 1, z.ref(), 1, left.ref());
  const list<double> errors = download_moduli(exec, left.ref());
  double error = epsilon_of(type);
  for (extent i = 0; i < rows(); ++i)
    error = std::isnan(errors[i]) ? HUGE_VAL : std::max(error, errors[i] / scales[i]);
  return own_->error_of_a_solve.emplace(error);
}

void checked_inverse::require_regular() {
  if (nullity() > 0)
    fail(error_code::numerical_failure,
         "the matrix has no inverse: it has {} rows, but its rank is {}", rows(),
         rows() - nullity());
}

void checked_inverse::require_a_digit(std::string_view result) {
  if (error_of_a_solve() > 0.5)
    fail(error_code::numerical_failure,
         "{} cannot be trusted, since these factors leave no correct digit in a solve", result);
}

direct_summary unless_not_finite(executor& exec, direct_summary summary, const matrix_ref& result) {
  const auto is_finite_column = [](const column_size& size) { return std::isfinite(size.norm); };
  if (result.empty() || !has_solution(summary.outcome) ||
      std::ranges::all_of(measure_columns(exec, result), is_finite_column))
    return summary;
  return {solve_outcome::not_finite, 0, HUGE_VAL, std::nullopt, "the result is NaN or infinite"};
}

direct_summary checked_inverse::judge_unrefined(const matrix_ref& result) {
  const element_type type = values_.type;
  const double error = error_of_a_solve();
  const solve_outcome outcome = verdict_on_error(type, error);
  direct_summary summary{outcome, 0, 0, error};
  if (outcome != solve_outcome::converged)
    summary.reason = "the matrix is ill-conditioned, and " + doubt_in_words("the result", error);
  return unless_not_finite(*owner(), std::move(summary), result);
}

direct_summary checked_inverse::find_inverse(list<wanted_entry> wanted, const matrix_ref& result) {
  checked_inverse& full = in_full_precision();
  full.require_regular();
  if (wanted.empty()) return {};
  if (is_transposed())
    for (wanted_entry& one : wanted) std::swap(one.row, one.column);
  const direct_options options = options_for_more_factors();
  const extent limit = options.memory_limit.value_or(0);
  if (full.factors().find_inverse(wanted, result, limit)) return full.judge_unrefined(result);

  // A matching has moved rows of an unsymmetric pattern, and the fronts lack some of the entries.
  const operator_ref wider = factors_from(
      analyse(*owner(), widened(read_matrix(*owner(), own_->matrix.ref()).first, wanted), options));
  return dynamic_cast<checked_inverse&>(*wider).find_inverse(std::move(wanted), result);
}

direct_summary checked_inverse::inverse_diagonal(const matrix_ref& result) {
  require(result.rows == rows(), "the diagonal has {} entries, not {}", rows(), result.rows);
  list<wanted_entry> wanted;
  wanted.reserve(to_size(rows()));
  for (std::int32_t i = 0; i < rows(); ++i) wanted.push_back({i, i, i});
  return find_inverse(std::move(wanted), result);
}

direct_summary checked_inverse::inverse_entries(const matrix_ref& result) {
  const value_collector& collector = own_->collector;
  require(result.rows == collector.given_entries(), "the matrix was given with {} entries, not {}",
          collector.given_entries(), result.rows);
  const csr_ref a = own_->matrix.ref();
  const index_list offsets = download<std::int32_t>(*owner(), a.offsets);
  const index_list columns = download<std::int32_t>(*owner(), a.columns);
  const index_list places = collector.places_of_given(*owner());
  auto rows_of_entries = index_list::filled(columns.count());
  read_entries{offsets, columns}.for_each(
      [&](std::int32_t row, std::int32_t /*column*/, std::int32_t e) { rows_of_entries[e] = row; });
  list<wanted_entry> wanted = with_room_for<wanted_entry>(places.size());
  for (std::int32_t k = 0; k < places.count(); ++k)
    wanted.push_back({rows_of_entries[places[k]], columns[places[k]], k});
  return find_inverse(std::move(wanted), result);
}

}  // namespace clsolve::detail
