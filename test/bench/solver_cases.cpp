#include <clsolve/clsolve.hpp>

#include "bench/inputs.hpp"
#include "bench/named_problem.hpp"

#include <chrono>

// `solver` with no options, from the host's arrays to the host's x.

namespace clsolve::bench {
namespace {

const solver_options only_direct{solver_method::direct};

/// The matrix is handed over, as a caller would who has no more use for it. A first run that takes
/// over `patience` seconds counts as wrong.
entrant automatic(const context& ctx, const shared<sparse_work>& work, const std::string& name,
                  const solver_options& options = {}, double patience = HUGE_VAL) {
  const auto a = std::make_shared<host_matrix<double>>();
  const auto x = std::make_shared<std::vector<double>>();
  const auto allowed = std::make_shared<std::chrono::duration<double>>(patience);
  const auto run = [=] {
    const auto start = std::chrono::steady_clock::now();
    const auto in_time = [&](const solve_progress& /*now*/) {
      return std::chrono::steady_clock::now() - start < *allowed;
    };
    const solver_report report =
        solver<double>(ctx, std::move(*a), options).solve(work->b, *x, {.progress = in_time});
    if (!report.ok() && report.outcome() != solve_outcome::ill_conditioned) x->clear();
    *allowed = std::chrono::duration<double>::max();
  };
  const auto prepare = [=] {
    *a = work->a;
    x->clear();
  };
  return {name, prepare, run, [=] { return work->is_solved_by(*x); }};
}

shared<sparse_work> work_named(const std::string& name, double most_rounding) {
  named_problem problem(name);
  const auto work = std::make_shared<sparse_work>(std::move(problem.a), problem.b);
  work->most_rounding = most_rounding;
  return work;
}

contest auto_choice(const context& ctx, int side) {
  contest all;
  for (const std::string& name : multigrid_problems(side)) {
    // On a large `jump2d`, rounding the exact x leaves a residual of 1e-6.
    const shared<sparse_work> work = work_named(name, 1e-5);
    const double patience = 0.3 + 1.5e-6 * static_cast<double>(work->a.values().size());
    const auto with = [&](const std::string& settings, const solver_options& options) {
      return automatic(ctx, work, settings, options, patience);
    };
    all.parts.push_back(
        {automatic(ctx, work, std::filesystem::path(name).filename()),
         {{"by-hand",
           {with("direct", only_direct), with("AMG", {.preconditioner = preconditioner_kind::amg}),
            with("ILU0 or IC0", {.fill = 0})}}}});
  }
  return all;
}

/// The peers get the problem's hints in either case.
template <bool Hinted>
contest auto_multigrid(const context& ctx, int side) {
  contest all;
  for (const std::string& name : multigrid_problems(side)) {
    const shared<sparse_work> work = work_named(name, 10 * sparse_work::tolerance);
    const bool symmetric = !matrix_properties(work->a).first_unmirrored();
    const named_problem given(name);
    solver_options options;
    if (Hinted)
      options.multigrid = {.near_null = given.near_null,
                           .coordinates = given.coordinates,
                           .gradient = given.gradient};
    all.parts.push_back(
        {automatic(ctx, work, std::filesystem::path(name).filename(), options),
         {given.gradient ? petsc_auxiliary_spaces(work, name)
                         : petsc_multigrid(work, name, symmetric, given.block_size() > 1)}});
  }
  return all;
}

/// Twelve implicit steps from a state of zero, whose matrices are M + 2 (1 + i / 100) K.
shared<std::vector<sparse_work>> steps_of(const context& ctx, const std::filesystem::path& folder) {
  const named_problem k(folder);
  const auto mass = read_matrix_market<double>(folder / "mass.mtx");
  const auto steps = std::make_shared<std::vector<sparse_work>>();
  std::vector<double> x(k.b.size());
  for (int step = 0; step < 12; ++step) {
    std::vector<triplet<double>> entries;
    const auto add = [&](const host_matrix<double>& part, double factor) {
      part.for_each([&](std::int64_t i, std::int64_t j, double value) {
        entries.push_back({static_cast<int>(i), static_cast<int>(j), factor * value});
      });
    };
    add(mass, 1);
    add(k.a, 2 + step / 50.0);
    std::vector<double> b = k.b;
    for (double& load : b) load *= 2;
    mass.for_each([&](std::int64_t i, std::int64_t j, double value) { b[i] += value * x[j]; });
    steps->emplace_back(host_matrix<double>::sparse(mass.rows(), mass.cols(), entries), b);
    (void)solver<double>(ctx, steps->back().a).solve(b, x);
  }
  return steps;
}

/// Beside CG with the first step's multigrid, which starts from the last x.
contest auto_transient(const context& ctx, int /*size*/) {
  contest all;
  for (const std::filesystem::path& folder : problem_folders()) {
    if (!exists(folder / "mass.mtx")) continue;
    const shared<std::vector<sparse_work>> steps = steps_of(ctx, folder);
    const auto x = std::make_shared<std::vector<double>>();
    const auto entered = [&](const std::string& name, const std::function<void()>& run) {
      return entrant{name, [=] { x->assign(steps->back().b.size(), 0); }, run,
                     [=] { return steps->back().is_solved_by(*x); }};
    };
    const auto by_hand = [&](krylov_options options) {
      options.use_initial_guess = true;
      return entered("", [=] {
        device_system s(ctx, steps->front());
        const amg<double> m(ctx, s.a);
        s.x.write(*x);
        for (const sparse_work& step : *steps) {
          s.a.write_values(step.a.values());
          s.b.write(step.b);
          (void)cg(ctx, s.a, m, s.b, s.x, options);
          *x = s.x.read();
        }
      });
    };
    const auto run = [=] {
      solver<double> s(ctx, steps->front().a);
      for (const sparse_work& step : *steps) {
        if (&step != steps->data()) s.refresh(step.a);
        (void)s.solve(step.b, *x);
      }
    };
    all.parts.push_back({entered(folder.filename(), run),
                         {{"by-hand", {by_hand({})}}, {"plain", {by_hand(plain_test)}}}});
  }
  return all;
}

/// Each solve, or each column, has the same b. It is the last x that is checked.
entrant repeated(const context& ctx, const shared<sparse_work>& work, const std::string& name,
                 solver_options options, bool as_columns) {
  // Otherwise each solve would start from its own solution.
  options.reuse = false;
  const auto x = std::make_shared<std::vector<double>>();
  const std::int64_t n = work->a.rows();
  std::vector<double> values;
  for (int j = 0; as_columns && j < 20; ++j)
    values.insert(values.end(), work->b.begin(), work->b.end());
  const auto b = std::make_shared<const host_matrix<double>>(
      host_matrix<double>::dense(n, std::ssize(values) / n, values));
  const auto run = [=] {
    solver<double> s(ctx, work->a, options);
    for (int step = 0; !as_columns && step < 100; ++step) (void)s.solve(work->b, *x);
    if (!as_columns) return;
    host_matrix<double> all;
    (void)s.solve_columns(*b, all);
    x->assign(all.values().end() - n, all.values().end());
  };
  return {name, [=] { x->clear(); }, run, [=] { return work->is_solved_by(*x); }};
}

/// An implicit step of the heat equation on a square, and Poisson's on a square and a cube.
template <bool AsColumns>
contest auto_repeated(const context& ctx, int /*size*/) {
  const host_matrix<double> square = problems::poisson2d<double>(300);
  std::vector<double> values;
  square.for_each([&](std::int64_t i, std::int64_t j, double value) {
    values.push_back(value + (i == j ? 0.1 : 0));
  });
  contest all;
  for (const auto& [name, a] :
       {std::pair{"heat, 300 by 300",
                  host_matrix<double>::csr(square.rows(), square.cols(), square.offsets(),
                                           square.columns(), values)},
        {"poisson2d:300", square},
        {"poisson3d:32", problems::poisson3d<double>(32)}}) {
    const shared<sparse_work> work = with_random_solution(a);
    all.parts.push_back({repeated(ctx, work, name, {}, AsColumns),
                         {{"direct", {repeated(ctx, work, "", only_direct, AsColumns)}}}});
  }
  return all;
}

/// A square whose rows sum to zero. With `signs`, alternate unknowns change sign, so that its null
/// vector is no constant.
host_matrix<double> floating_square(int side, bool signs) {
  std::vector<triplet<double>> entries;
  problems::poisson2d<double>(side).for_each([&](std::int64_t row, std::int64_t col, double value) {
    const auto i = static_cast<std::int32_t>(row);
    if (row != col)
      entries.insert(entries.end(),
                     {{i, static_cast<std::int32_t>(col), signs ? -value : value}, {i, i, -value}});
  });
  return host_matrix<double>::sparse(std::int64_t{side} * side, std::int64_t{side} * side, entries);
}

contest auto_no_solution(const context& ctx, int /*size*/) {
  contest all;
  for (const bool signs : {false, true}) {
    const shared<sparse_work> work = with_random_solution(floating_square(400, signs));
    std::vector<double> b = work->b;
    b[0] += 1e-6 * 400 * static_cast<double>(problems::two_norm(b));
    const auto outcome = std::make_shared<solve_outcome>();
    const auto run = [=] {
      std::vector<double> x;
      *outcome = solver<double>(ctx, work->a).solve(b, x).outcome();
    };
    all.parts.push_back({{signs ? "unknown null vector" : "constant null vector",
                          [=] { *outcome = solve_outcome::converged; }, run,
                          [=] { return *outcome == solve_outcome::singular; }},
                         {{"consistent", {automatic(ctx, work, "")}}}});
  }
  return all;
}

/// Beside multigrid and a Krylov method alone, with the same transfers but none of the checks.
template <bool Convects>
contest auto_on(const context& ctx, int side) {
  const shared<sparse_work> work = std::make_shared<const sparse_work>(
      Convects ? problems::convection3d<double>(side) : problems::poisson3d<double>(side));
  const auto x = std::make_shared<std::vector<double>>();
  const auto run = [=] {
    device_system s(ctx, *work);
    const amg<double> m(ctx, s.a);
    (void)(Convects ? bicgstab(ctx, s.a, m, s.b, s.x, plain_test)
                    : cg(ctx, s.a, m, s.b, s.x, plain_test));
    *x = s.x.read();
  };
  return {automatic(ctx, work, ""),
          {{"by-hand", {{"", [=] { x->clear(); }, run, [=] { return work->is_solved_by(*x); }}}}}};
}

contest auto_shuffled(const context& ctx, int side) {
  const auto plain = problems::convection3d<double>(side);
  return {automatic(ctx, with_random_solution(problems::shuffled_and_scaled(plain)), ""),
          {{"plain", {automatic(ctx, with_random_solution(plain), "")}}}};
}

/// A solver takes new values from the device, or as its peer from the host.
contest auto_refresh(const context& ctx, int side) {
  const auto work =
      std::make_shared<const operator_work>(problems::convection3d<double>(side), false);
  const host_matrix<double>& a = work->a;
  const auto earlier = std::make_shared<const host_matrix<double>>(host_matrix<double>::csr(
      a.rows(), a.cols(), a.offsets(), a.columns(), work->earlier_values()));
  const auto on_device = std::make_shared<csr_matrix<double>>(ctx, a);
  const auto s = std::make_shared<solver<double>>(ctx, a);
  // b is a solution for A b, which only a solver that has A's values accepts without an iteration.
  const auto has_values = [=] {
    std::vector<double> x = work->b;
    const std::vector<double> product(work->expected.begin(), work->expected.end());
    return s
        ->solve(product, x,
                {.max_iterations = 0, .use_initial_guess = true, .componentwise = false})
        .converged();
  };
  const auto prepare = [=] { s->refresh(*earlier); };
  return {{"", prepare, [=] { s->refresh(on_device->view()); }, has_values},
          {{"from-host", {{"", prepare, [=] { s->refresh(work->a); }, has_values}}}}};
}

contest auto_real(const context& ctx, int /*size*/) {
  contest all{.summed = true};
  for (const auto& [name, work] : collection())
    all.parts.push_back({automatic(ctx, work, name), {eigen_sparse_lu(work)}});
  return all;
}

}  // namespace

std::vector<bench_case> solver_cases() {
  return {{"auto", 100, auto_choice, sized_by::side, counting::none},
          {"auto-amg", 100, auto_multigrid<false>, sized_by::side, counting::none},
          {"auto-hinted", 100, auto_multigrid<true>, sized_by::side, counting::none},
          {"auto-transient", 0, auto_transient, sized_by::nothing, counting::none},
          {"auto-steps", 0, auto_repeated<false>, sized_by::nothing, counting::none},
          {"auto-columns", 0, auto_repeated<true>, sized_by::nothing, counting::none},
          {"auto-no-solution", 0, auto_no_solution, sized_by::nothing, counting::none},
          {"auto-poisson", 100, auto_on<false>, sized_by::side},
          {"auto-convection", 100, auto_on<true>, sized_by::side},
          {"auto-shuffled", 80, auto_shuffled, sized_by::side},
          {"auto-refresh", 100, auto_refresh, sized_by::side},
          {"auto-real", 0, auto_real, sized_by::nothing}};
}

}  // namespace clsolve::bench
