#include "bench/peers.hpp"
#include "bench/process.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

namespace clsolve::bench {
namespace {

namespace fs = std::filesystem;

fs::path program() { return built_file("clsolve-bench-petsc"); }

}  // namespace

entrant petsc_entrant(const shared<sparse_work>& work, const std::string& problem, unsigned ranks,
                      const std::vector<std::string>& options) {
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
  const std::string problem = fmt::format("{}:{}", symmetric ? "poisson3d" : "convection3d", side);
  return {"petsc",
          {petsc_entrant(work, problem, 1, options),
           petsc_entrant(work, problem, std::thread::hardware_concurrency(), options)}};
}

peer petsc_multigrid(const shared<sparse_work>& work, const std::string& problem, bool symmetric,
                     bool elastic, const std::string& for_all) {
  peer all{"petsc", {}};
  if (!fs::exists(program())) return all;
  const auto add = [&](const std::string& settings, const std::string& preconditioner) {
    std::istringstream words(for_all + " " + preconditioner +
                             (symmetric ? " -ksp_type cg" : " -ksp_type bcgs -ksp_pc_side right"));
    all.entrants.push_back(petsc_entrant(work, problem, std::thread::hardware_concurrency(),
                                         {std::istream_iterator<std::string>(words), {}}));
    all.entrants.back().settings = settings;
  };
  for (const int aggressive : {0, 1})
    add(aggressive == 1 ? "BoomerAMG, aggressive" : "BoomerAMG",
        fmt::format(
            "-pc_type hypre {0}coarsen_type HMIS {0}interp_type ext+i {0}P_max 4 {0}agg_nl {1}{2}",
            "-pc_hypre_boomeramg_", aggressive,
            elastic
                ? " -pc_hypre_boomeramg_nodal_coarsen 6 -pc_hypre_boomeramg_vec_interp_variant 3"
                : ""));
  add("GAMG", "-pc_type gamg");
  add("GAMG with a threshold", "-pc_type gamg -pc_gamg_threshold 0.02");
  return all;
}

peer petsc_auxiliary_spaces(const shared<sparse_work>& work, const std::string& problem) {
  if (!fs::exists(program())) return {"petsc", {}};
  entrant ams = petsc_entrant(work, problem, std::thread::hardware_concurrency(),
                              {"-ksp_type", "cg", "-pc_type", "hypre", "-pc_hypre_type", "ams"});
  ams.settings = "AMS";
  return {"petsc", {ams}};
}

}  // namespace clsolve::bench
