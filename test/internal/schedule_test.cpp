#include "sparse/schedule.hpp"
#include "problems/problems.hpp"
#include "runtime/pieces.hpp"

#include <boost/test/unit_test.hpp>

#include <set>

namespace clsolve::detail {
namespace {

pattern pattern_of(const host_matrix<float>& a) {
  pattern p;
  for (std::int32_t row = 0; row < a.rows(); ++row) {
    for (std::int32_t e = a.offsets()[row]; e < a.offsets()[row + 1]; ++e) p.add(a.columns()[e], e);
    p.end_row();
  }
  return p;
}

/// Most rows are short, and a few are long.
pattern random_pattern(problems::random_source& random, std::int32_t n) {
  std::vector<triplet<float>> entries;
  for (std::int32_t i = 0; i < n; ++i) {
    entries.push_back({i, i, 1});
    for (auto k = random.below(random.below(20) == 0 ? n : 4); k > 0; --k)
      entries.push_back({i, static_cast<std::int32_t>(random.below(n)), 1});
  }
  return pattern_of(host_matrix<float>::sparse(n, n, entries));
}

device_profile profile_of(const char* name) {
  device_profile profile = default_profile(name);
  profile.compute_units = 4;
  profile.task_size = 64;
  profile.group_size = 32;
  return profile;
}

std::set<std::int32_t> tasks_needed(const pattern& a, bool upper, const schedule& plan,
                                    const task& rows, const list<extent>& task_of) {
  std::set<std::int32_t> needed;
  for (std::int32_t slot = rows.first_slot; slot < rows.end_slot; ++slot)
    for (const std::int32_t column : a.side(plan.row(slot), upper))
      needed.insert(static_cast<std::int32_t>(task_of[column]));
  return needed;
}

/// A row may need one of an earlier stage; one of an earlier task, if the stage has a single group;
/// or, in the CPU shape, one of its own task. The lists of needs must name each other task.
void check_order(const pattern& a, bool upper, const kernel_target& target) {
  const schedule plan = make_schedule(a, upper, target);
  const index_list needs = needs_of(plan, a, upper);
  auto task_of = list<extent>::filled(a.size(), -1);
  extent next_task = 0;
  extent faults = 0;
  for (const stage& s : plan.stages) {
    BOOST_REQUIRE(s.first_task == next_task);
    for (; next_task < s.end_task; ++next_task) {
      const task& rows = plan.tasks[next_task];
      faults += !target.cpu() && (rows.end_slot - rows.first_slot) * rows.team > 32 ? 1 : 0;
      for (std::int32_t slot = rows.first_slot; slot < rows.end_slot; ++slot)
        faults += std::exchange(task_of[plan.row(slot)], next_task) == -1 ? 0 : 1;

      std::set<std::int32_t> needed = tasks_needed(a, upper, plan, rows, task_of);
      if (target.cpu()) needed.erase(static_cast<std::int32_t>(next_task));
      const extent limit = s.groups == 1 ? next_task : s.first_task;
      faults += std::ranges::count_if(needed, [&](extent t) { return t < 0 || t >= limit; });
      faults +=
          std::ranges::is_permutation(needs.range(needs[next_task], needs[next_task + 1]), needed)
              ? 0
              : 1;
    }
  }
  BOOST_TEST(faults == 0);
  BOOST_TEST(std::ranges::count(task_of, -1) == 0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(schedules)

BOOST_AUTO_TEST_CASE(each_row_comes_once_and_after_those_that_it_needs) {
  problems::random_source random(1);
  for (const char* name : {"cpu-256", "nvidia"}) {
    const device_profile profile = profile_of(name);
    for (const bool upper : {false, true}) {
      check_order(pattern_of(problems::poisson3d<float>(12)), upper,
                  {profile, element_type::float32});
      for (const std::int32_t n : {0, 1, 7, 300, 900})
        check_order(random_pattern(random, n), upper, {profile, element_type::complex_double});
    }
  }
}

BOOST_AUTO_TEST_CASE(a_grid_has_parallel_levels_and_a_chain_is_one_launch) {
  const pattern grid = pattern_of(problems::poisson3d<float>(24));
  std::vector<triplet<float>> entries{{0, 0, 1}};
  for (std::int32_t i = 1; i < 2000; ++i) entries.insert(entries.end(), {{i, i - 1, 1}, {i, i, 1}});
  const pattern chain = pattern_of(host_matrix<float>::sparse(2000, 2000, entries));
  for (const char* name : {"cpu-256", "nvidia"}) {
    const device_profile profile = profile_of(name);
    const kernel_target target{profile, element_type::float64};
    BOOST_TEST(
        std::ranges::max(make_schedule(grid, false, target).stages, {}, &stage::groups).groups >=
        4);
    BOOST_TEST(make_schedule(chain, false, target).stages.size() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(launches_by_ticket_keep_to_the_budget_and_have_their_leftovers) {
  const pattern grid = pattern_of(problems::poisson3d<float>(24));
  device_profile profile = profile_of("nvidia");
  const kernel_target target{profile, element_type::float32};
  const schedule plan = make_schedule(grid, false, target);
  BOOST_TEST(launches_for(plan, target).size() == plan.stages.size());
  profile.one_launch = true;
  BOOST_TEST(launches_for(plan, target).size() == 2U);

  profile.launch_work = 1'000'000;
  const std::vector<planned_launch> launches = launches_for(plan, target);
  BOOST_TEST(launches.size() > 2U);
  extent covered = 0;
  for (auto l = launches.begin(); l != launches.end(); ++l) {
    BOOST_TEST((l->work <= 1e6 && l->first_task == covered));
    covered = l->end_task;
    if (l->how != dealing::by_ticket) continue;
    ++l;
    BOOST_TEST((l->how == dealing::leftovers && l->groups == 1 && l->end_task == covered));
  }
  BOOST_TEST(covered == plan.tasks.count());
}

BOOST_AUTO_TEST_CASE(pieces_cover_a_grid_within_the_budget) {
  for (const auto& [shape, group] : {std::pair(kernel_shape::cpu, 1), {kernel_shape::gpu, 64}}) {
    for (const extents& groups : {extents{1000, 3, 1}, {7, 2, 200'000}}) {
      // Each group does 10 multiply-adds.
      const extent all = groups[0] * groups[1] * groups[2];
      extent covered = 0;
      for (const piece& p :
           pieces_of(groups, shape, group, 10.0 * static_cast<double>(all), 9000)) {
        const extent count = p.items[0] / group * p.items[1] * p.items[2];
        BOOST_REQUIRE(10 * count <= 9000);
        covered += count;
      }
      BOOST_TEST(covered == all);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::detail
