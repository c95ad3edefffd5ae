#include "bench/peers.hpp"
#include "bench/process.hpp"

#include <fmt/format.h>

#include <fstream>
#include <thread>

namespace clsolve::bench {
namespace {

namespace fs = std::filesystem;

fs::path program() { return built_file("clsolve-bench-petsc"); }

}  // namespace

entrant petsc_entrant(const shared<sparse_work>& work, const std::string& problem, int side,
                      unsigned ranks, const std::vector<std::string>& options) {
  // The time, and then x.
  const auto result = std::make_shared<std::vector<double>>(work->b.size() + 1);
  const auto run = [=] {
    const fs::path file = fs::temp_directory_path() / fmt::format("clsolve-petsc-{}", getpid());
    std::vector<std::string> words{"mpirun",
                                   "--allow-run-as-root",
                                   "--use-hwthread-cpus",
                                   "--mca",
                                   "btl",
                                   "self,vader",
                                   "-n",
                                   std::to_string(ranks),
                                   "-x",
                                   "OPENBLAS_NUM_THREADS=1",
                                   program(),
                                   problem,
                                   std::to_string(side),
                                   file};
    words.insert(words.end(), options.begin(), options.end());
    run_to_end(words);
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(result->data()), std::ssize(*result) * 8);
    fs::remove(file);
  };
  return {fmt::format("{} rank{}", ranks, ranks == 1 ? "" : "s"),
          [=] { std::ranges::fill(*result, 0); }, run,
          [=] { return work->is_solved_by({result->begin() + 1, result->end()}); },
          [=] { return result->front(); }};
}

peer petsc_solve(const shared<sparse_work>& work, int side, bool symmetric) {
  if (!fs::exists(program())) return {"petsc", {}};
  const std::vector<std::string> options{"-pc_type",     "bjacobi",
                                         "-ksp_type",    symmetric ? "cg" : "bcgs",
                                         "-sub_pc_type", symmetric ? "icc" : "ilu",
                                         "-ksp_pc_side", symmetric ? "left" : "right"};
  const std::string problem = symmetric ? "poisson3d" : "convection3d";
  return {"petsc",
          {petsc_entrant(work, problem, side, 1, options),
           petsc_entrant(work, problem, side, std::thread::hardware_concurrency(), options)}};
}

}  // namespace clsolve::bench
