#define BOOST_TEST_MODULE clsolve
#include "support/setting.hpp"

#include <cstdlib>

namespace clsolve::test {

struct from_environment {
  static void setup() {
    const char* seed = std::getenv("CLSOLVE_TEST_SEED");
    use({.tiny = std::getenv("CLSOLVE_TEST_TINY") != nullptr,
         .seed = seed != nullptr ? std::stoull(seed) : 1});
  }
  /// Releases the context while the driver is still loaded.
  static void teardown() { use({.tiny = tiny()}); }
};

BOOST_TEST_GLOBAL_FIXTURE(from_environment);

}  // namespace clsolve::test
