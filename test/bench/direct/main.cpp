// Each library runs in a process of its own, so that its threads and its memory are its own.

#include "bench/direct/contender.hpp"
#include "bench/openblas_kernels.hpp"
#include "bench/process.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <fstream>
#include <map>

namespace clsolve::bench {
namespace {

namespace fs = std::filesystem;

/// Each library's numbers for its orderings.
const std::map<std::string, std::vector<int>>& orderings() {
  static const std::map<std::string, std::vector<int>> all{
      {"clsolve", {0}},
      {"cholmod", {2, 3}},   // AMD, METIS
      {"umfpack", {1, 3}},   // AMD or COLAMD, METIS
      {"mumps", {2, 3, 4}},  // AMF, Scotch, PORD
      {"pardiso", {0, 3}}};  // minimum degree, parallel METIS
  return all;
}

void keep_best(direct_measures& best, const direct_measures& m) {
  best = {std::min(best.to_x, m.to_x), std::min(best.again, m.again),
          std::min(best.many_columns, m.many_columns), std::min(best.memory, m.memory)};
}

/// Each measure in the ordering that is best for it.
direct_measures best_of(const std::string& problem, const std::string& library, int rounds) {
  const fs::path file = fs::temp_directory_path() / fmt::format("clsolve-direct-{}", getpid());
  direct_measures best;
  for (const int setting : orderings().at(library)) {
    try {
      run_to_end({built_file("clsolve-bench-direct"), "--peer", library, "--setting",
                  std::to_string(setting), "--rounds", std::to_string(rounds), "--into", file, "--",
                  problem});
    } catch (const std::runtime_error&) {
      if (library == "clsolve") throw;
      continue;
    }
    direct_measures m;
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&m), sizeof m);
    fs::remove(file);
    keep_best(best, m);
  }
  return best;
}

void print_measures(const std::string& name, const direct_measures& m, double unit) {
  fmt::print("  {:<24}{:>10.3f}{:>10.3f}{:>12.3f}{:>10.2f}\n", name, m.to_x, m.again,
             m.many_columns, m.memory / unit);
  std::fflush(stdout);
}

/// Geometric means of ratios.
class tally {
 public:
  explicit tally(std::string name) : name_(std::move(name)) {}

  void add(const direct_measures& ours, const direct_measures& theirs) {
    if (std::isinf(theirs.to_x)) return;
    const direct_measures r{theirs.to_x / ours.to_x, theirs.again / ours.again,
                            theirs.many_columns / ours.many_columns, theirs.memory / ours.memory};
    print_measures(name_, r, 1);
    keep_best(least_, r);
    product_ = {product_.to_x * r.to_x, product_.again * r.again,
                product_.many_columns * r.many_columns, product_.memory * r.memory};
    ++count_;
  }
  void print() const {
    if (count_ == 0) return;
    const auto root = [&](double product) { return std::pow(product, 1.0 / count_); };
    fmt::print("{}\n", name_);
    print_measures("geometric mean",
                   {root(product_.to_x), root(product_.again), root(product_.many_columns),
                    root(product_.memory)},
                   1);
    print_measures("least", least_, 1);
  }

 private:
  std::string name_;
  direct_measures product_{1, 1, 1, 1};
  direct_measures least_;
  int count_ = 0;
};

void compare(const std::vector<std::string>& problems, const std::vector<std::string>& peers,
             int rounds) {
  fmt::print("{:<26}{:>10}{:>10}{:>12}{:>10}\n", "seconds and MB", "to x", "again", "64 columns",
             "memory");
  tally over_free("best free over clsolve");
  tally over_pardiso("pardiso over clsolve");
  for (const std::string& problem : problems) {
    fmt::print("{}\n", problem);
    const direct_measures ours = best_of(problem, "clsolve", rounds);
    print_measures("clsolve", ours, 1e6);
    std::map<std::string, direct_measures> theirs;
    for (const std::string& peer : peers) {
      theirs[peer] = best_of(problem, peer, rounds);
      if (std::isfinite(theirs[peer].to_x)) print_measures(peer, theirs[peer], 1e6);
    }
    direct_measures best;
    for (const char* peer : {"cholmod", "umfpack", "mumps"}) keep_best(best, theirs[peer]);
    best.memory = theirs["mumps"].memory;
    over_free.add(ours, best);
    over_pardiso.add(ours, theirs["pardiso"]);
  }
  over_free.print();
  over_pardiso.print();
}

int run(int argc, char** argv) {
  CLI::App app(
      "Times sparse factorizations beside other libraries. The best free peer's memory is "
      "always MUMPS's.");
  std::vector<std::string> problems;
  std::vector<std::string> peers{"cholmod", "umfpack", "mumps", "pardiso"};
  int rounds = 3;
  int setting = 0;
  std::string into;
  app.add_option("PROBLEM", problems, "poisson2d:N, poisson3d:N or a Matrix Market file")
      ->required();
  app.add_option("--peer", peers, "Only this peer")
      ->check(CLI::IsMember(orderings()))
      ->allow_extra_args(false);
  app.add_option("--rounds", rounds, "Each time is the least of so many")
      ->check(CLI::Range(1, 100));
  app.add_option("--setting", setting)->group("");
  app.add_option("--into", into)->group("");
  CLI11_PARSE(app, argc, argv);
  if (into.empty()) {
    compare(problems, peers, rounds);
    return 0;
  }
  try {
    const direct_measures m = measure(problems.front(), peers.front(), setting, rounds);
    std::ofstream(into, std::ios::binary).write(reinterpret_cast<const char*>(&m), sizeof m);
  } catch (const std::exception& e) {
    throw std::runtime_error(
        fmt::format("{} in its ordering {}: {}", peers.front(), setting, e.what()));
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
