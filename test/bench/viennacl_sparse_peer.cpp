#include "bench/peers.hpp"

#include <clsolve/viennacl.hpp>

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/ichol.hpp>
#include <viennacl/linalg/ilu.hpp>

#include <deque>

namespace clsolve::bench {
namespace {

namespace linalg = viennacl::linalg;
using sparse_matrix = viennacl::compressed_matrix<double>;
using exact_ilu = linalg::ilu0_precond<sparse_matrix>;

struct sparse_system {
  explicit sparse_system(const sparse_work& work) : b(work.b.size()), x(work.b.size()) {
    a.set(work.a.offsets().data(), work.a.columns().data(), work.a.values().data(), b.size(),
          b.size(), work.a.values().size());
    viennacl::fast_copy(work.b, b);
  }
  std::vector<double> solution() const {
    std::vector<double> values(x.size());
    viennacl::fast_copy(x, values);
    return values;
  }

  sparse_matrix a;
  viennacl::vector<double> b;
  viennacl::vector<double> x;
};

/// ViennaCL stops on the preconditioned residual. So that it does no more work than it must, the
/// first `prepare` finds the loosest tolerance, in steps of 2, that gives the true one.
/// `run` returns whether it ended before its iteration limit.
entrant at_loosest_tolerance(const std::string& settings, const std::function<bool(double)>& run,
                             const std::function<bool()>& is_right) {
  const auto tolerance = std::make_shared<double>(0);
  const auto prepare = [=] {
    if (*tolerance > 0) return;
    for (*tolerance = 2 * sparse_work::tolerance; *tolerance > 1e-13; *tolerance /= 2)
      if (!run(*tolerance) || is_right()) return;
  };
  return {settings, prepare, [=] { run(*tolerance); }, is_right};
}

constexpr unsigned most_iterations = 1000;

template <class Preconditioner, bool Symmetric = false>
bool solve(const sparse_matrix& a, const viennacl::vector<double>& b, viennacl::vector<double>& x,
           const auto& tag, double tolerance) {
  const auto method = std::get<Symmetric ? 0 : 1>(
      std::pair(linalg::cg_tag(tolerance, most_iterations),
                linalg::bicgstab_tag(tolerance, most_iterations, most_iterations)));
  x = linalg::solve(a, b, method, Preconditioner(a, tag));
  viennacl::backend::finish();
  return method.iters() < most_iterations;
}

template <class Preconditioner, bool Symmetric = false>
entrant one_solve(const std::string& settings, const shared<sparse_work>& work, const auto& tag) {
  const auto s = std::make_shared<sparse_system>(*work);
  return at_loosest_tolerance(
      settings,
      [=](double tolerance) {
        return solve<Preconditioner, Symmetric>(s->a, s->b, s->x, tag, tolerance);
      },
      [=] { return work->is_solved_by(s->solution()); });
}

/// ViennaCL takes no initial guess, so each step solves for the change from the last solution.
template <class Preconditioner>
entrant time_steps(const std::string& settings, const shared<time_step_work>& work,
                   const auto& tag) {
  const auto systems = std::make_shared<std::deque<sparse_system>>();
  for (const sparse_work& step : work->steps) systems->emplace_back(step);
  const auto run = [=](double tolerance) {
    viennacl::vector<double> x = viennacl::zero_vector<double>(systems->front().b.size());
    viennacl::vector<double> r = x;
    const double b_norm = linalg::norm_2(systems->front().b);
    for (sparse_system& s : *systems) {
      r = linalg::prod(s.a, x);
      r = s.b - r;
      const double r_norm = linalg::norm_2(r);
      if (!solve<Preconditioner>(s.a, r, s.x, tag, tolerance * b_norm / r_norm)) return false;
      x = s.x += x;
    }
    viennacl::backend::finish();
    return true;
  };
  return at_loosest_tolerance(settings, run, [=] {
    return std::ranges::equal(work->steps, *systems, [](const auto& step, const auto& s) {
      return step.is_solved_by(s.solution());
    });
  });
}

entrant ilu0(const shared<operator_work>& work, ilu_step step, bool by_levels) {
  const auto s = std::make_shared<sparse_system>(*work);
  const auto m = std::make_shared<std::optional<exact_ilu>>();
  const auto set_up = [=] {
    m->emplace(s->a, linalg::ilu0_tag(by_levels));
    viennacl::backend::finish();
  };
  const auto apply = [=] {
    m->value().apply(s->x);
    viennacl::backend::finish();
  };
  const auto prepare = [=] {
    if (step == ilu_step::setup) m->reset();
    if (step == ilu_step::apply && !*m) set_up();
    s->x = s->b;
    viennacl::backend::finish();
  };
  const auto is_right = [=] {
    if (step == ilu_step::setup) apply();
    return work->gives(s->solution());
  };
  return {by_levels ? "by levels" : "on the host", prepare,
          step == ilu_step::setup ? std::function(set_up) : std::function(apply), is_right};
}

using chow_patel = linalg::chow_patel_ilu_precond<sparse_matrix>;

}  // namespace

peer viennacl_bicgstab(const context& ctx, const shared<sparse_work>& work) {
  share_queue_with_viennacl(ctx);
  return {"viennacl",
          {one_solve<exact_ilu>("ILU0 on the host", work, linalg::ilu0_tag(false)),
           one_solve<exact_ilu>("ILU0 by levels", work, linalg::ilu0_tag(true)),
           one_solve<chow_patel>("Chow-Patel ILU", work, linalg::chow_patel_tag())}};
}

entrant adapter_bicgstab(const context& ctx, const shared<sparse_work>& work) {
  share_queue_with_viennacl(ctx);
  return one_solve<vcl::ilu0_precond<sparse_matrix>>("", work, linalg::ilu0_tag());
}

peer viennacl_cg(const context& ctx, const shared<sparse_work>& work) {
  share_queue_with_viennacl(ctx);
  using exact = linalg::ichol0_precond<sparse_matrix>;
  using sweeps = linalg::chow_patel_icc_precond<sparse_matrix>;
  return {"viennacl",
          {one_solve<exact, true>("IC0 on the host", work, linalg::ichol0_tag()),
           one_solve<exact_ilu, true>("ILU0 on the host", work, linalg::ilu0_tag(false)),
           one_solve<sweeps, true>("Chow-Patel IC", work, linalg::chow_patel_tag())}};
}

peer viennacl_time_steps(const context& ctx, const shared<time_step_work>& work) {
  share_queue_with_viennacl(ctx);
  return {"viennacl",
          {time_steps<exact_ilu>("ILU0 on the host", work, linalg::ilu0_tag(false)),
           time_steps<exact_ilu>("ILU0 by levels", work, linalg::ilu0_tag(true)),
           time_steps<chow_patel>("Chow-Patel ILU", work, linalg::chow_patel_tag())}};
}

peer viennacl_ilu0(const context& ctx, const shared<operator_work>& work, ilu_step step) {
  share_queue_with_viennacl(ctx);
  return {"viennacl", {ilu0(work, step, false), ilu0(work, step, true)}};
}

peer viennacl_spmv(const context& ctx, const shared<operator_work>& work) {
  share_queue_with_viennacl(ctx);
  const auto s = std::make_shared<sparse_system>(*work);
  const auto run = [=] {
    s->x = linalg::prod(s->a, s->b);
    viennacl::backend::finish();
  };
  return {"viennacl", {{"", [] {}, run, [=] { return work->gives(s->solution()); }}}};
}

}  // namespace clsolve::bench
