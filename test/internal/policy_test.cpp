#include <clsolve/error.hpp>

#include "solver/explain.hpp"
#include "solver/memory.hpp"
#include "solver/pace.hpp"
#include "solver/step_chooser.hpp"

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
  bool moves_rows = false;
  /// Nothing means that the ordering runs out of memory.
  std::optional<double> lu_work = 1e6;
  int orderings = 0;

  void make_definite() { known.hermitian = known.positive_diagonal = true; }

  const matrix_facts& facts() const override { return known; }
  bool matching_moves_rows() override { return moves_rows; }
  double work_of_factors(const solver_step& step) override {
    ++orderings;
    if (!lu_work) throw error(error_code::out_of_memory, "the ordering does not fit");
    return *lu_work / (preconditioner_of(step).needs_hermitian ? 2 : 1);
  }
};

std::string text_of(const step_chooser::choice& c) {
  return solver_attempt({c.step, ""}).description() + (c.patient ? " (patient)" : "");
}

/// The steps that are chosen if each fails.
words all_steps(step_chooser& chooser) {
  words steps;
  while (const auto chosen = chooser.next()) {
    steps.push_back(text_of(*chosen));
    chooser.note_tried(chosen->step);
  }
  return steps;
}

words all_steps(described_matrix& matrix, const solver_options& options = {}) {
  check_choices(matrix.known, options);
  step_chooser chooser(matrix, options);
  return all_steps(chooser);
}

std::string refusal_of(const matrix_facts& facts, const solver_options& options) try {
  check_choices(facts, options);
  return "";
} catch (const error& e) {
  return e.what();
}

/// The iteration at which residuals that fall by `factor` each time are given up, or 0.
int given_up_at(double factor) {
  pace watch(400, 1e-8);
  double residual = 1;
  for (int iteration = 1; residual > 1e-8; ++iteration) {
    watch.note(residual *= factor);
    if (watch.is_hopeless()) return iteration;
  }
  return 0;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(policy, described_matrix)

BOOST_AUTO_TEST_CASE(the_first_step_suits_the_matrix_and_needs_no_ordering) {
  const auto first = [&] {
    return text_of(step_chooser(*this, {}).next().value_or(step_chooser::choice{}));
  };
  BOOST_TEST(first() == "BiCGStab with ILU(0)");
  known.full_diagonal = false;
  BOOST_TEST(first() == "BiCGStab with ILU(0), matched");
  known.full_diagonal = true;
  make_definite();
  BOOST_TEST(first() == "CG with IC(0)");
  known.size = 4000;
  BOOST_TEST(first() == "dense Cholesky");
  known.hermitian = false;
  BOOST_TEST(first() == "dense LU");
  known.lower_triangular = true;
  BOOST_TEST(first() == "substitution (patient)");
  BOOST_TEST(orderings == 0);
}

BOOST_AUTO_TEST_CASE(a_cheap_factorization_comes_before_fill_and_a_costly_one_after) {
  const std::string lu = "sparse LU, matched, in minimum degree order";
  const std::string gmres = "GMRES with ILU(2), matched, in Cuthill-McKee order";
  const std::string bicgstab = "BiCGStab with ILU(4), matched, in Cuthill-McKee order";
  const std::string unmatched = "sparse LU, in minimum degree order";
  const std::string delayed = lu + ", with small pivots delayed";
  const std::string boosted = lu + ", with larger boosts";
  BOOST_TEST(all_steps(*this) ==
                 (words{"BiCGStab with ILU(0)", lu, unmatched, delayed, boosted, gmres, bicgstab}),
             boost::test_tools::per_element());
  lu_work = 1e11;
  BOOST_TEST(all_steps(*this) == (words{"BiCGStab with ILU(0)", gmres, bicgstab, lu, unmatched,
                                        delayed, boosted + " (patient)"}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(colours_come_first_unless_a_choice_rules_them_out) {
  described_matrix matrix;
  const auto with_colours = [&](const solver_options& options) {
    step_chooser chooser(matrix, options, true);
    return all_steps(chooser);
  };
  words expected = all_steps(matrix);
  expected.insert(expected.begin(), "BiCGStab with ILU(0), in multicolour order");
  BOOST_TEST(with_colours({}) == expected);
  for (const solver_options& options :
       {solver_options{.fill = 1}, solver_options{.ordering = ordering::natural},
        solver_options{solver_method::direct},
        solver_options{.preconditioner = preconditioner_kind::jacobi}})
    BOOST_TEST(with_colours(options) == all_steps(matrix, options));
  matrix.make_definite();
  BOOST_TEST(with_colours({}).at(0) == "CG with IC(0), in multicolour order");
  BOOST_TEST(with_colours({}).at(1) == "CG with IC(0)");
}

BOOST_AUTO_TEST_CASE(cholesky_costs_half_of_lu) {
  make_definite();
  lu_work = 8e12;
  const words steps = all_steps(*this);
  BOOST_TEST(std::ranges::count(steps, "sparse Cholesky, in minimum degree order") == 1);
  BOOST_TEST(std::ranges::none_of(steps, [](const auto& s) { return s.starts_with("sparse LU"); }));
}

BOOST_AUTO_TEST_CASE(a_matching_is_tried_only_if_it_moves_rows) {
  BOOST_TEST(all_steps(*this).at(1) != "BiCGStab with ILU(0), matched");
  moves_rows = true;
  BOOST_TEST(all_steps(*this).at(1) == "BiCGStab with ILU(0), matched");
}

BOOST_AUTO_TEST_CASE(what_is_passed_over_is_recorded_once_with_its_cause) {
  for (const bool for_memory : {false, true}) {
    lu_work = for_memory ? std::nullopt : std::optional(1e15);
    step_chooser chooser(*this, {});
    BOOST_TEST(all_steps(chooser).size() == 3U);
    const std::vector<skipped_step>& skipped = chooser.skipped();
    BOOST_REQUIRE(skipped.size() == 5U);
    BOOST_TEST(skipped[0].for_memory == for_memory);
    BOOST_TEST(skipped[0].reason.find(for_memory ? "does not fit" : "1.0e+15") !=
               std::string::npos);
    BOOST_TEST((skipped[4].step.method == solver_method::lu));
  }
}

BOOST_AUTO_TEST_CASE(the_best_slow_step_gets_one_more_go) {
  lu_work = 1e15;
  step_chooser chooser(*this, {});
  std::vector<step_chooser::choice> chosen;
  for (const double residual : {1e-3, 1e-6, 1e-4, 1e-7}) {
    chosen.push_back(chooser.next().value_or(step_chooser::choice{}));
    chooser.note_tried(chosen.back().step);
    chooser.note_slow(chosen.back().step, residual);
  }
  BOOST_TEST(text_of(chosen[3]) == text_of(chosen[1]) + " (patient)");
  BOOST_TEST(!chooser.next());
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
      const std::vector<rung> ladder = ladder_for(known, options);
      BOOST_TEST(!ladder.empty());
      for (const rung& r : ladder) {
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

BOOST_AUTO_TEST_CASE(only_an_iteration_that_will_not_arrive_is_given_up) {
  // These need about 175 and 1,800 iterations, and the patience is 400.
  BOOST_TEST(given_up_at(0.9) == 0);
  BOOST_TEST(given_up_at(0.99) == 40);
  BOOST_TEST(given_up_at(1e6) == 3);
}

BOOST_AUTO_TEST_CASE(gmres_is_charged_for_its_two_bases) {
  const auto vectors = [](solver_method method, extent restart) {
    return bytes_for_vectors(element_type::float64, 984, method, restart) / 8000;
  };
  BOOST_TEST(vectors(solver_method::gmres, 40) - vectors(solver_method::gmres, 30) == 20);
  BOOST_TEST(vectors(solver_method::gmres, 5000) == vectors(solver_method::gmres, 984));
  BOOST_TEST(vectors(solver_method::cg, 40) == vectors(solver_method::cg, 30));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::detail
