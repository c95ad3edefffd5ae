// clsolve-fuzz --TARGET CORPUS [LIBFUZZER OPTION...]. The folder CORPUS first gets the seeds.

#include "fuzz/targets.hpp"
#include "support/scratch_folder.hpp"

#include <cstdint>
#include <cstdlib>

namespace {
const clsolve::test::fuzz_target* chosen = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const auto& target : clsolve::test::fuzz_targets())
    if (*argc > 2 && (*argv)[1] == "--" + std::string(target.name)) chosen = &target;
  if (chosen == nullptr) std::exit(2);
  const std::filesystem::path corpus = (*argv)[2];
  int number = 0;
  if (std::filesystem::is_directory(corpus))
    for (const std::string& seed : chosen->seeds())
      clsolve::test::overwrite(corpus / std::to_string(++number), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->check({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
