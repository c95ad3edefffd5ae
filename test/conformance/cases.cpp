#include "conformance/cases.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/test/results_collector.hpp>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>

#include <sstream>

namespace clsolve::conformance {
namespace {

namespace unit = boost::unit_test;

/// As a word that a shell leaves alone: `lu/solves<std__complex<float>>` is
/// `lu/solves/complex_float`.
std::string plain_name(std::string name) {
  boost::replace_all(name, "std__complex<", "complex_");
  boost::replace_all(name, "<", "/");
  boost::erase_all(name, ">");
  return boost::erase_all_copy(name, " ");
}

bool is_in(level depth, const std::string& name, bool uses_clblast) {
  if (depth == level::full) return true;
  if (name.starts_with("variants/clblast.float")) return depth == level::quick && uses_clblast;
  if (name.starts_with("variants/")) return false;
  if (depth == level::tiny) return !name.starts_with("accuracy/") && !name.starts_with("solvers/");
  // Most of a first run's time goes on building kernels, which each type and profile does anew.
  return !name.ends_with("/complex_float") && !name.ends_with("/complex_double") &&
         !name.starts_with("mixed/") && name != "lu/work_groups_of_any_size" &&
         name != "lu/vectors_of_any_width" &&
         name != "budgets/a_grid_may_be_far_larger_than_its_pieces";
}

struct case_collector : unit::test_tree_visitor {
  using test_tree_visitor::visit;
  void visit(const unit::test_case& c) override {
    found.emplace_back(plain_name(c.full_name()), c.p_id);
  }
  std::vector<std::pair<std::string, unit::test_unit_id>> found;
};

bool register_cases() {
  add_variants();
  return true;
}

}  // namespace

std::vector<listed_case> list_cases(level depth, const std::vector<kernel_shape>& shapes,
                                    bool uses_clblast) {
  // A driver's threads may be the ones to fault, and Boost.Test's handlers cannot recover from
  // that.
  static std::array<std::string, 4> words{"clsolve-conformance", "--catch_system_errors=no",
                                          "--color_output=no", "--report_level=no"};
  static std::array arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  unit::framework::init(register_cases, arguments.size(), arguments.data());
  unit::framework::finalize_setup_phase();
  case_collector all;
  unit::traverse_test_tree(unit::framework::master_test_suite(), all, true);

  std::vector<listed_case> cases;
  for (const kernel_shape shape : shapes)
    for (const auto& [name, id] : all.found)
      if (is_in(depth, name, uses_clblast))
        cases.push_back({(shape == kernel_shape::cpu ? "cpu/" : "gpu/") + name, shape, id});
  return cases;
}

void run_case(const listed_case& c, case_result& result) {
  static std::ostringstream log;
  log.str("");
  unit::unit_test_log.set_stream(log);
  unit::framework::run(c.id, false);
  const unit::test_results& checks = unit::results_collector.results(c.id);
  const std::string skipped = test::take_skip_reason();

  constexpr std::size_t longest_reason = 4000;
  const bool explained = !skipped.empty() || test::tiny();
  if (!checks.passed()) {
    result.outcome = verdict::failed;
    result.reason = boost::trim_copy(boost::erase_first_copy(log.str(), "Running 1 test case..."))
                        .substr(0, longest_reason);
  } else if (checks.p_assertions_passed == 0U && !explained) {
    result.outcome = verdict::failed;
    result.reason = "it checked nothing";
  } else if (checks.p_assertions_passed == 0U) {
    result.outcome = verdict::skipped;
    result.reason = skipped.empty() ? "too long for a simulator" : skipped;
  } else {
    result.outcome = verdict::passed;
    result.reason.clear();
  }
}

}  // namespace clsolve::conformance
