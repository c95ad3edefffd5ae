#include "solver/candidates.hpp"

#include "core/fail.hpp"
#include "direct/front_factors.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

using enum solver_method;
using kind = preconditioner_kind;

/// The most multiplications of a dense LU as the last resort. Its factors take a gigabyte.
constexpr double largest_dense_resort = work_of_dense_lu(12000);
/// The most multiplications of a sparse factorization that the user did not ask for.
constexpr double largest_sparse_resort = 5e12;

std::vector<candidate> factorizations(const matrix_facts& facts, bool tries_cholesky) {
  std::vector<candidate> all;
  const auto add = [&](kind factors, bool match) {
    all.push_back({{.method = direct,
                    .preconditioner = factors,
                    .fill = complete_fill,
                    .ordering = ordering::minimum_degree,
                    .match = match,
                    .any_ordering = true},
                   largest_sparse_resort});
  };
  if (tries_cholesky) add(kind::ic, false);
  if (facts.hermitian || facts.symmetric) {
    // A quasi-definite matrix factors stably as it is, with less fill.
    add(kind::ldl, !facts.full_diagonal);
  } else {
    add(kind::ilu, !facts.strong_diagonal || facts.badly_scaled);
  }
  return all;
}

std::vector<candidate> sparse_candidates(const matrix_facts& facts, bool definite,
                                         bool tries_cholesky) {
  std::vector<candidate> all;
  all.reserve(12);
  if (definite) {
    all.push_back({{cg, kind::ic}});
  } else {
    if (facts.full_diagonal) all.push_back({{bicgstab, kind::ilu}});
    all.push_back({{bicgstab, kind::ilu, 0, ordering::natural, true}});
  }
  if (definite) all.push_back({{cg, kind::ic, 2, ordering::reverse_cuthill_mckee}});
  all.push_back({{gmres, kind::ilu, 2, ordering::reverse_cuthill_mckee, true}});
  all.push_back({{bicgstab, kind::ilu, 4, ordering::reverse_cuthill_mckee, true}});
  std::ranges::copy(factorizations(facts, tries_cholesky), std::back_inserter(all));
  return all;
}

void add_dense_lu(std::vector<candidate>& all, const matrix_facts& facts,
                  std::optional<double> most_work) {
  all.push_back({{lu}, most_work});
  // Partial pivoting goes by size, so rows in different units can mislead it.
  if (facts.badly_scaled) all.push_back({{.method = lu, .match = true}, most_work});
}

/// The iterations cost next to nothing to try, and cannot be unstable as triangles can.
void add_last_resorts(std::vector<candidate>& all, const matrix_facts& facts) {
  const solver_method method = facts.definite() ? cg : bicgstab;
  if (facts.full_diagonal) all.push_back({{method, kind::jacobi}});
  if (!facts.definite()) all.push_back({{method, kind::none}});
  add_dense_lu(all, facts, largest_dense_resort);
}

/// Multigrid needs a diagonal of one sign, or a saddle point whose first block it suits.
std::optional<solver_step> multigrid_step(const matrix_facts& facts, const matrix_survey& survey,
                                          bool has_edges) {
  if (has_edges && facts.full_diagonal)
    return solver_step{facts.hermitian ? cg : bicgstab, kind::amg};
  if (survey.oscillatory) return std::nullopt;
  if (facts.full_diagonal && survey.constraints == 0 && (survey.diffusive || facts.hermitian))
    return solver_step{facts.hermitian ? cg : bicgstab, kind::amg};
  if (facts.hermitian && survey.diffusive && survey.constraints < 0.5)
    return solver_step{minres, kind::schur};
  return std::nullopt;
}

/// A Hermitian matrix whose diagonal is not positive is taken for a saddle point. MINRES needs a
/// definite preconditioner for it, and multigrid can serve only its first block.
void suit_saddle_point(solver_step& step, const matrix_facts& facts, const solver_options& o) {
  const bool unsaid = !o.preconditioner && o.fill.value_or(0) == 0 &&
                      o.ordering.value_or(ordering::natural) == ordering::natural;
  if (!facts.positive_diagonal &&
      ((o.method == minres && unsaid) || (o.preconditioner == kind::amg && facts.hermitian)))
    step.preconditioner = kind::schur;
  if (step.preconditioner == kind::schur && !o.method && step.method != cg)
    step.method = facts.hermitian && step.method != gmres ? minres : gmres;
}

/// Makes a sparse step keep to the user's choices. Returns false if it is of another kind.
bool constrain(candidate& r, const matrix_facts& facts, const solver_options& o) {
  solver_step& step = r.step;
  if (o.method == direct) {
    r.most_work.reset();
    if (step.method != direct) return false;
  } else if (o.method || o.preconditioner || o.fill) {
    if (step.method == direct) return false;
    step.method = o.method.value_or(step.method);
  }
  step.any_ordering = step.any_ordering && !o.ordering;
  const bool hermitian_method = entry_of(step.method).needs_hermitian;
  if (o.method && hermitian_method) step = {step.method, kind::ic, step.fill, step.ordering};
  step.preconditioner = o.preconditioner.value_or(step.preconditioner);
  suit_saddle_point(step, facts, o);
  step.fill = o.fill.value_or(step.fill);
  const preconditioner_entry& made = entry_of(step.preconditioner);
  if (!made.is_factorization)
    step = {step.method, step.preconditioner, 0, ordering::natural, step.match};
  // Multigrid's hints are for the matrix in its own order.
  const bool has_hints = has_modes(o) || o.block_size || o.multigrid.block_size;
  if (!made.has_levels || !has_hints) step.ordering = o.ordering.value_or(step.ordering);
  step.match = o.match.value_or(step.match);
  if (made.takes_matching) return !hermitian_method || !step.match;
  step.match = false;
  return !o.match.value_or(false) || !made.needs_hermitian;
}

/// Fill would join rows of one colour.
bool gains_from_colours(const solver_step& step) {
  return is_iterative(step.method) && preconditioner_of(step).is_factorization && step.fill == 0;
}

}  // namespace

std::optional<std::string_view> choice_needing_hermitian(const solver_options& o) {
  if (o.method && entry_of(*o.method).needs_hermitian) return entry_of(*o.method).title;
  if (o.preconditioner && entry_of(*o.preconditioner).needs_hermitian)
    return entry_of(*o.preconditioner, o.method == direct).title;
  return std::nullopt;
}

bool operator==(const solver_step& a, const solver_step& b) {
  return a.method == b.method && a.preconditioner == b.preconditioner && a.fill == b.fill &&
         a.any_ordering == b.any_ordering && (a.any_ordering || a.ordering == b.ordering) &&
         a.match == b.match && a.in_single == b.in_single;
}

void check_choices(const matrix_facts& facts, const solver_options& o) {
  require(o.fill.value_or(0) >= 0, "the level of fill cannot be negative");
  const std::optional<std::string_view> symmetric = choice_needing_hermitian(o);
  const extent first = first_index(o.numbering);
  const bool is_ldl = o.preconditioner == kind::ldl;
  require(!is_ldl || o.method == direct, "LDL^T goes only with the direct method");
  require(!symmetric || facts.hermitian || (is_ldl && facts.symmetric),
          "{0} needs a symmetric matrix, or a Hermitian one, but entry ({1}, {2}) does not mirror "
          "({2}, {1})",
          symmetric.value_or(""), facts.unmirrored.first + first, facts.unmirrored.second + first);
  require(o.method != triangular || facts.lower_triangular || facts.upper_triangular,
          "substitution needs a triangular matrix, and this one is not");
  const bool factored = entry_of(o.preconditioner.value_or(kind::ilu)).is_factorization;
  const bool iterative = is_iterative(o.method.value_or(gmres));
  require(!o.fill || (factored && iterative),
          "a level of fill goes only with the preconditioners ILU and IC");
  require(iterative || !o.preconditioner || (o.method == direct && factored),
          "that preconditioner goes only with CG, MINRES, BiCGStab and GMRES");
  require(!o.match.value_or(false) || !o.preconditioner || !entry_of(*o.preconditioner).has_nodes,
          "a matching would break up the nodes that multigrid and block preconditioners work on");
  require(iterative || o.method == direct || (!o.ordering && !o.match),
          "an ordering or a matching goes only with a sparse factorization");
  check_pivot_options(o.pivot_tolerance, o.pivot_threshold);
  require(!o.match.value_or(false) || !symmetric || is_ldl,
          "a matching would spoil the symmetry that CG and IC need");
}

std::vector<std::string> unused_options(const solver_options& o, const krylov_options& of_solve,
                                        const attempt_summary& last, element_type type) {
  const preconditioner_entry& made = preconditioner_of(last.step);
  const amg_options& given = o.multigrid;
  const amg_options usual;
  const bool pivots = made.is_complete && made.complete_kind != factorization::cholesky;
  const bool in_single = made.is_complete ? last.step.in_single : made.takes_single_precision();
  // A node needs an unknown for each dimension.
  const bool has_bodies = last.hierarchy && given.coordinates &&
                          (given.near_null || given.gradient ||
                           last.hierarchy->block_size() >= given.coordinates->cols());
  std::vector<std::string> names;
  for (const auto& [name, is_unused] :
       {std::pair{"single_precision", o.single_precision == true && is_double(type) && !in_single},
        {"block_size", (o.block_size || given.block_size) && !made.has_nodes},
        {"coordinates", given.coordinates && !has_bodies},
        {"near_null", given.near_null && !made.has_levels},
        {"gradient", given.gradient && !made.has_levels},
        {"ordering", made.has_levels && o.ordering && o.ordering != last.step.ordering},
        {"smoother", given.smoother != usual.smoother && !made.has_levels},
        {"sweeps", given.sweeps != usual.sweeps && !made.has_levels},
        {"strength_threshold",
         given.strength_threshold != usual.strength_threshold && !made.has_levels},
        {"pivot_tolerance", o.pivot_tolerance && !pivots},
        {"pivot_threshold", o.pivot_threshold && !pivots},
        {"use_initial_guess", of_solve.use_initial_guess && !is_iterative(last.step.method)},
        {"restart", of_solve.restart != krylov_options().restart && last.step.method != gmres}})
    if (is_unused) names.emplace_back(name);
  return names;
}

bool leaves_all_choices(const solver_options& o) {
  return !o.method && !o.preconditioner && !o.fill && !o.ordering && !o.match;
}

std::vector<candidate> candidates_for(matrix_analysis& matrix, const solver_options& o,
                                      bool colours_first) {
  const matrix_facts& facts = matrix.facts();
  const bool free = leaves_all_choices(o);
  if (o.method == triangular || (free && facts.triangular())) return {{{triangular}}};
  if (o.method == cholesky) return {{{cholesky}}};

  std::vector<candidate> all;
  all.reserve(20);
  const bool definite = facts.definite() && !o.match.value_or(false);
  // A dense factorization would end at the zero pivot that a null vector leaves.
  const bool dense_first = free && facts.crowded() && !matrix.is_singular();
  if (dense_first && definite) all.push_back({{cholesky}});
  if (o.method == lu || dense_first) add_dense_lu(all, facts, std::nullopt);
  if (o.method == lu) return all;

  // If there is no memory for a dense matrix, there may still be for the sparse steps.
  const bool tries_cholesky =
      definite && !matrix.is_singular() && (facts.crowded() || !matrix.survey().oscillatory);
  if (free && !facts.crowded())
    if (const auto step = multigrid_step(facts, matrix.survey(), o.multigrid.gradient.has_value()))
      all.push_back({*step});
  for (candidate r : sparse_candidates(facts, definite, tries_cholesky)) {
    if (!constrain(r, facts, o)) continue;
    if (std::exchange(colours_first, false) && !o.ordering && gains_from_colours(r.step)) {
      all.push_back(r);
      all.back().step.ordering = ordering::multicolour;
    }
    all.push_back(r);
  }
  if (free) add_last_resorts(all, facts);
  return all;
}

}  // namespace clsolve::detail
