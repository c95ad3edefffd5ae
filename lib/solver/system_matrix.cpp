#include "solver/system_matrix.hpp"

#include "core/fail.hpp"
#include "solver/ladder.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

template <class T>
bool same_pattern(const host_matrix<T>& a, const host_matrix<T>& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() && a.offsets() == b.offsets() &&
         a.columns() == b.columns();
}

moduli moduli_of_any(const any_host_matrix& a, index_base base) {
  return std::visit([&](const auto& m) { return moduli_of(m, base); }, a);
}

/// Only a matrix with a zero on its diagonal can be structurally singular. A dense one is left to
/// LU.
std::optional<preparation> matching_if_needed(const any_host_matrix& a, const matrix_facts& facts,
                                              index_base base) {
  const bool dense = std::visit([](const auto& m) { return m.is_dense(); }, a);
  if (facts.full_diagonal || (dense && facts.crowded())) return std::nullopt;
  return match_diagonal(moduli_of_any(a, base), base);
}

/// Whether the entries that `matching` puts on the diagonal are all other than zero.
bool still_matches(const preparation& matching, const any_host_matrix& a) {
  std::size_t found = 0;
  const auto count = [&]<class T>(extent i, extent j, const T& value) {
    if (matching.row_order()[to_size(j)] == i && value != T()) ++found;
  };
  std::visit([&](const auto& m) { m.for_each(count); }, a);
  return found == matching.row_order().size();
}

template <class T>
double residual_of(const host_matrix<T>& a, const std::vector<T>& b, const std::vector<T>& x) {
  using wide =
      std::conditional_t<std::is_floating_point_v<T>, long double, std::complex<long double>>;
  const auto two_norm = [](const std::vector<wide>& v) {
    long double length = 0;
    for (const wide& value : v) length = std::hypot(length, std::abs(value));
    return length;
  };
  std::vector<wide> r(b.begin(), b.end());
  const long double b_norm = two_norm(r);
  a.for_each([&](extent i, extent j, const T& value) {
    r[to_size(i)] -= wide(value) * wide(x[to_size(j)]);
  });
  return b_norm == 0 ? 0 : static_cast<double>(two_norm(r) / b_norm);
}

}  // namespace

any_host_matrix prepared(const any_host_matrix& a, const preparation& by) {
  return std::visit([&](const auto& m) { return any_host_matrix(by.matrix(m)); }, a);
}

system_matrix::system_matrix(executor& exec, any_host_matrix a, const solver_options& options)
    : exec_(exec),
      numbering_(options.numbering),
      memory_limit_(options.memory_limit.value_or(static_cast<extent>(exec.device().memory()))),
      host_(std::move(a)),
      facts_(inspect(host_, numbering_)),
      matching_(matching_if_needed(host_, facts_, numbering_)) {
  require(memory_limit_ >= 0, "the memory limit cannot be negative");
  if (bytes_of(host_) > memory_limit_)
    fail(error_code::out_of_memory, "the matrix alone takes {} bytes, but the memory limit is {}",
         bytes_of(host_), memory_limit_);
  check_choices(facts_, options);
  device_.emplace(exec, host_);
}

void system_matrix::refresh(any_host_matrix a, const solver_options& options) {
  const bool same =
      std::visit([&]<class M>(const M& m) { return same_pattern(m, std::get<M>(a)); }, host_);
  require(same, "the new matrix has another size or pattern, so it needs a new solver");
  const matrix_facts facts = inspect(a, numbering_);
  check_choices(facts, options);
  if (!matching_ || !still_matches(*matching_, a)) (void)matching_if_needed(a, facts, numbering_);
  on_device().write(exec_, a);
  stale_ = true;
  host_ = std::move(a);
  facts_ = facts;
}

bool system_matrix::forget_stale_preparations() {
  if (!stale_) return false;
  stale_ = false;
  matching_.reset();
  fill_orders_ = {};
  return true;
}

bool system_matrix::is_dense() const {
  return std::visit([](const auto& m) { return m.is_dense(); }, host_);
}

const preparation& system_matrix::matching() {
  if (!matching_) matching_ = match_diagonal(sizes(false), numbering_);
  return *matching_;
}

bool system_matrix::matching_moves_rows() {
  return !std::ranges::is_sorted(matching().row_order());
}

moduli system_matrix::sizes(bool matched) {
  return matched ? moduli_of_any(prepared(host_, matching()), numbering_)
                 : moduli_of_any(host_, numbering_);
}

const fill_reducing_order& system_matrix::fill_order(bool matched) {
  matched = matched && matching_moves_rows();
  auto& order = fill_orders_.at(matched ? 1 : 0);
  if (!order) order = minimum_degree(sizes(matched));
  return *order;
}

double system_matrix::work_of(const solver_step& step) {
  return fill_order(step.match).work / (step.preconditioner == preconditioner_kind::ic ? 2 : 1);
}

std::optional<preparation> system_matrix::preparation_for(const solver_step& step) {
  if (!step.match && step.ordering == ordering::natural) {
    // Sparse factors need a sparse copy.
    return is_dense() ? std::optional(preparation(facts_.size)) : std::nullopt;
  }
  preparation scaled = step.match ? matching() : equilibrate(sizes(false));
  if (step.ordering == ordering::natural) return scaled;
  if (step.ordering == ordering::minimum_degree) return scaled.then(fill_order(step.match).order);
  return scaled.then(reverse_cuthill_mckee(sizes(step.match)));
}

double system_matrix::exact_residual(const matrix_ref& b, const matrix_ref& x) const {
  return std::visit(
      [&]<class T>(const host_matrix<T>& a) {
        return residual_of(a, exec_.read<T>(b), exec_.read<T>(x));
      },
      host_);
}

std::vector<double> system_matrix::row_scales() {
  auto scales = list<double>::filled(facts_.size);
  for (std::size_t i = 0; i < scales.size(); ++i)
    scales[matching().row_order()[i]] = matching().row_scales()[i];
  return scales;
}

}  // namespace clsolve::detail
