#include "solver/system_matrix.hpp"

#include "blas/copy.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "core/host_memory.hpp"
#include "multigrid/modes.hpp"
#include "solver/candidates.hpp"
#include "solver/new_values.hpp"

#include <algorithm>
#include <cmath>
#include <future>

namespace clsolve::detail {
namespace {

moduli moduli_of_any(const any_host_matrix& a, index_base base) {
  return std::visit([&](const auto& m) { return moduli_of(m, base); }, a);
}

/// Only a matrix with a zero on its diagonal can be structurally singular. A dense one is left to
/// LU. A Krylov method with no factors and no matching can solve a consistent singular system.
std::optional<preparation> matching_if_needed(const any_host_matrix& a, const matrix_facts& facts,
                                              const solver_options& options) {
  if (options.preconditioner == preconditioner_kind::none && options.match == false)
    return std::nullopt;
  const index_base base = options.numbering;
  const bool dense = std::visit([](const auto& m) { return m.is_dense(); }, a);
  if (facts.full_diagonal || (dense && facts.crowded())) return std::nullopt;
  return match_diagonal(moduli_of_any(a, base), base, facts.hermitian);
}

/// A wrong hint is refused even if multigrid is not chosen.
void check_all_hints(extent rows, const solver_options& options) {
  if (!leaves_all_choices(options) || rows == 0) return;
  amg_options hints = options.multigrid;
  if (options.block_size) hints.block_size = options.block_size;
  check_hints(hints, rows);
}

/// Element by element, so that the matrix keeps its array.
void exchange_values(any_host_matrix& a, any_values& values) {
  std::visit(
      [&]<class T>(host_matrix<T>& m) {
        std::vector<T> own;
        m.swap_values(own);
        std::ranges::swap_ranges(own, std::get<std::vector<T>>(values));
        m.swap_values(own);
      },
      a);
}

/// Whether the values are finite and have the matrix's zeros, and have not the signs of an
/// M-matrix.
bool keep_structure(const any_host_matrix& a, const any_values& values) {
  return std::visit(
      [&]<class T>(const host_matrix<T>& m) {
        const auto& given = std::get<std::vector<T>>(values);
        extent changed = 0;
        extent positive = 0;
        extent negative = 0;
        for (std::size_t e = 0; e < given.size(); ++e) {
          changed += is_finite(given[e]) && (given[e] == T()) == (m.values()[e] == T()) ? 0 : 1;
          positive += std::real(given[e]) > 0 ? 1 : 0;
          negative += std::real(given[e]) < 0 ? 1 : 0;
        }
        return changed == 0 && positive != m.rows() && negative != m.rows();
      },
      a);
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

/// Those of the options, or else the constants that it has. Throws if the former do not suit `a`.
std::optional<null_space> null_space_of(executor& exec, const any_host_matrix& a,
                                        const matrix_facts& facts, const solver_options& options) {
  if (options.null_space) {
    if (options.null_space->cols() == 0) return std::nullopt;
    return null_space(exec, type_of(a),
                      check_null_vectors(a, *options.null_space, options.numbering));
  }
  if (facts.triangular()) return std::nullopt;
  null_vectors parts = floating_parts(a, facts.hermitian, !facts.positive_diagonal);
  if (parts.orthonormal.rows() == 0) return std::nullopt;
  // What rounding leaves out of reach is then put on the large rows, where it does not show.
  const list<double> weights = facts.badly_scaled && facts.full_diagonal
                                   ? std::visit([](const auto& m) { return diagonal_sizes(m); }, a)
                                   : list<double>();
  return null_space(exec, type_of(a), std::move(parts), weights);
}

}  // namespace

any_host_matrix prepared(const any_host_matrix& a, const preparation& by) {
  return std::visit([&](const auto& m) { return any_host_matrix(by.matrix(m)); }, a);
}

system_matrix::system_matrix(executor& exec, any_host_matrix a, const solver_options& options,
                             std::optional<device_matrix> copy)
    : exec_(exec),
      numbering_(options.numbering),
      memory_limit_(options.memory_limit.value_or(static_cast<extent>(exec.device().memory()))),
      host_(std::move(a)),
      device_(std::move(copy)) {
  require(memory_limit_ >= 0, "the memory limit cannot be negative");
  if (bytes_of(host_) > memory_limit_)
    fail(error_code::out_of_memory, "the matrix alone takes {} bytes, but the memory limit is {}",
         bytes_of(host_), memory_limit_);
  // A staged upload keeps its thread busy, so the inspection gets another.
  const bool overlaps =
      !device_ && !is_dense() && is_staged(exec, bytes_of(host_)) && !is_host_memory_limited();
  auto inspection =
      std::async(overlaps ? std::launch::async | std::launch::deferred : std::launch::deferred,
                 [this] { return inspect(host_, numbering_); });
  if (!device_ && !is_dense()) device_.emplace(owned_csr::borrowing(exec, host_));
  facts_ = inspection.get();
  check_choices(facts_, options);
  matching_ = matching_if_needed(host_, facts_, options);
  if (!device_) device_.emplace(exec, host_);
  check_all_hints(facts_.size, options);
  null_ = null_space_of(exec, host_, facts_, options);
}

void system_matrix::refresh(any_values values, const solver_options& options,
                            const matrix_ref& copy, bool may_put_off) {
  // If the write fails, the old values are restored from the host.
  (void)host();
  finish(exec_);
  // Only a loss of symmetry could then be a reason to refuse them.
  const bool puts_off =
      may_put_off && !choice_needing_hermitian(options) && keep_structure(host_, values);
  exchange_values(host_, values);
  try {
    matrix_facts facts = facts_;
    std::optional<null_space> null;
    if (!puts_off) {
      facts = inspect(host_, numbering_);
      check_choices(facts, options);
      if (!matching_ || !still_matches(*matching_, host_))
        (void)matching_if_needed(host_, facts, options);
      null = null_space_of(exec_, host_, facts, options);
    }
    device_is_damaged_ = true;
    copy.memory != nullptr ? lacpy(exec_, copy, on_device().values())
                           : on_device().write(exec_, host_);
    device_is_damaged_ = false;
    null_ = std::move(null);
    note_new_values(facts);
  } catch (...) {
    exchange_values(host_, values);
    throw;
  }
  is_inspected_ = !puts_off;
  survey_.reset();
  // A dense matrix's zeros may have moved.
  if (is_dense()) fill_orders_ = {};
}

void system_matrix::finish_inspection(const solver_options& options) {
  const matrix_facts facts = inspect(host_, numbering_);
  null_ = null_space_of(exec_, host_, facts, options);
  facts_ = facts;
  is_inspected_ = true;
}

bool system_matrix::refresh_on_device(const csr_ref& a, const solver_options& options) {
  if (is_dense() || null_ || device_is_damaged_ || !suits_device_refresh(on_device().csr()))
    return false;
  (void)survey();
  const std::optional<matrix_facts> facts = inspect_on_device(exec_, a, on_device().csr(), facts_);
  if (!facts) return false;
  check_choices(*facts, options);
  copy_bytes(exec_, a.values, on_device().values());
  host_is_stale_ = true;
  note_new_values(*facts);
  return true;
}

void system_matrix::note_new_values(const matrix_facts& facts) {
  stale_ = is_inspected_ = true;
  has_sought_null_vectors_ = !host_is_stale_;
  on_device().forget_values();
  transpose_.reset();
  fronts_.reset();
  facts_ = facts;
}

const any_host_matrix& system_matrix::host() const {
  if (!host_is_stale_) return host_;
  std::visit(
      [&]<class T>(host_matrix<T>& m) {
        download(exec_, on_device().values(), const_cast<T*>(m.values().data()));
      },
      host_);
  host_is_stale_ = false;
  return host_;
}

void system_matrix::restore_device_values() {
  if (device_is_damaged_) on_device().write(exec_, host_);
  device_is_damaged_ = false;
}

const device_matrix& system_matrix::transpose_on_device() {
  return transpose_ ? *transpose_ : transpose_.emplace(on_device().transposed(exec_));
}

bool system_matrix::finds_null_vectors(const solver_options& options) {
  if (std::exchange(has_sought_null_vectors_, true)) return false;
  null_ = null_space_of(exec_, host(), facts_, options);
  return null_.has_value();
}

bool system_matrix::forget_stale_preparations() {
  if (!std::exchange(stale_, false)) return false;
  survey_.reset();
  size_.reset();
  matching_.reset();
  fill_orders_ = {};
  fronts_.reset();
  return true;
}

bool system_matrix::is_dense() const {
  return std::visit([](const auto& m) { return m.is_dense(); }, host_);
}

const preparation& system_matrix::matching() {
  if (!matching_) matching_ = match_diagonal(sizes(false), numbering_, facts_.hermitian);
  return *matching_;
}

bool system_matrix::matching_moves_rows() {
  return !std::ranges::is_sorted(matching().row_order());
}

moduli system_matrix::sizes(bool matched) {
  return matched ? moduli_of_any(prepared(host(), matching()), numbering_)
                 : moduli_of_any(host(), numbering_);
}

const any_host_matrix& system_matrix::sparse_host(std::optional<any_host_matrix>& copy) const {
  if (!is_dense()) return host();
  return copy.emplace(
      std::visit([](const auto& m) { return any_host_matrix(m.to_sparse()); }, host()));
}

direct_options system_matrix::options_of(const solver_step& step, direct_options limits) const {
  limits.kind = preconditioner_of(step).complete_kind;
  limits.mirror = facts_.hermitian ? mirroring::hermitian : mirroring::symmetric;
  if (!step.any_ordering) limits.ordering = step.ordering;
  limits.match = step.match;
  limits.single_precision = step.in_single;
  return limits;
}

const ordered_fronts& system_matrix::fronts_for(const solver_step& step,
                                                const direct_options& limits) {
  if (fronts_ && fronts_->first == in_full_precision(step)) return fronts_->second;
  fronts_.reset();
  direct_options options = options_of(step, limits);
  const bool moves_rows = options.kind == factorization::lu && step.match && matching_moves_rows();
  auto& [order, chosen] = fill_orders_.at(moves_rows ? 1 : 0);
  options.order = order;
  std::optional<any_host_matrix> copy;
  ordered_fronts made =
      order_fronts(sparse_host(copy), options, exec_.profile(), step.match ? &matching() : nullptr);
  if (order.empty()) std::tie(order, chosen) = std::tie(made.basis.order, made.basis.chosen);
  made.basis.chosen = chosen;
  return fronts_.emplace(in_full_precision(step), std::move(made)).second;
}

/// Equations that are listed in another order than their unknowns would make a mesh look like a
/// network, so they are put in the order of the matching that every step will use.
const matrix_survey& system_matrix::survey() {
  if (survey_) return *survey_;
  if (!matching_ || facts_.full_diagonal || facts_.hermitian || facts_.symmetric)
    return survey_.emplace(survey_of(host()));
  const preparation same(facts_.size);
  const preparation by_rows(
      {matching_->row_order(), same.column_order(), same.row_scales(), same.column_scales()});
  return survey_.emplace(survey_of(prepared(host(), by_rows)));
}

factor_size system_matrix::size_of_factors(const solver_step& step,
                                           const phase_callback& progress) {
  const ordered_fronts& fronts = fronts_for(step, {.progress = progress});
  return size_.emplace(step, factor_size{fronts.work(), fronts.entries()}).second;
}

std::optional<factor_size> system_matrix::known_size_of_factors(const solver_step& step) const {
  return size_ && size_->first == step ? std::optional(size_->second) : std::nullopt;
}

front_plan system_matrix::plan_for(const solver_step& step, const direct_options& limits) {
  std::optional<any_host_matrix> copy;
  front_plan plan =
      plan_fronts(exec_, sparse_host(copy), fronts_for(step, limits), options_of(step, limits), 0);
  if (!step.in_single) fronts_.reset();
  return plan;
}

preparation system_matrix::pattern_order(const solver_step& step) {
  std::optional<any_host_matrix> copy;
  const any_host_matrix& a =
      step.match ? copy.emplace(prepared(host(), matching())) : sparse_host(copy);
  if (step.ordering == ordering::multicolour)
    return std::visit([](const auto& m) { return clsolve::multicolour(m); }, a);
  return symmetric_order(order_of_pattern(entries_of(a), step.ordering));
}

std::optional<preparation> system_matrix::preparation_for(const solver_step& step) {
  if (is_sparse_direct(step.method) || (!step.match && step.ordering == ordering::natural)) {
    // Sparse factors need a sparse copy.
    return is_dense() ? std::optional(preparation(facts_.size)) : std::nullopt;
  }
  if (!is_scaled(step)) return pattern_order(step);
  preparation scaled = step.match ? matching() : equilibrate(sizes(false));
  // Rounding in a nearly symmetric matrix must not grow into a factor of two.
  if (preconditioner_of(step).needs_hermitian)
    scaled = preparation(
        {scaled.row_order(), scaled.row_order(), scaled.row_scales(), scaled.row_scales()});
  if (step.ordering == ordering::natural) return scaled;
  if (step.ordering != ordering::reverse_cuthill_mckee) return scaled.then(pattern_order(step));
  return scaled.then(reverse_cuthill_mckee(sizes(step.match)));
}

}  // namespace clsolve::detail
