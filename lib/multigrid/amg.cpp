#include "multigrid/amg.hpp"

#include "core/fail.hpp"
#include "multigrid/cycle.hpp"
#include "multigrid/modes.hpp"
#include "multigrid/transposed_levels.hpp"
#include "operator/matrices.hpp"
#include "sparse/spgemm.hpp"

namespace clsolve::detail {
namespace {

void check_amg_options(const amg_options& o, const rank_group& ranks) {
  constexpr int most_sweeps = 8;
  // On one rank, one group inverts it.
  const extent largest_coarsest = ranks.is_alone() ? 512 : max_index;
  require(o.sweeps >= 1 && o.sweeps <= most_sweeps, "there are {} sweeps; it must be from 1 to {}",
          o.sweeps, most_sweeps);
  require(o.strength_threshold >= 0 && o.strength_threshold <= 1,
          "the strength threshold is {}; it must be from 0 to 1", o.strength_threshold);
  require(o.coarsest_size >= 1 && o.coarsest_size <= largest_coarsest,
          "the coarsest size is {}; it must be from 1 to {}", o.coarsest_size, largest_coarsest);
  require(o.memory_limit.value_or(0) >= 0, "the memory limit cannot be negative");
}

class multigrid_operator final : public operator_base {
 public:
  multigrid_operator(executor& exec, const csr_ref& a, const amg_options& options,
                     smoother_maker maker, const halo& unknowns, bool may_refresh)
      : operator_base(a.rows - unknowns.ghosts(), a.rows - unknowns.ghosts(),
                      exec.shared_from_this()),
        entries_(a.entries),
        options_(level_options::of(options, may_refresh)),
        make_smoother_(std::move(maker)),
        cycle_(options),
        fault_code_(exec, element_type::uint32, 1),
        levels_(first_hierarchy(a, options, unknowns)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    for (extent j = 0; j < b.cols; ++j)
      ranks().follow(routine_,
                     [&] { cycle_.apply(exec, levels_, col_range(b, j, 1), col_range(x, j, 1)); });
  }
  /// Unless the matrix is Hermitian, it waits the first time for each set of values.
  void apply_transposed(executor& exec, const matrix_ref& b, const matrix_ref& x) {
    if (levels_.is_hermitian()) return apply(exec, b.conjugate(), x.conjugate());
    if (transposed_.empty()) transposed_ = transposed_levels(exec, levels_.levels());
    for (extent j = 0; j < b.cols; ++j)
      ranks().follow(transposed_routine_, [&] {
        cycle_.apply_transposed(exec, transposed_, col_range(b, j, 1), col_range(x, j, 1));
      });
  }
  bool works_in_place() const override { return true; }
  halo ghosts() const override { return first().unknowns(); }
  operator_ref transposed() override;

  void refresh(const matrix_ref& values) override {
    require(options_.may_refresh, "this multigrid can only be refactored");
    levels_.refresh(*owner(), matrix_with(values));
  }
  void refactor(const matrix_ref& values) override {
    executor& exec = *owner();
    const passing_workspace temporaries(exec);
    levels_ = hierarchy(exec, matrix_with(values), first().modes, options_, make_smoother_);
  }

  pivot_finding first_fault() override {
    if (!first_fault_)
      first_fault_ = find_bad_pivot(*owner(), own_pivots(), pivot_fault::zero_pivot, fault_code_);
    return *first_fault_;
  }
  pivot_status status() override {
    return status_of_pivots(*owner(), own_pivots(), pivot_fault::zero_pivot);
  }
  operator_notes notes() const override {
    return {.hierarchy = levels_.described(), .is_hermitian = levels_.is_hermitian()};
  }
  extent bytes() const override {
    extent total = levels_.bytes() + (given_ ? given_->bytes() : 0) + bytes_of(fault_code_);
    for (const level& l : transposed_) total += l.bytes() - l.modes->bytes();
    return total;
  }
  double work() const override { return cycle_.work(levels_); }

 private:
  const level& first() const { return levels_.levels().front(); }
  matrix_ref own_pivots() const { return first().unknowns().own_part(first().pivots.ref()); }

  hierarchy first_hierarchy(const csr_ref& given, const amg_options& options,
                            const halo& unknowns) {
    executor& exec = *owner();
    const passing_workspace temporaries(exec);
    plain_csr a(exec, given);
    const scratch disorder(exec, element_type::int32, 1);
    find_disorder(exec, {a}, disorder.ref());
    if (download<std::int32_t>(exec, disorder.ref())[0] != 0) {
      given_.emplace(exec, a);
      a = merged(a, block_pattern(exec, a, 1));
    }
    auto modes = std::make_shared<nodal_modes>(modes_for(exec, a, options, unknowns));
    return {exec, std::move(a), std::move(modes), options_, make_smoother_};
  }

  plain_csr merged(const csr_ref& a, plain_csr into) const {
    into.borrow_values(*owner(), a.values.type);
    fill_blocks(*owner(), a, into, 1);
    return into;
  }

  /// The first level's matrix, for new values of the caller's.
  plain_csr matrix_with(const matrix_ref& values) {
    executor& exec = *owner();
    check_values(exec, values, entries_);
    first_fault_.reset();
    transposed_.clear();
    routine_ = transposed_routine_ = std::nullopt;
    plain_csr a = given_ ? given_->unpacked(exec) : first().matrix.unpacked(exec);
    a.values = values;
    return given_ ? merged(a, first().matrix.unpacked(exec)) : std::move(a);
  }

  extent entries_;
  level_options options_;
  smoother_maker make_smoother_;
  multigrid_cycle cycle_;
  device_array fault_code_;
  std::optional<pivot_finding> first_fault_;
  /// The caller's pattern, if its rows had to be sorted or merged.
  std::optional<packed_pattern> given_;
  hierarchy levels_;
  std::deque<level> transposed_;
  std::optional<rank_group::routine> routine_;
  std::optional<rank_group::routine> transposed_routine_;
};

class transposed_multigrid final : public operator_wrapper {
 public:
  using operator_wrapper::operator_wrapper;

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    static_cast<multigrid_operator&>(*inner()).apply_transposed(exec, b, x);
  }
  operator_ref transposed() override { return inner(); }
};

operator_ref multigrid_operator::transposed() {
  return std::make_shared<transposed_multigrid>(shared_from_this());
}

/// For a matrix with no rows.
class empty_multigrid final : public operator_wrapper {
 public:
  using operator_wrapper::operator_wrapper;

  operator_ref transposed() override { return shared_from_this(); }
  operator_notes notes() const override {
    return {.hierarchy = amg_hierarchy({0}, {0}, 1, amg_ending::solved_directly),
            .is_hermitian = true};
  }
};

}  // namespace

operator_ref make_multigrid(executor& exec, const csr_ref& a, const amg_options& options,
                            smoother_maker make_smoother, const halo& unknowns, bool may_refresh) {
  const rank_group& ranks = unknowns.ranks();
  require_square(a);
  check_arrays(exec, a);
  check_amg_options(options, ranks);
  if (!ranks.any(a.rows > 0)) return std::make_shared<empty_multigrid>(identity_for(exec, a));
  check_hints(options, a.rows - unknowns.ghosts(), ranks);
  return std::make_shared<multigrid_operator>(exec, a, options, std::move(make_smoother), unknowns,
                                              may_refresh);
}

}  // namespace clsolve::detail
