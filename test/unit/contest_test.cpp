// The benchmark's referee.

#include "bench/contest.hpp"

#include <boost/test/unit_test.hpp>

#include <memory>

namespace clsolve::bench {
namespace {

/// One that `works` does so on every run, and any other only on its first.
entrant runner(const std::string& name, bool spoils_result = true, bool works = true) {
  const auto done = std::make_shared<bool>(false);
  const auto runs = std::make_shared<int>(0);
  return {name, [=] { *done = *done && !spoils_result; },
          [=] { *done = *done || works || ++*runs == 1; }, [=] { return *done; }};
}

entrant idler(const std::string& name, bool gives_up = false) {
  return {name, [] {}, [] {}, [] { return false; }, nullptr, [=] { return gives_up; }};
}

result race_all(const std::vector<std::pair<entrant, entrant>>& pairs) {
  contest whole;
  for (const auto& [ours, theirs] : pairs) whole.parts.push_back({ours, {{"peer", {theirs}}}});
  return race_parts(whole, 0, [](const std::string&, const result&) {});
}

void check_stopped(const std::function<void()>& action, const std::string& message) {
  BOOST_CHECK_EXCEPTION(action(), std::runtime_error,
                        [&](const auto& e) { return e.what() == message; });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(contests)

BOOST_AUTO_TEST_CASE(doing_nothing_fails) {
  const peer sound{"peer", {runner("")}};
  check_stopped([&] { race(idler(""), sound); }, "clsolve gave a wrong result");
  check_stopped([&] { race(runner("", true, false), sound); }, "clsolve gave a wrong result");
  check_stopped([] { race(runner(""), {"peer", {idler("")}}); }, "peer gave no right result");
}

BOOST_AUTO_TEST_CASE(a_result_that_outlives_its_run_is_refused) {
  const auto stale = [] { return runner("", false); };
  const std::string ours = "clsolve would pass by doing nothing";
  check_stopped([&] { race(stale(), {"peer", {runner("")}}); }, ours);
  check_stopped([&] { slowest({stale()}); }, ours);
  check_stopped([&] { race_all({{stale(), runner("")}}); }, ours);
  check_stopped([&] { race(runner(""), {"peer", {stale()}}); }, "peer would pass by doing nothing");
}

BOOST_AUTO_TEST_CASE(no_part_is_dropped_in_silence) {
  check_stopped([] { race_all({{idler("a"), runner("")}}); }, "clsolve gave a wrong result on a");
  const result r = race_all({{runner("a"), runner("")},
                             {idler("b", true), runner("")},
                             {runner("c"), idler("")},
                             {idler("d", true), idler("")}});
  BOOST_TEST(r.settings == "geometric mean over 1 of 4");
  const std::vector<std::string> expected{
      "b, which only peer solves", "c, which only clsolve solves", "d, which neither solves"};
  BOOST_TEST(r.left_out == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::bench
