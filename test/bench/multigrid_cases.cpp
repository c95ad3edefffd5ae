#include <clsolve/clsolve.hpp>

#include "bench/inputs.hpp"
#include "bench/named_problem.hpp"
#include "bench/peers.hpp"
#include "bench/process.hpp"

#include <fmt/format.h>

namespace clsolve::bench {
namespace {

namespace fs = std::filesystem;

/// `solve` has the set-up in it.
entrant timed(const context& ctx, const shared<sparse_work>& work, const std::string& settings,
              const std::function<solve_report(device_system&)>& solve) {
  const auto s = std::make_shared<device_system>(ctx, *work);
  return {settings, [=] { s->x.write(work->b); }, [=] { (void)solve(*s); },
          [=] { return work->is_solved_by(s->x.read()); }};
}

contest multigrid_on(const context& ctx, const std::string& name) {
  named_problem problem(name);
  const bool symmetric = !matrix_properties(problem.a).first_unmirrored();
  const bool elastic = problem.block_size() > 1;
  const amg_options options{.near_null = problem.near_null};
  const auto work = std::make_shared<sparse_work>(std::move(problem.a), problem.b);
  work->most_rounding = 10 * sparse_work::tolerance;
  const auto solve = [=](device_system& s) {
    const amg<double> m(ctx, s.a, options);
    return symmetric ? cg(ctx, s.a, m, s.b, s.x, plain_test)
                     : bicgstab(ctx, s.a, m, s.b, s.x, plain_test);
  };
  return {timed(ctx, work, fs::path(name).filename(), solve),
          {petsc_multigrid(work, name, symmetric, elastic), viennacl_amg(ctx, work, symmetric)}};
}

contest multigrid_cube(const context& ctx, int side) {
  return multigrid_on(ctx, fmt::format("poisson3d:{}", side));
}

contest multigrid_all(const context& ctx, int side) {
  contest all;
  for (const std::string& name : multigrid_problems(side))
    all.parts.push_back(multigrid_on(ctx, name));
  return all;
}

/// The plug-in on two ranks, beside PETSc's multigrids on the same parts, and beside the library in
/// one process. All start from the host's arrays, and test only the residual.
contest multigrid_on_ranks(const context& ctx, int side) {
  const fs::path plugin = built_file("../lib/libclsolve_petsc.so");
  contest all;
  for (const std::string& name : multigrid_problems(side)) {
    named_problem problem(name);
    if (!exists(plugin) || problem.gradient) continue;
    const bool symmetric = !matrix_properties(problem.a).first_unmirrored();
    const bool elastic = problem.block_size() > 1;
    const amg_options options{.near_null = problem.near_null};
    const auto work = std::make_shared<sparse_work>(std::move(problem.a), problem.b);
    work->most_rounding = 10 * sparse_work::tolerance;
    entrant ours = petsc_entrant(
        work, name, 2,
        {"-partition", "-dll_append", plugin, "-pc_type", "clsolve", "-pc_clsolve_preconditioner",
         "amg", "-ksp_type", "clsolve", "-ksp_clsolve_method", symmetric ? "cg" : "bicgstab",
         "-ksp_clsolve_componentwise", "false"});
    ours.settings = fs::path(name).filename();
    const auto x = std::make_shared<std::vector<double>>();
    const auto alone = [=] {
      device_system s(ctx, *work);
      const amg<double> m(ctx, s.a, options);
      (void)(symmetric ? cg(ctx, s.a, m, s.b, s.x, plain_test)
                       : bicgstab(ctx, s.a, m, s.b, s.x, plain_test));
      *x = s.x.read();
    };
    all.parts.push_back(
        {ours,
         {petsc_multigrid(work, name, symmetric, elastic, "-partition"),
          {"one-process",
           {{"", [=] { x->clear(); }, alone, [=] { return work->is_solved_by(*x); }}}}}});
  }
  return all;
}

/// A cycle's result is right if it is that of a hierarchy made for the same values.
template <bool Refreshes>
contest multigrid_step(const context& ctx, int side) {
  const auto work = std::make_shared<const operator_work>(problems::poisson3d<double>(side), false);
  const auto s = std::make_shared<device_system>(ctx, *work);
  const auto earlier = std::make_shared<const buffer<double>>(ctx, work->earlier_values());
  const auto m = std::make_shared<amg<double>>(ctx, s->a);
  const auto cycle = [=] {
    m->apply(s->b, s->x);
    return s->x.read();
  };
  const auto expected = std::make_shared<const std::vector<double>>(cycle());
  const auto finished = [=](const std::function<void()>& step) {
    return [=] {
      step();
      ctx.finish();
    };
  };
  if (!Refreshes)
    return {{"", [=] { s->x.write(work->b); }, finished([=] { m->apply(s->b, s->x); }),
             [=] { return s->x.read() == *expected; }},
            {viennacl_spmv(ctx, work)}};
  const auto spoil = finished([=] { m->refresh(*earlier); });
  const auto is_right = [=] { return cycle() == *expected; };
  return {{"", spoil, finished([=] { m->refresh(s->a.view().values()); }), is_right},
          {{"set-up", {{"", spoil, finished([=] { *m = amg<double>(ctx, s->a); }), is_right}}}}};
}

contest single_ilu(const context& ctx, int side) {
  const auto work = std::make_shared<const sparse_work>(problems::convection3d<double>(side));
  const auto in = [&](bool single) {
    return timed(ctx, work, "", [=](device_system& s) {
      return bicgstab(ctx, s.a, ilu<double>(ctx, s.a, {.single_precision = single}), s.b, s.x,
                      plain_test);
    });
  };
  return {in(true), {petsc_solve(work, side, false), {"double", {in(false)}}}};
}

/// The factorization and fifty solves with it, on each problem that has blocks. Both kinds of
/// factors are the same matrix if the blocks are full.
contest block_factors(const context& ctx, int /*size*/) {
  contest all;
  for (const fs::path& folder : problem_folders()) {
    const named_problem problem(folder);
    if (problem.block_size() == 1) continue;
    const auto work = std::make_shared<const operator_work>(problem.a, true);
    const auto s = std::make_shared<device_system>(ctx, *work);
    const auto blocks = std::make_shared<bsr_matrix<double>>(ctx, s->a, problem.block_size());
    const auto with = [&](const std::function<any_preconditioner<double>()>& make) {
      const auto run = [=] {
        const any_preconditioner<double> m = make();
        for (int k = 0; k < 50; ++k) m.apply(s->b, s->x);
        ctx.finish();
      };
      return entrant{folder.filename(), [=] { s->x.write(work->b); }, run,
                     [=] { return work->gives(s->x.read()); }};
    };
    all.parts.push_back({with([=] { return block_ilu<double>(ctx, *blocks); }),
                         {{"scalar", {with([=] { return ilu<double>(ctx, s->a); })}}}});
  }
  return all;
}

}  // namespace

std::vector<bench_case> multigrid_cases() {
  return {{"amg", 100, multigrid_all, sized_by::side, counting::none},
          {"amg-ranks", 100, multigrid_on_ranks, sized_by::side, counting::none},
          {"amg-poisson", 100, multigrid_cube, sized_by::side},
          {"amg-cycle", 100, multigrid_step<false>, sized_by::side},
          {"amg-refresh", 100, multigrid_step<true>, sized_by::side},
          {"ilu0-single", 100, single_ilu, sized_by::side},
          {"block-ilu0", 0, block_factors, sized_by::nothing, counting::none}};
}

}  // namespace clsolve::bench
