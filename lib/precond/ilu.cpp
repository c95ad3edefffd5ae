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

pattern filled(const executor& exec, pattern a, element_type type, int level,
               std::optional<extent> memory_limit) {
  const extent limit = memory_limit.value_or(static_cast<extent>(exec.device().memory()));
  require(level >= 0, "the level of fill cannot be negative");
  require(limit >= 0, "the memory limit cannot be negative");
  const extent most_entries = (limit - factor_bytes(type, a.size(), 0)) / factor_bytes(type, 0, 1);
  std::optional<pattern> result =
      with_fill(std::move(a), level, std::min(most_entries, max_index - 2));
  if (!result)
    fail(error_code::out_of_memory,
         "the factors would have more than the {} entries that fit in {} bytes",
         std::clamp<extent>(most_entries, 0, max_index - 2), limit);
  return std::move(*result);
}

/// L has a unit diagonal, and the pivots are U's. See ilu.cl.
class lu_product : public factors {
 public:
  extent bytes() const override { return factors::bytes() + bytes_of(shortcuts_); }

 protected:
  lu_product(executor& exec, const csr_ref& a, const pattern& analysed, pivot_fault finite_fault,
             int fill)
      : factors(exec, a, analysed, finite_fault), complete_(fill == complete_fill) {
    add_part(analysed, false, false);
    add_part(analysed, true, true);
    shortcuts_ = {exec, element_type::int32, l().values().rows};
    l().run_unordered(exec, key(a.values.type), "find_shortcuts", u().arguments(), shortcuts_);
  }

  const sparse_triangle& l() const { return parts()[0].entries; }
  const sparse_triangle& u() const { return parts()[1].entries; }

  /// A row of the factorization needs the same earlier rows as it does in the solve with L.
  void eliminate(const matrix_ref& values, double shift, const ilu_options& guard,
                 cl_mem boosts) const {
    const element_type type = values.type;
    l().run(*owner(), key(type), "ilu", u().arguments(), shortcuts_, origin().arguments(),
            argument::array(values), pivots().memory, is_cholesky(), complete_,
            argument(type, shift), argument(type, guard.pivot_tolerance),
            argument(type, guard.pivot_boost), boosts);
  }

 private:
  program_key key(element_type type) const {
    return {families::ilu, type, {{"short_rows", l().longest_row() <= ilu_short_row}}};
  }

  bool complete_;
  device_array shortcuts_;
};

class ilu_factors final : public lu_product {
 public:
  ilu_factors(executor& exec, const csr_ref& a, const pattern& analysed, const ilu_options& options)
      : lu_product(exec, a, analysed, pivot_fault::zero_pivot, options.fill), options_(options) {
    if (options.pivot_boost > 0 || options.fill > 0) allow_missing_diagonal();
    if (options.pivot_boost > 0) boosts_ = {exec, element_type::int32, 1};
    refresh(a.values);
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
  ic_factors(executor& exec, const csr_ref& a, const pattern& analysed, const ic_options& options)
      : lu_product(exec, a, analysed, pivot_fault::not_positive, options.fill), options_(options) {
    refactor(a.values);
  }

  operator_notes notes() const override { return {.shift = shift_}; }

  /// Finds Manteuffel's shift. Once it passes the order of a positive definite matrix the diagonal
  /// dominates, and IC0 cannot fail. None helps a diagonal that is not positive.
  void refactor(const matrix_ref& values) override {
    check_values(*owner(), values, entries());
    shift_ = options_.shift;
    refresh(values);
    if (!options_.raise_shift || first_fault().fault == pivot_fault::none) return;
    l().gather(*owner(), origin(), values, pivots().memory);
    const bool curable = bad_pivot().fault == pivot_fault::none;
    do {
      if (curable) shift_ = std::max(2 * shift_, 1e-3);
      refresh(values);
    } while (curable && shift_ <= static_cast<double>(rows()) &&
             first_fault().fault == pivot_fault::not_positive);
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
  const pattern analysed =
      filled(exec, read_pattern(exec, a), a.values.type, options.fill, options.memory_limit);
  return std::make_shared<ilu_factors>(exec, a, analysed, options);
}

operator_ref make_ic(executor& exec, const csr_ref& a, const ic_options& options) {
  require_fraction(options.shift, "the shift");
  const pattern analysed = filled(exec, mirror_lower(read_pattern(exec, a)), a.values.type,
                                  options.fill, options.memory_limit);
  return std::make_shared<ic_factors>(exec, a, analysed, options);
}

}  // namespace clsolve::detail
