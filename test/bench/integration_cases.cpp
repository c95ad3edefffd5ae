// clsolve inside other programs: ViennaCL's, PETSc's, and any that has only just started.

#include <clsolve/matrix_market.hpp>

#include "bench/peers.hpp"
#include "bench/process.hpp"
#include "support/scratch_folder.hpp"

namespace clsolve::bench {
namespace {

contest viennacl_inplace_solve(const context& ctx, int n) {
  const auto work = std::make_shared<const triangular_work<double>>(n, n);
  return {adapter_trsm(ctx, work), {viennacl_trsm(ctx, work)}};
}

contest viennacl_pipeline(const context& ctx, int side) {
  const auto work = std::make_shared<const sparse_work>(problems::convection3d<double>(side));
  return {adapter_bicgstab(ctx, work), {viennacl_bicgstab(ctx, work)}};
}

contest petsc_ranks(const context& /*ctx*/, int side) {
  const std::filesystem::path plugin = built_file("../lib/libclsolve_petsc.so");
  if (!exists(plugin)) return {};
  const auto work = std::make_shared<const sparse_work>(problems::convection3d<double>(side));
  const auto with = [&](std::vector<std::string> options) {
    options.insert(options.end(),
                   {"-ksp_type", "bcgs", "-ksp_pc_side", "right", "-pc_type", "bjacobi"});
    return petsc_entrant(work, "convection3d:" + std::to_string(side), 2, options);
  };
  return {with({"-sub_pc_type", "clsolve", "-dll_append", plugin}),
          {{"petsc", {with({"-sub_pc_type", "ilu"})}}}};
}

/// The whole of a new process that solves once, with nothing in the driver's own cache.
contest warm_start(const context& /*ctx*/, int side) {
  if (!exists(built_file("clsolve"))) return {};
  const auto scratch = std::make_shared<const test::scratch_folder>();
  const auto work = std::make_shared<const sparse_work>(problems::convection3d<double>(side));
  const std::filesystem::path b = scratch->path / "b.mtx";
  const std::filesystem::path x = scratch->path / "x.mtx";
  write_matrix_market(b, host_matrix<double>::dense(work->a.rows(), 1, work->b));
  const auto process = [=](bool cached) -> entrant {
    const std::filesystem::path driver = scratch->path / "driver";
    std::vector<std::string> words{"env",
                                   "--unset=CLSOLVE_NO_CACHE",
                                   "XDG_CACHE_HOME=" + (scratch->path / "ours").string(),
                                   "POCL_CACHE_DIR=" + driver.string(),
                                   "CUDA_CACHE_DISABLE=1",
                                   "MESA_SHADER_CACHE_DISABLE=true",
                                   "NEO_CACHE_PERSISTENT=0",
                                   built_file("clsolve"),
                                   "solve",
                                   "convection3d:" + std::to_string(side),
                                   "-b",
                                   b,
                                   "-o",
                                   x};
    if (!cached) words.emplace_back("--no-cache");
    const auto prepare = [=] {
      remove_all(scratch->path / "driver");
      remove(x);
    };
    return {
        "", prepare, [=] { run_to_end(words); },
        [=] { return exists(x) && work->is_solved_by(read_matrix_market<double>(x).values()); }};
  };
  return {process(true), {{"cold", {process(false)}}}};
}

}  // namespace

std::vector<bench_case> integration_cases() {
  return counted(counting::none, {{"viennacl-inplace-solve", 2048, viennacl_inplace_solve},
                                  {"viennacl-pipeline", 100, viennacl_pipeline, sized_by::side},
                                  {"petsc-ranks", 100, petsc_ranks, sized_by::side},
                                  {"warm-start", 20, warm_start, sized_by::nothing}});
}

}  // namespace clsolve::bench
