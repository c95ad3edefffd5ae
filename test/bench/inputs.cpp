#include "bench/inputs.hpp"

#include <clsolve/matrix_market.hpp>

#include <fmt/format.h>

namespace clsolve::bench {

namespace fs = std::filesystem;

shared<sparse_work> with_random_solution(const host_matrix<double>& a) {
  const auto b =
      problems::product(a, problems::random_source(2).vector<double>(a.rows(), 0.5, 1.5));
  return std::make_shared<sparse_work>(a, std::vector<double>(b.begin(), b.end()));
}

std::vector<std::pair<std::string, shared<sparse_work>>> collection() {
  const char* data = std::getenv("CLSOLVE_TEST_DATA");
  if (data == nullptr) return {};
  std::vector<std::pair<std::string, shared<sparse_work>>> found;
  for (const fs::path& file :
       std::set<fs::path>(fs::directory_iterator(fs::path(data) / "matrices"), {})) {
    if (file.stem().extension() != ".mtx") continue;
    matrix_market_reader reader(file);
    if (reader.field() == matrix_field::complex) continue;
    found.emplace_back(file.stem().stem(), with_random_solution(reader.read<double>()));
  }
  return found;
}

std::set<fs::path> problem_folders() {
  const char* root = std::getenv("CLSOLVE_PROBLEMS");
  std::set<fs::path> found;
  if (root != nullptr) found.insert(fs::directory_iterator(root), {});
  std::erase_if(found, [](const fs::path& folder) { return !exists(folder / "A.mtx"); });
  return found;
}

std::vector<std::string> multigrid_problems(int side) {
  std::vector names{fmt::format("poisson2d:{}", std::lround(std::pow(side, 1.5))),
                    fmt::format("poisson3d:{}", side), fmt::format("convection3d:{}", side)};
  for (const fs::path& folder : problem_folders()) names.push_back(folder);
  return names;
}

}  // namespace clsolve::bench
