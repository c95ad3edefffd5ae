#include "fuzz/targets.hpp"
#include "support/setting.hpp"

namespace clsolve::test {
namespace {

std::string mutated(std::string input, random_source& random) {
  for (extent edits = 1 + random.below(3); edits > 0 && !input.empty(); --edits) {
    const extent at = random.below(std::ssize(input));
    const char from_elsewhere = input[random.below(std::ssize(input))];
    switch (random.below(5)) {
      case 0: input[at] = static_cast<char>(random.below(256)); break;
      case 1: input[at] = from_elsewhere; break;
      case 2: input.insert(at, 1, from_elsewhere); break;
      case 3: input.erase(at, 1); break;
      default: input.resize(at);
    }
  }
  return input;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mutations)

BOOST_AUTO_TEST_CASE(damaged_input_is_read_rightly_or_refused) {
  random_source random = seeded();
  for (const fuzz_target& target : fuzz_targets()) {
    BOOST_TEST_INFO_SCOPE(target.name);
    for (const std::string& seed : target.seeds()) {
      BOOST_TEST(target.check(seed));
      int accepted = 0;
      for (int round = 0; round < 300; ++round)
        if (target.check(mutated(seed, random))) ++accepted;
      BOOST_TEST(accepted < 300);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
