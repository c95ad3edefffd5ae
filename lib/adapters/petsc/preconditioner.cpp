#include "preconditioner.hpp"

#include <clsolve/amg.hpp>

#include "rank_device.hpp"
#include "rows.hpp"
#include "symmetry.hpp"

#include <petsc/private/pcimpl.h>

namespace clsolve::petsc {
namespace {

using scalar = PetscScalar;

constexpr PetscInt largest_block = 8;

template <class T>
buffer<T> upload(const context& ctx, std::span<const T> values) {
  buffer<T> copy(ctx, std::ssize(values));
  copy.write(values.data(), copy.size());
  return copy;
}

std::pair<PCFailedReason, const char*> reason_for(pivot_fault fault) {
  switch (fault) {
    case pivot_fault::none: return {PC_NOERROR, ""};
    case pivot_fault::missing_diagonal: return {PC_FACTOR_STRUCT_ZEROPIVOT, "missing"};
    case pivot_fault::not_finite: return {PC_FACTOR_OTHER, "not finite"};
    case pivot_fault::zero_pivot: return {PC_FACTOR_NUMERIC_ZEROPIVOT, "zero"};
    default: return {PC_FACTOR_NUMERIC_ZEROPIVOT, "not positive"};
  }
}

}  // namespace

preconditioner& data_of(PC pc) { return *static_cast<preconditioner*>(pc->data); }

preconditioner::preconditioner(PC pc) : pc_(pc) {}

preconditioner_settings& preconditioner::settings_to_change() {
  pc_->setupcalled = PETSC_FALSE;
  discard();
  return settings_;
}

void preconditioner::discard() {
  m_.reset();
  matrix_ = {};
  messages_->forget_solver();
}

void preconditioner::discard_if_hints_differ() {
  MatNullSpace near_null = nullptr;
  decltype(hints_) now;
  must(MatGetBlockSize(pc_->pmat, &now.first));
  must(MatGetNearNullSpace(pc_->pmat, &near_null));
  if (near_null != nullptr) now.second = object(near_null)->id;
  if (ranks_.any(std::exchange(hints_, now) != now)) discard();
}

bool preconditioner::finds_hermitian(Mat a) {
  if (!m_ || settings_.options.preconditioner != "amg" ||
      !detail::is_hermitian(m_->oriented().ref()) || ranks_.any(version_of(a) != version_))
    return false;
  // The multigrid has seen only a sample of the rows, and perhaps of earlier values.
  if (!is_hermitian_) is_hermitian_ = is_nearly_hermitian(a);
  return *is_hermitian_;
}

bool preconditioner::spans_ranks() const {
  return !ranks_.is_alone() && settings_.options.preconditioner == "amg";
}

preconditioner_options preconditioner::chosen_options() const {
  PetscInt block_size = 1;
  must(MatGetBlockSize(pc_->pmat, &block_size));
  preconditioner_options chosen = settings_.options.for_preconditioner();
  if (chosen.block_size == 0) chosen.block_size.reset();
  if (!chosen.block_size && block_size > 1 && block_size <= largest_block)
    chosen.block_size = block_size;
  MatNullSpace near_null = nullptr;
  must(MatGetNearNullSpace(pc_->pmat, &near_null));
  chosen.multigrid.near_null = columns_of(near_null, pc_->pmat);
  chosen.multigrid.coordinates = settings_.coordinates;
  chosen.multigrid.gradient = settings_.gradient;
  chosen.multigrid.coarsest_size = settings_.coarsest_size;
  return chosen;
}

void preconditioner::take_new_values(const vector_view<const scalar>& values) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the pattern is known.
  any_preconditioner<scalar>& m = m_->oriented();
  settings_.reuses_aggregates == PETSC_TRUE ? m.refresh(values) : m.refactor(values);
}

bool preconditioner::renew_multigrid() {
  const context& ctx = context_for(settings_.options);
  const preconditioner_options chosen = chosen_options();
  PetscInt rows = 0;
  must(MatGetLocalSize(pc_->pmat, &rows, nullptr));
  const std::int64_t places =
      ranks_.total(settings_.coordinates ? settings_.coordinates->rows() : 0);
  const std::int64_t at_a_place = ranks_.total(rows) / std::max<std::int64_t>(places, 1);
  std::optional<int> block_size = chosen.block_size;
  if (!block_size && places > 0 && at_a_place > 1) block_size = at_a_place;

  if (!matrix_.take(pc_->pmat, ctx, ranks_, block_size) && m_) {
    take_new_values(vector_view<const scalar>(detail::values_of(matrix_.product())));
    return false;
  }
  m_.reset();
  m_.emplace(ctx, any_preconditioner<scalar>(detail::make_distributed_amg(
                      matrix_.product(), chosen, settings_.reuses_aggregates == PETSC_TRUE)));
  return true;
}

bool preconditioner::renew_block() {
  const context& ctx = context_for(settings_.options);
  Mat block = nullptr;
  must(MatGetDiagonalBlock(pc_->pmat, &block));
  const lent_rows a(block);
  const buffer<scalar> values = upload(ctx, a.values());
  const std::size_t pattern = a.hash_of_pattern();
  if (std::exchange(pattern_of_block_, pattern) == pattern && m_) {
    take_new_values(values);
    return false;
  }
  m_.reset();
  const buffer<PetscInt> offsets = upload(ctx, a.offsets());
  const buffer<PetscInt> columns = upload(ctx, a.columns());
  m_.emplace(ctx, make_preconditioner(ctx, settings_.options.preconditioner,
                                      csr_view<const scalar>::wrap(ctx, a.size(), a.size(), offsets,
                                                                   columns, values),
                                      chosen_options()));
  return true;
}

void preconditioner::judge_pivots() {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it has just been made.
  const pivot_status status = m_->oriented().status();
  const auto [own, state] = reason_for(status.fault());
  pc_->failedreason = static_cast<PCFailedReason>(static_cast<int>(ranks_.largest(own)));
  const std::optional<coarse_solver>& coarse = messages_->last_solver();
  if (own != PC_NOERROR) {
    failure_ = "the pivot in row " + std::to_string(status.row()) + " of the block is " + state;
  } else if (pc_->failedreason != PC_NOERROR) {
    failure_ = "another rank has a bad pivot";
  } else if (ranks_.any(coarse && coarse->has_failed())) {
    pc_->failedreason = PC_SUBPC_ERROR;
    failure_ = "the last level's solver has failed";
  }
}

void preconditioner::set_up() {
  pc_->failedreason = PC_NOERROR;
  failure_.clear();
  messages_->forget_solver();
  version_ = version_of(pc_->pmat);
  is_hermitian_.reset();
  on_all_ranks([&] {
    require_square_aij(pc_->pmat);
    discard_if_hints_differ();
    const bool is_new = spans_ranks() ? renew_multigrid() : renew_block();
    ++(is_new ? analyses_ : refreshes_);
    judge_pivots();
  });
}

bool preconditioner::attempt(const std::function<void(device_preconditioner&)>& work) {
  if (!m_ || !failure_.empty()) return false;
  on_all_ranks([&] { work(*m_); });
  return failure_.empty();
}

void preconditioner::on_all_ranks(const std::function<void()>& work) {
  try {
    ranks_.together(work);
  } catch (const error& e) {
    discard();
    const bool is_full = e.code() == error_code::out_of_memory;
    if (!is_full && e.code() != error_code::opencl_failure) {
      pc_->setupcalled = PETSC_FALSE;
      throw;
    }
    pc_->failedreason = is_full ? PC_FACTOR_OUTMEMORY : PC_FACTOR_OTHER;
    failure_ = e.what();
  }
  if (failure_.empty()) return;
  must(PetscInfo(pc_, "%s\n", failure_.c_str()));
  if (pc_->erroriffailure == PETSC_TRUE) throw error(error_code::numerical_failure, failure_);
}

std::vector<std::string> preconditioner::description() {
  using std::to_string;
  const named_options& options = settings_.options;
  const solver_options& s = options.solver;
  const preconditioner_description named = find_preconditioner(options.preconditioner);
  std::vector<std::string> lines{
      "preconditioner: " + options.preconditioner +
          (named.takes_fill() ? ", levels of fill: " + to_string(s.fill.value_or(0)) : ""),
      std::string("ordering: ") + (s.ordering || !named.is_complete()
                                       ? name_of(s.ordering.value_or(ordering::natural))
                                       : "by predicted cost")};
  if (!failure_.empty()) lines.push_back("failed: " + failure_);
  if (!m_) return lines;
  const context& ctx = context_for(options);
  const any_preconditioner<scalar>& m = m_->oriented();
  if (named.kind() == preconditioner_kind::amg)
    lines.push_back(detail::hierarchy_of(m.ref()).message());
  lines.insert(lines.end(),
               {named.needs_hermitian() ? "shift of the diagonal: " + to_string(m.shift())
                                        : "boosted pivots: " + to_string(m.boosted_pivots()),
                "analyses: " + to_string(analyses_) + ", refreshes: " + to_string(refreshes_),
                "device " + to_string(device_number(options)) + ": " + ctx.device().name(),
                "compute units: " + to_string(ctx.profile().compute_units),
                ctx.device().shares_host_memory() ? "vectors: used in place" : "vectors: copied"});
  return lines;
}

void preconditioner::view(PetscViewer viewer) {
  for (const std::string& line : description())
    must(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  must(PetscViewerASCIIPrintf(viewer, "  pivot tolerance: %g, boost: %g\n",
                              settings_.options.solver.pivot_tolerance.value_or(0),
                              settings_.options.pivot_boost.value_or(0)));
  const std::optional<coarse_solver>& coarse = messages_->last_solver();
  if (!coarse) return;
  must(PetscViewerASCIIPrintf(viewer, "  the last level's solver:\n"));
  must(PetscViewerASCIIPushTab(viewer));
  must(KSPView(coarse->ksp(), viewer));
  must(PetscViewerASCIIPopTab(viewer));
}

}  // namespace clsolve::petsc
