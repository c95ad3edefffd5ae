// clsolve inside other programs: ViennaCL's and PETSc's.

#include "bench/peers.hpp"
#include "bench/process.hpp"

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

}  // namespace

std::vector<bench_case> integration_cases() {
  return counted(counting::none, {{"viennacl-inplace-solve", 2048, viennacl_inplace_solve},
                                  {"viennacl-pipeline", 100, viennacl_pipeline, sized_by::side},
                                  {"petsc-ranks", 100, petsc_ranks, sized_by::side}});
}

}  // namespace clsolve::bench
