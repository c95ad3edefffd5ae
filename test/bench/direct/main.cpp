// Each library runs in a process of its own, so that its threads and its memory are its own.

#include "bench/direct/contender.hpp"
#include "bench/openblas_kernels.hpp"
#include "bench/process.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <fstream>
#include <map>

namespace clsolve::bench {
namespace {

namespace fs = std::filesystem;

/// Each library's numbers for its orderings.
const std::map<std::string, std::vector<int>>& orderings() {
  static const std::map<std::string, std::vector<int>> all{
      {"clsolve", {0}},        {"clsolve-double", {1}},
      {"clsolve-auto", {2}},   {"cholmod", {2, 3}},  // AMD, METIS
      {"umfpack", {1, 3}},                           // AMD or COLAMD, METIS
      {"mumps", {2, 3, 4, 5}},                       // AMF, Scotch, PORD, METIS
      {"pardiso", {0, 3}}};                          // minimum degree, parallel METIS
  return all;
}

void keep_best(direct_measures& best, const direct_measures& m) {
  for (std::size_t k = 0; k < figure::count; ++k) best.at(k) = std::min(best.at(k), m.at(k));
}

/// Each measure in the ordering that is best for it.
direct_measures best_of(const std::string& problem, const std::string& library,
                        const direct_terms& terms, const std::vector<int>& settings) {
  const fs::path file = fs::temp_directory_path() / fmt::format("clsolve-direct-{}", getpid());
  direct_measures best = no_measures;
  for (const int setting : settings) {
    try {
      run_to_end({built_file("clsolve-bench-direct"), "--peer", library, "--setting",
                  std::to_string(setting), "--rounds", std::to_string(terms.rounds), "--columns",
                  std::to_string(terms.columns), fmt::format("--results={}", terms.results),
                  "--into", file, "--", problem});
    } catch (const std::runtime_error&) {
      if (library.starts_with("clsolve")) throw;
      continue;
    }
    direct_measures m{};
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&m), sizeof m);
    fs::remove(file);
    keep_best(best, m);
  }
  return best;
}

void print_measures(const std::string& name, const direct_measures& m) {
  fmt::print(stderr, "  {:<24}", name);
  for (const double value : m)
    fmt::print(stderr, "{:>10}", std::isnormal(value) ? fmt::format("{:.3f}", value) : "");
  fmt::print(stderr, "\n");
}

/// Geometric means of ratios.
class tally {
 public:
  explicit tally(std::string name) : name_(std::move(name)) {}

  void add(const direct_measures& ours, const direct_measures& theirs) {
    if (std::isinf(theirs[figure::to_x])) return;
    direct_measures ratios = no_measures;
    for (std::size_t k = 0; k < figure::count; ++k) {
      if (std::isinf(ours.at(k)) || std::isinf(theirs.at(k))) continue;
      ratios.at(k) = theirs.at(k) / ours.at(k);
      logarithms_.at(k) += std::log(ratios.at(k));
      ++counts_.at(k);
    }
    print_measures(name_, ratios);
    keep_best(least_, ratios);
  }
  void print() const {
    if (counts_[figure::to_x] == 0) return;
    direct_measures means = no_measures;
    for (std::size_t k = 0; k < figure::count; ++k)
      if (counts_.at(k) > 0) means.at(k) = std::exp(logarithms_.at(k) / counts_.at(k));
    fmt::print(stderr, "{}\n", name_);
    print_measures("geometric mean", means);
    print_measures("least", least_);
  }

 private:
  std::string name_;
  direct_measures logarithms_{};
  direct_measures counts_{};
  direct_measures least_ = no_measures;
};

constexpr std::array figure_names{"to x", "again", "columns", "units", "Schur", "diagonal", "MB"};

nlohmann::ordered_json json_of(const std::string& problem, const std::string& library,
                               const direct_measures& m) {
  nlohmann::ordered_json row{{"case", fs::path(problem).filename()}, {"library", library}};
  for (std::size_t k = 0; k < figure::count; ++k)
    if (std::isfinite(m.at(k))) row[figure_names.at(k)] = m.at(k);
  return row;
}

/// It prints a table on standard error as it goes.
nlohmann::ordered_json compare(const std::vector<std::string>& problems,
                               const std::vector<std::string>& peers, const direct_terms& terms,
                               std::optional<int> setting) {
  fmt::print(stderr, "{:<26}", "seconds");
  for (const char* name : figure_names) fmt::print(stderr, "{:>10}", name);
  fmt::print(stderr, "\n");
  auto rows = nlohmann::ordered_json::array();
  tally over_free("best free over clsolve");
  tally over_pardiso("pardiso over clsolve");
  for (const std::string& problem : problems) {
    fmt::print(stderr, "{}\n", problem);
    const direct_measures ours = best_of(problem, "clsolve", terms, {0});
    print_measures("clsolve", ours);
    rows.push_back(json_of(problem, "clsolve", ours));
    direct_measures best = no_measures;
    for (const std::string& peer : peers) {
      const bool is_ours = peer.starts_with("clsolve");
      const direct_measures theirs = best_of(
          problem, peer, terms, setting && !is_ours ? std::vector{*setting} : orderings().at(peer));
      if (std::isfinite(theirs[figure::to_x])) print_measures(peer, theirs);
      rows.push_back(json_of(problem, peer, theirs));
      if (peer == "pardiso") over_pardiso.add(ours, theirs);
      if (peer != "pardiso" && !is_ours) keep_best(best, theirs);
    }
    over_free.add(ours, best);
  }
  over_free.print();
  over_pardiso.print();
  return rows;
}

int run(int argc, char** argv) {
  CLI::App app("Times sparse factorizations beside other libraries.");
  std::vector<std::string> problems;
  std::vector<std::string> peers{"cholmod", "umfpack", "mumps", "pardiso"};
  direct_terms terms;
  std::optional<int> setting;
  std::string into;
  bool as_json = false;
  app.add_option("PROBLEM", problems,
                 "poisson2d:N, poisson3d:N, a Matrix Market file, or a folder with A.mtx and b.mtx")
      ->required();
  app.add_option("--peer", peers, "Only this peer")
      ->check(CLI::IsMember(orderings()))
      ->allow_extra_args(false);
  app.add_option("--rounds", terms.rounds, "Each time is the least of so many")
      ->check(CLI::Range(1, 100));
  app.add_option("--columns", terms.columns, "The right-hand sides of a block")
      ->check(CLI::Range(0, 10000));
  app.add_flag("--results", terms.results,
               "Also a Schur complement, and the inverse's diagonal in factorizations");
  app.add_option("--setting", setting, "Only the peer's ordering of this number");
  app.add_flag("--json", as_json, "Also print a JSON list");
  app.add_option("--into", into)->group("");
  CLI11_PARSE(app, argc, argv);
  if (into.empty()) {
    const nlohmann::ordered_json rows = compare(problems, peers, terms, setting);
    if (as_json) fmt::print("{}\n", rows.dump(2));
    return 0;
  }
  try {
    const direct_measures m = measure(problems.front(), peers.front(), setting.value_or(0), terms);
    std::ofstream(into, std::ios::binary).write(reinterpret_cast<const char*>(&m), sizeof m);
  } catch (const std::exception& e) {
    throw std::runtime_error(
        fmt::format("{} in its ordering {}: {}", peers.front(), setting.value_or(0), e.what()));
  }
  return 0;
}

}  // namespace
}  // namespace clsolve::bench

int main(int argc, char** argv) {
  try {
    clsolve::bench::choose_openblas_kernels(argv);
    return clsolve::bench::run(argc, argv);
  } catch (const std::exception& e) {
    std::fprintf(stderr, "clsolve-bench-direct: %s\n", e.what());
    return 1;
  }
}
