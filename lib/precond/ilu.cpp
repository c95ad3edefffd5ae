#include "core/fail.hpp"
#include "graph/fill.hpp"
#include "precond/factors.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

void require_fraction(double value, std::string_view name) {
  require(value >= 0 && std::isfinite(value), "{} is {}; it must be finite and not negative", name,
          value);
}

/// The most entries that factors of `a` may have.
extent entry_limit(const csr_ref& a, extent bytes) {
  const element_type type = a.values.type;
  return std::min((bytes - factor_bytes(type, a.rows, 0)) / factor_bytes(type, 0, 1),
                  max_index - 2);
}

/// L and U with this level of fill. With `hermitian`, only the lower triangle of `a` counts.
analysis analyse_lu(executor& exec, const csr_ref& a, bool hermitian, int level,
                    std::optional<extent> memory_limit) {
  const extent limit = memory_limit.value_or(static_cast<extent>(exec.device().memory()));
  require(level >= 0, "the level of fill cannot be negative");
  require(limit >= 0, "the memory limit cannot be negative");
  const extent most_entries = entry_limit(a, limit);
  const auto sides = {triangle_side::lower, triangle_side::upper};
  if (level == 0 && a.entries <= most_entries)
    if (std::optional<analysis> made = analyse_on_device(exec, a, sides, hermitian))
      return std::move(*made);

  const std::optional<pattern> filled = with_fill(
      hermitian ? mirror_lower(read_pattern(exec, a)) : read_pattern(exec, a), level, most_entries);
  if (!filled)
    fail(error_code::out_of_memory,
         "the factors would have more than the {} entries that fit in {} bytes",
         std::max<extent>(most_entries, 0), limit);
  return analyse_on_host(exec, a.values.type, *filled, sides);
}

/// L has a unit diagonal, and the pivots are U's. See ilu.cl.
class lu_product : public factors {
 public:
  extent bytes() const override { return factors::bytes() + bytes_of(shortcuts_); }

 protected:
  lu_product(executor& exec, const csr_ref& a, analysis analysed, pivot_fault finite_fault)
      : factors(exec, a, std::move(analysed), true, finite_fault) {
    // Only short rows have shortcuts, and the GPU shape needs their memory for its `column_slots`.
    if (!exec.target(a.values.type).cpu() && l().values().rows > ilu_short_row * a.rows) return;
    shortcuts_ = {exec, element_type::int32, l().values().rows};
    l().run_unordered(exec, key(a.values.type), "find_shortcuts", u().arguments(), shortcuts_);
  }

  const sparse_triangle& l() const { return parts()[0].entries; }
  const sparse_triangle& u() const { return parts()[1].entries; }

  /// A row of the factorization needs the same earlier rows as it does in the solve with L.
  void eliminate(const matrix_ref& values, double shift, const ilu_options& guard,
                 cl_mem boosts) const {
    const element_type type = values.type;
    l().factor(*owner(), key(type), "ilu", u().arguments(), shortcuts_, origin().arguments(),
               argument::array(values), pivots().memory, is_cholesky(), argument(type, shift),
               argument(type, guard.pivot_tolerance), argument(type, guard.pivot_boost), boosts);
  }

 private:
  program_key key(element_type type) const {
    return {families::ilu, type, {{"short_rows", l().longest_row() <= ilu_short_row}}};
  }

  device_array shortcuts_;
};

class ilu_factors final : public lu_product {
 public:
  ilu_factors(executor& exec, const csr_ref& a, analysis analysed, const ilu_options& options)
      : lu_product(exec, a, std::move(analysed), pivot_fault::zero_pivot), options_(options) {
    if (options.pivot_boost > 0 || options.fill > 0) allow_missing_diagonal();
    if (options.pivot_boost > 0) boosts_ = {exec, element_type::int32, 1};
    refresh(a.values);
    if (options.single_precision) keep_single_copy();
  }

  extent boosted_pivots() const override {
    return boosts_.ref().empty() ? 0 : download<std::int32_t>(*owner(), boosts_.ref())[0];
  }

 private:
  void compute(const matrix_ref& values) override {
    fill_with_zero_bytes(*owner(), boosts_.ref());
    eliminate(values, 0, options_, boosts_.ref().memory);
  }

  ilu_options options_;
  device_array boosts_;
};

class ic_factors final : public lu_product {
 public:
  ic_factors(executor& exec, const csr_ref& a, analysis analysed, const ic_options& options)
      : lu_product(exec, a, std::move(analysed), pivot_fault::not_positive), options_(options) {
    refactor(a.values);
    if (options.single_precision) keep_single_copy();
  }

  operator_notes notes() const override { return {.shift = shift_}; }

  /// Finds the shift. None helps a diagonal that is not positive.
  void refactor(const matrix_ref& values) override {
    check_values(*owner(), values, entries());
    shift_ = options_.shift;
    refresh(values);
    if (!options_.raise_shift || first_fault().fault == pivot_fault::none) return;
    l().gather(*owner(), origin(), values, pivots().memory);
    const bool curable = bad_pivot().fault == pivot_fault::none;
    if (!curable) refresh(values);
    while (curable && raise_shift(shift_, rows())) {
      refresh(values);
      if (first_fault().fault != pivot_fault::not_positive) return;
    }
  }

 private:
  void compute(const matrix_ref& values) override { eliminate(values, shift_, {}, nullptr); }

  ic_options options_;
  double shift_ = 0;
};

}  // namespace

operator_ref make_ilu(executor& exec, const csr_ref& a, const ilu_options& options) {
  require_fraction(options.pivot_tolerance, "the pivot tolerance");
  require_fraction(options.pivot_boost, "the pivot boost");
  return std::make_shared<ilu_factors>(
      exec, a, analyse_lu(exec, a, false, options.fill, options.memory_limit), options);
}

operator_ref make_ic(executor& exec, const csr_ref& a, const ic_options& options) {
  require_fraction(options.shift, "the shift");
  return std::make_shared<ic_factors>(
      exec, a, analyse_lu(exec, a, true, options.fill, options.memory_limit), options);
}

}  // namespace clsolve::detail
