#include "cases/dense_checks.hpp"
#include "cases/sparse_checks.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(limits, on_device)

// PoCL takes its cap from the environment, and the profile must find it.
BOOST_AUTO_TEST_CASE(small_groups_and_little_local_memory_give_right_results) {
  device_profile profile = ctx.device().profile(kernel_shape::gpu);
  const char* cap = std::getenv("POCL_MAX_WORK_GROUP_SIZE");
  if (cap != nullptr && ctx.device().platform() == "Portable Computing Language")
    BOOST_TEST(profile.group_size == std::stoi(cap));
  profile.local_memory = 16384;
  profile.clblast_crossover = 0;
  const context small = with_profile(profile);
  check_random_lu<float>(small, random, 129, 129, placing::columns);
  check_triangular_solve<float>(small, random, {129, 33});
  check_ilu<float, std::int32_t>(small, random, random_rows<float>(random, 129, 129, 40, true),
                                 index_base::zero);
  std::vector<float> x;
  BOOST_TEST(solver<float>(small, problems::poisson3d<float>(8))
                 .solve(random.vector<float>(512), x)
                 .converged());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
