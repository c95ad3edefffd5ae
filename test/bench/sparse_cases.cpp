#include <clsolve/clsolve.hpp>

#include "bench/inputs.hpp"
#include "bench/peers.hpp"

#include <deque>

namespace clsolve::bench {
namespace {

contest sort(const context& ctx, const std::vector<int>& lengths) {
  const auto work = std::make_shared<const sort_work>(lengths);
  const auto offsets = std::make_shared<buffer<int>>(ctx, work->offsets);
  const auto columns = std::make_shared<buffer<int>>(ctx, work->columns);
  const auto values = std::make_shared<buffer<double>>(ctx, work->values);
  const auto a = csr_view<double>::wrap(ctx, work->n, work->n, *offsets, *columns, *values);
  const auto prepare = [=] {
    offsets->write(work->offsets);
    columns->write(work->columns);
    values->write(work->values);
  };
  const auto run = [=] {
    sort_rows(ctx, a);
    ctx.finish();
  };
  return {{"", prepare, run, [=] { return work->is_sorted_by(columns->read(), values->read()); }},
          {host_sort(work), cusparse_sort(work)}};
}

contest sort_even(const context& ctx, int side) {
  return sort(ctx, std::vector(static_cast<std::size_t>(side) * side * side, 27));
}

/// Zipf's law: the k-th longest row has n / k entries. The rows are in random order.
contest sort_skewed(const context& ctx, int side) {
  const int n = side * side * side;
  problems::random_source random(3);
  std::vector<int> lengths(n);
  for (int k = 0; k < n; ++k) {
    lengths[k] = n / (k + 1);
    std::swap(lengths[k], lengths[random.below(k + 1)]);
  }
  return sort(ctx, lengths);
}

entrant our_ilu0(const context& ctx, const shared<operator_work>& work, ilu_step step) {
  const auto s = std::make_shared<device_system>(ctx, *work);
  const auto m = std::make_shared<std::vector<ilu<double>>>(1, ilu<double>(ctx, s->a.view()));
  const auto prepare = [=] {
    if (step == ilu_step::setup) m->clear();
    if (step == ilu_step::refresh) {
      s->a.write_values(work->earlier_values());
      m->front().refresh(s->a.view().values());
      s->a.write_values(work->a.values());
    }
    s->x.write(work->b);
  };
  const auto run = [=] {
    if (step == ilu_step::setup) m->emplace_back(ctx, s->a.view());
    if (step == ilu_step::refresh) m->front().refresh(s->a.view().values());
    if (step == ilu_step::apply) m->front().apply(s->x);
    ctx.finish();
  };
  const auto is_right = [=] {
    if (m->empty()) return false;
    if (step != ilu_step::apply) m->front().apply(s->x);
    return work->gives(s->x.read());
  };
  return {"", prepare, run, is_right};
}

template <ilu_step Step>
contest ilu0(const context& ctx, int side) {
  const auto work =
      std::make_shared<const operator_work>(problems::convection3d<double>(side), true);
  contest made{our_ilu0(ctx, work, Step), {cusparse_ilu0(work, Step)}};
  if (Step != ilu_step::refresh) made.peers.push_back(viennacl_ilu0(ctx, work, Step));
  if (Step != ilu_step::setup) made.peers.push_back(host_ilu0(work, Step));
  return made;
}

contest ilu0_apply_chain(const context& ctx, int side) {
  const int n = side * side * side;
  std::vector<triplet<double>> entries;
  for (int i = 0; i < n; ++i)
    for (int j = std::max(i - 1, 0); j < std::min(i + 2, n); ++j)
      entries.push_back({i, j, i == j ? 2.5 : -1.0});
  const auto work =
      std::make_shared<const operator_work>(host_matrix<double>::sparse(n, n, entries), true);
  return {our_ilu0(ctx, work, ilu_step::apply), {host_ilu0(work, ilu_step::apply)}};
}

contest spmv(const context& ctx, int side) {
  const auto work =
      std::make_shared<const operator_work>(problems::convection3d<double>(side), false);
  const auto s = std::make_shared<device_system>(ctx, *work);
  const auto run = [=] {
    multiply(ctx, 1, s->a.view(), s->b, 0, s->x);
    ctx.finish();
  };
  return {{"", [=] { s->x.write(work->b); }, run, [=] { return work->gives(s->x.read()); }},
          {viennacl_spmv(ctx, work), cusparse_spmv(work)}};
}

/// Set-up and solve, by IC0 and CG if `symmetric` and otherwise by ILU0 and BiCGStab.
solve_report solve_with_factors(const context& ctx, device_system& s, bool symmetric) {
  const csr_view<double>& a = s.a.view();
  return symmetric ? cg(ctx, a, ic<double>(ctx, a), s.b, s.x, plain_test)
                   : bicgstab(ctx, a, ilu<double>(ctx, a), s.b, s.x, plain_test);
}

entrant our_solve(const context& ctx, const shared<sparse_work>& work, bool symmetric) {
  const auto s = std::make_shared<device_system>(ctx, *work);
  const auto gave_up = std::make_shared<bool>();
  return {.settings = "",
          .prepare = [=] { s->x.write(work->b); },
          .run = [=] { *gave_up = !solve_with_factors(ctx, *s, symmetric).converged(); },
          .is_right = [=] { return work->is_solved_by(s->x.read()); },
          .gave_up = [=] { return *gave_up; }};
}

contest ilu0_bicgstab(const context& ctx, int side) {
  const auto work = std::make_shared<const sparse_work>(problems::convection3d<double>(side));
  return {our_solve(ctx, work, false),
          {viennacl_bicgstab(ctx, work), petsc_solve(work, side, false), cusparse_bicgstab(work)}};
}

contest ic0_cg(const context& ctx, int side) {
  const auto work = std::make_shared<const sparse_work>(problems::poisson3d<double>(side));
  return {our_solve(ctx, work, true), {viennacl_cg(ctx, work), petsc_solve(work, side, true)}};
}

contest time_step(const context& ctx, int side) {
  const auto work = std::make_shared<const time_step_work>(side, 50);
  const auto systems = std::make_shared<std::deque<device_system>>();
  for (const sparse_work& step : work->steps) systems->emplace_back(ctx, step);
  const auto prepare = [=] {
    for (device_system& s : *systems) s.x.write(work->steps.front().b);
  };
  const auto run = [=] {
    ilu<double> m(ctx, systems->front().a.view());
    const device_system* last = nullptr;
    for (device_system& s : *systems) {
      if (last != nullptr) {
        m.refresh(s.a.view().values());
        copy(ctx, last->x.view(), s.x);
      }
      (void)bicgstab(ctx, s.a.view(), m, s.b, s.x,
                     {.use_initial_guess = last != nullptr, .componentwise = false});
      last = &s;
    }
  };
  const auto is_right = [=] {
    return std::ranges::equal(work->steps, *systems, [](const auto& step, const auto& s) {
      return step.is_solved_by(s.x.read());
    });
  };
  return {{"", prepare, run, is_right}, {viennacl_time_steps(ctx, work)}};
}

contest ilu0_real(const context& ctx, int /*size*/) {
  contest all;
  for (const auto& [name, work] : collection()) {
    entrant ours = our_solve(ctx, work, false);
    ours.settings = name;
    all.parts.push_back({ours, {viennacl_bicgstab(ctx, work)}});
  }
  return all;
}

}  // namespace

std::vector<bench_case> sparse_cases() {
  return {{"sort", 100, sort_even, sized_by::side},
          {"sort-skewed", 100, sort_skewed, sized_by::side},
          {"ilu0-setup", 100, ilu0<ilu_step::setup>, sized_by::side},
          {"ilu0-refresh", 100, ilu0<ilu_step::refresh>, sized_by::side},
          {"ilu0-apply", 100, ilu0<ilu_step::apply>, sized_by::side},
          {"ilu0-apply-chain", 100, ilu0_apply_chain, sized_by::side},
          {"spmv", 100, spmv, sized_by::side},
          {"ilu0-bicgstab", 100, ilu0_bicgstab, sized_by::side},
          {"ic0-cg", 100, ic0_cg, sized_by::side},
          {"time-step", 40, time_step, sized_by::nothing},
          {"ilu0-real", 0, ilu0_real, sized_by::nothing}};
}

}  // namespace clsolve::bench
