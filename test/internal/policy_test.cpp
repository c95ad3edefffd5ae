#include <clsolve/error.hpp>

#include "accuracy/pace.hpp"
#include "methods/memory.hpp"
#include "solver/earlier_solutions.hpp"
#include "solver/explain.hpp"
#include "solver/planner.hpp"

#include <boost/test/unit_test.hpp>

namespace clsolve::detail {
namespace {

using words = std::vector<std::string>;

/// A matrix that is only its answers.
struct described_matrix : matrix_analysis {
  matrix_facts known{.size = 1'000'000,
                     .nonzeros = 7'000'000,
                     .lower_triangular = false,
                     .upper_triangular = false,
                     .full_diagonal = true,
                     .hermitian = false};
  /// A cube of diffusion.
  matrix_survey sample{.widest_level = 1e4, .growth = 0.67, .diffusive = true, .constraints = 0};
  bool moves_rows = false;
  bool floats = false;
  /// Nothing means that the ordering runs out of memory.
  std::optional<double> lu_work = 4e12;
  int orderings = 0;
  std::optional<solver_step> ordered;
  choice_terms terms{.profile = two_cores()};
  solver_options no_options;

  static device_profile two_cores() {
    device_profile profile = default_profile("cpu-256");
    profile.compute_units = 2;
    return profile;
  }
  void make_definite() { known.hermitian = known.positive_diagonal = true; }
  /// Of 250,000 unknowns.
  void make_plane() {
    known.size = 250'000;
    known.nonzeros = 1'750'000;
    sample.widest_level = 700;
    sample.growth = 0.5;
    lu_work = 2e9;
  }
  factor_size size_for(const solver_step& step) const {
    const double sides = preconditioner_of(step).needs_hermitian ? 1 : 2;
    const double work = lu_work.value_or(0) / 2;
    return {sides * work, sides * 0.7 * std::sqrt(work * static_cast<double>(known.size))};
  }

  const matrix_facts& facts() const override { return known; }
  const matrix_survey& survey() override { return sample; }
  bool is_singular() override { return floats; }
  bool matching_moves_rows() override { return moves_rows; }
  factor_size size_of_factors(const solver_step& step,
                              const phase_callback& /*progress*/) override {
    ++orderings;
    if (!lu_work) throw error(error_code::out_of_memory, "the ordering does not fit");
    ordered = step;
    return size_for(step);
  }
  std::optional<factor_size> known_size_of_factors(const solver_step& step) const override {
    return ordered == step ? std::optional(size_for(step)) : std::nullopt;
  }
};

std::string text_of(const planner::choice& c) { return solver_attempt({c.step, ""}).description(); }

/// The steps that are chosen if each fails.
words all_steps(planner& plan) {
  words steps;
  while (const auto chosen = plan.next()) {
    steps.push_back(text_of(*chosen));
    plan.note_tried(chosen->step);
  }
  return steps;
}

words all_steps(described_matrix& matrix, const solver_options& options = {}) {
  check_choices(matrix.known, options);
  planner plan(matrix, options, matrix.terms);
  return all_steps(plan);
}

std::string first_step(described_matrix& matrix, const solver_options& options = {}) {
  matrix.ordered.reset();
  return text_of(planner(matrix, options, matrix.terms).next().value_or(planner::choice{}));
}

std::string refusal_of(const matrix_facts& facts, const solver_options& options) try {
  check_choices(facts, options);
  return "";
} catch (const error& e) {
  return e.what();
}

/// The iteration at which a step is given up if its residual changes by `factor` each time, or 0.
extent given_up_at(planner& plan, const solver_step& step, double factor) {
  pace rate;
  for (double shortfall = 1e8; shortfall > 1;) {
    rate.note(shortfall *= factor);
    if (!plan.is_worth_finishing(step, 0, rate, 10000 - rate.iterations()))
      return rate.iterations();
    BOOST_REQUIRE(rate.iterations() < 10000);
  }
  return 0;
}

constexpr solver_step cg_with_amg{solver_method::cg, preconditioner_kind::amg};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(policy, described_matrix)

BOOST_AUTO_TEST_CASE(in_a_volume_the_first_step_suits_the_matrix_and_needs_no_ordering) {
  BOOST_TEST(first_step(*this) == "BiCGStab with AMG");
  make_definite();
  BOOST_TEST(first_step(*this) == "CG with AMG");
  sample.mass = 0.25;
  BOOST_TEST(first_step(*this) == "CG with Jacobi");
  sample.mass = 0;
  sample.constraints = 0.05;
  known.full_diagonal = known.positive_diagonal = false;
  BOOST_TEST(first_step(*this) == "MINRES with AMG and a Schur complement");
  known.full_diagonal = true;
  make_definite();
  known.size = 4000;
  BOOST_TEST(first_step(*this) == "dense Cholesky");
  known.hermitian = false;
  BOOST_TEST(first_step(*this) == "dense LU");
  known.lower_triangular = true;
  BOOST_TEST(first_step(*this) == "substitution");
  BOOST_TEST(orderings == 0);
}

BOOST_AUTO_TEST_CASE(in_a_plane_it_factors_unless_multigrid_should_be_quick) {
  make_definite();
  make_plane();
  known.m_matrix_sign = 1;
  BOOST_TEST(first_step(*this) == "CG with AMG");
  BOOST_TEST(orderings == 0);
  sample.node_size = 2;
  BOOST_TEST(first_step(*this).starts_with("sparse Cholesky"));
  floats = true;
  BOOST_TEST(first_step(*this).starts_with("sparse LDL^T"));
  floats = sample.diffusive = false;
  sample.oscillatory = true;
  BOOST_TEST(first_step(*this).starts_with("sparse LDL^T"));
}

BOOST_AUTO_TEST_CASE(hints_and_further_right_hand_sides_change_the_choice) {
  make_definite();
  make_plane();
  sample.node_size = 2;
  BOOST_TEST(first_step(*this).starts_with("sparse"));
  lu_work = 1e11;
  BOOST_TEST(first_step(*this, {.multigrid = {.coordinates = host_matrix<double>()}}) ==
             "CG with AMG");
  sample.locks = true;
  BOOST_TEST(first_step(*this, {.multigrid = {.coordinates = host_matrix<double>()}}) ==
             first_step(*this));
  make_plane();
  sample.node_size = 1;
  BOOST_TEST(!planner(*this, no_options, terms).instead_of(cg_with_amg, 10, false));
  terms.solves = 5;
  BOOST_TEST(first_step(*this).starts_with("sparse"));
  terms.solves = 20;
  BOOST_TEST(planner(*this, no_options, terms).instead_of(cg_with_amg, 10, false).has_value());
  // Nor does a guess that leaves one iteration to do call for factors.
  BOOST_TEST(!planner(*this, no_options, terms).instead_of(cg_with_amg, 1, false));
}

BOOST_AUTO_TEST_CASE(a_network_is_ordered_since_its_guess_may_be_far_too_high) {
  known.size = 50'000;
  known.nonzeros = 300'000;
  sample = {.widest_level = 3e4, .growth = 0.95, .constraints = 0};
  lu_work = 1e7;
  planner plan(*this, no_options, terms);
  const solver_step first = plan.next().value_or(planner::choice{}).step;
  BOOST_TEST((!is_iterative(first.method) || given_up_at(plan, first, 0.99) < 50));
  BOOST_TEST(orderings == 1);
  lu_work = 1e12;
  BOOST_TEST(first_step(*this).starts_with("BiCGStab"));
  // Fill would make its rows nearly dense.
  const words steps = all_steps(*this);
  BOOST_TEST(steps.back().starts_with("BiCGStab with ILU(4)"));
}

BOOST_AUTO_TEST_CASE(once_the_factorization_has_failed_iterations_follow) {
  make_plane();
  sample.diffusive = false;
  BOOST_TEST(
      all_steps(*this) ==
          (words{"sparse LU, matched, in minimum degree order", "BiCGStab with ILU(0)",
                 "BiCGStab with Jacobi", "GMRES with ILU(2), matched, in Cuthill-McKee order",
                 "BiCGStab", "BiCGStab with ILU(4), matched, in Cuthill-McKee order"}),
      boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(colours_come_first_unless_a_choice_rules_them_out) {
  const auto with_colours = [&](const solver_options& options) {
    described_matrix matrix;
    matrix.terms.colours_first = true;
    return all_steps(matrix, options);
  };
  words expected = all_steps(*this, {.fill = 0});
  expected.insert(expected.begin(), "BiCGStab with ILU(0), in multicolour order");
  const words found = with_colours({.fill = 0});
  BOOST_TEST((found.front() == expected.front() && std::ranges::is_permutation(found, expected)));
  for (const solver_options& options :
       {solver_options{.fill = 1}, solver_options{solver_method::direct},
        solver_options{.preconditioner = preconditioner_kind::jacobi}})
    BOOST_TEST(with_colours(options) == all_steps(*this, options));
}

BOOST_AUTO_TEST_CASE(cholesky_costs_half_of_lu) {
  make_definite();
  lu_work = 8e12;
  const words steps = all_steps(*this);
  BOOST_TEST(std::ranges::count(steps, "sparse Cholesky, in minimum degree order") == 1);
  BOOST_TEST(std::ranges::none_of(steps, [](const auto& s) { return s.starts_with("sparse LU"); }));
}

BOOST_AUTO_TEST_CASE(a_matching_is_tried_only_if_it_moves_rows) {
  const auto count = [&] {
    return std::ranges::count(all_steps(*this), "BiCGStab with ILU(0), matched");
  };
  BOOST_TEST(count() == 0);
  moves_rows = true;
  BOOST_TEST(count() == 1);
}

BOOST_AUTO_TEST_CASE(what_is_passed_over_is_recorded_once_with_its_cause) {
  for (const auto& [work, cause] : {std::pair{std::optional(1e15), "1.0e+15"},
                                    {std::nullopt, "does not fit"},
                                    {1e12, "the memory limit leaves"}}) {
    lu_work = work;
    ordered.reset();
    terms.bytes = 1'000'000'000;
    planner plan(*this, no_options, terms);
    BOOST_TEST(all_steps(plan).size() == 6U);
    const std::vector<skipped_step>& skipped = plan.skipped();
    BOOST_REQUIRE(skipped.size() == 2U);
    BOOST_TEST(skipped[0].for_memory == (work != 1e15));
    BOOST_TEST(skipped[0].reason.find(cause) != std::string::npos);
    BOOST_TEST((skipped[1].step.method == solver_method::lu));
  }
}

BOOST_AUTO_TEST_CASE(a_slow_step_is_come_back_to_when_the_others_are_slower) {
  lu_work = 1e15;
  planner plan(*this, no_options, terms);
  const solver_step first = plan.next().value_or(planner::choice{}).step;
  BOOST_TEST(given_up_at(plan, first, 0.9985) > 0);
  int others = 0;
  for (auto chosen = plan.next(); !(chosen && chosen->step == first); chosen = plan.next()) {
    BOOST_REQUIRE(chosen.has_value());
    BOOST_TEST(given_up_at(plan, chosen.value_or(planner::choice{}).step, 1) > 0);
    BOOST_REQUIRE(++others < 20);
  }
  BOOST_TEST(others > 0);
}

BOOST_AUTO_TEST_CASE(every_step_keeps_to_every_choice) {
  make_definite();
  for (const method_entry& method : all_methods()) {
    for (const preconditioner_entry& made : all_preconditioners()) {
      const solver_options options{method.method, made.kind};
      const bool suits = (is_iterative(method.method) && made.kind != preconditioner_kind::ldl) ||
                         (method.form == method_form::sparse_direct && made.is_factorization);
      BOOST_TEST(refusal_of(known, options).empty() == suits, method.name << " with " << made.name);
      if (!suits) continue;
      const std::vector<candidate> all = candidates_for(*this, options);
      BOOST_TEST(!all.empty());
      for (const candidate& r : all) {
        BOOST_TEST((r.step.method == method.method && r.step.preconditioner == made.kind));
        BOOST_TEST((made.is_factorization || r.step.fill == 0));
        BOOST_TEST((!r.step.match || (made.takes_matching && !method.needs_hermitian)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_choice_that_cannot_suit_is_refused_with_the_cause) {
  known.unmirrored = {4, 6};
  BOOST_TEST(
      refusal_of(known, {.method = solver_method::cg, .numbering = index_base::one}) ==
      "CG needs a symmetric matrix, or a Hermitian one, but entry (5, 7) does not mirror (7, 5)");
  BOOST_TEST(
      refusal_of(known, {.preconditioner = preconditioner_kind::ic}).starts_with("IC needs"));
  BOOST_TEST(refusal_of(known, {.preconditioner = static_cast<preconditioner_kind>(99)}) ==
             "there is no such preconditioner");
}

BOOST_AUTO_TEST_CASE(an_iteration_is_left_when_the_rest_would_cost_more_than_factors) {
  make_definite();
  const auto left_at = [&](double factor) {
    planner plan(*this, no_options, terms);
    return given_up_at(plan, cg_with_amg, factor);
  };
  // These need about 18 and 175 iterations. In a volume, factors would take far longer.
  BOOST_TEST(left_at(0.35) == 0);
  BOOST_TEST(left_at(0.9) == 0);
  BOOST_TEST(left_at(1.001) > 100);
  make_plane();
  BOOST_TEST(left_at(0.35) == 0);
  BOOST_TEST((left_at(0.9) >= 10 && left_at(0.9) < 40));
}

BOOST_AUTO_TEST_CASE(gmres_is_charged_for_its_two_bases) {
  const auto vectors = [](solver_method method, extent restart) {
    return bytes_for_vectors(element_type::float64, 984, method, restart) / 8000;
  };
  BOOST_TEST(vectors(solver_method::gmres, 40) - vectors(solver_method::gmres, 30) == 20);
  BOOST_TEST(vectors(solver_method::gmres, 5000) == vectors(solver_method::gmres, 984));
  BOOST_TEST(vectors(solver_method::cg, 40) == vectors(solver_method::cg, 30));
}

BOOST_AUTO_TEST_CASE(guesses_are_given_up_once_they_have_made_a_solve_much_longer) {
  guess_policy policy(true);
  const auto guesses_after = [&](bool from_earlier, extent iterations, bool is_up_to_date) {
    policy.note_start(from_earlier);
    policy.note_solved(iterations, is_up_to_date);
    return policy.guesses();
  };
  BOOST_TEST(guesses_after(false, 40, true));
  BOOST_TEST(guesses_after(true, 45, true));
  BOOST_TEST(guesses_after(true, 80, false));
  BOOST_TEST(!guesses_after(true, 80, true));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::detail
