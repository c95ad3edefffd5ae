#include "bench/peers.hpp"

#include <clsolve/viennacl.hpp>

#include "bench/viennacl_formats.hpp"

#include <viennacl/linalg/amg.hpp>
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
  sparse_system(const sparse_work& work, const viennacl_format& format)
      : for_products(format.store(work.a)), b(work.b.size()), x(work.b.size()) {
    a.set(work.a.offsets().data(), work.a.columns().data(), work.a.values().data(), b.size(),
          b.size(), work.a.values().size());
    viennacl::fast_copy(work.b, b);
  }
  std::vector<double> solution() const {
    std::vector<double> values(x.size());
    viennacl::fast_copy(x, values);
    return values;
  }

  void spoil_solution() {
    x = b;
    viennacl::backend::finish();
  }

  /// Preconditioners take only CSR.
  sparse_matrix a;
  viennacl_matrix for_products;
  viennacl::vector<double> b;
  viennacl::vector<double> x;
};

/// The systems that a peer's entrants share. They have one pattern.
class sparse_systems {
 public:
  /// `works` must outlive this, which `owner` sees to.
  sparse_systems(std::span<const sparse_work> works, std::shared_ptr<const void> owner)
      : works_(works), owner_(std::move(owner)) {}

  /// The first call fills `all`, since a peer that is not chosen should cost nothing.
  void prepare() {
    if (all.empty()) {
      const viennacl_format& format = fastest_viennacl_format(works_.front().a);
      for (const sparse_work& work : works_) all.emplace_back(work, format);
    }
    for (sparse_system& s : all) s.spoil_solution();
  }
  bool are_solved() const {
    return std::ranges::equal(works_, all, [](const auto& work, const auto& s) {
      return work.is_solved_by(s.solution());
    });
  }

  std::deque<sparse_system> all;

 private:
  std::span<const sparse_work> works_;
  std::shared_ptr<const void> owner_;
};

std::shared_ptr<sparse_systems> systems_of(const shared<sparse_work>& work) {
  return std::make_shared<sparse_systems>(std::span(work.get(), 1), work);
}

/// ViennaCL stops on the preconditioned residual. So that it does no more work than it must, the
/// first `prepare` finds the loosest tolerance, in steps of 2, that gives the true one.
/// `run` returns whether it ended before its iteration limit.
entrant at_loosest_tolerance(const std::string& settings,
                             const std::shared_ptr<sparse_systems>& systems,
                             const std::function<bool(double)>& run) {
  const auto tolerance = std::make_shared<double>(0);
  const auto prepare = [=] {
    if (*tolerance == 0) {
      systems->prepare();
      for (*tolerance = 2 * sparse_work::tolerance; *tolerance > 1e-13; *tolerance /= 2)
        if (!run(*tolerance) || systems->are_solved()) break;
    }
    systems->prepare();
  };
  return {settings, prepare, [=] { run(*tolerance); }, [=] { return systems->are_solved(); }};
}

constexpr unsigned most_iterations = 1000;

template <class Preconditioner, bool Symmetric = false>
bool solve(sparse_system& s, const viennacl::vector<double>& b, const auto& tag, double tolerance) {
  const auto method = std::get<Symmetric ? 0 : 1>(
      std::pair(linalg::cg_tag(tolerance, most_iterations),
                linalg::bicgstab_tag(tolerance, most_iterations, most_iterations)));
  s.x = linalg::solve(s.for_products, b, method, Preconditioner(s.a, tag));
  viennacl::backend::finish();
  return method.iters() < most_iterations;
}

template <class Preconditioner, bool Symmetric = false>
entrant one_solve(const std::string& settings, const std::shared_ptr<sparse_systems>& systems,
                  const auto& tag) {
  return at_loosest_tolerance(settings, systems, [=](double tolerance) {
    sparse_system& s = systems->all.front();
    return solve<Preconditioner, Symmetric>(s, s.b, tag, tolerance);
  });
}

/// ViennaCL takes no initial guess, so each step solves for the change from the last solution.
template <class Preconditioner>
entrant time_steps(const std::string& settings, const std::shared_ptr<sparse_systems>& systems,
                   const auto& tag) {
  return at_loosest_tolerance(settings, systems, [=](double tolerance) {
    viennacl::vector<double> x = viennacl::zero_vector<double>(systems->all.front().b.size());
    viennacl::vector<double> r = x;
    const double b_norm = linalg::norm_2(systems->all.front().b);
    for (sparse_system& s : systems->all) {
      s.for_products.apply(x, r);
      r = s.b - r;
      const double r_norm = linalg::norm_2(r);
      if (!solve<Preconditioner>(s, r, tag, tolerance * b_norm / r_norm)) return false;
      x = s.x += x;
    }
    viennacl::backend::finish();
    return true;
  });
}

entrant product(const shared<operator_work>& work, const viennacl_format& format) {
  const auto s = std::make_shared<sparse_system>(*work, format);
  const auto run = [=] {
    s->for_products.apply(s->b, s->x);
    viennacl::backend::finish();
  };
  return {format.name, [=] { s->spoil_solution(); }, run,
          [=] { return work->gives(s->solution()); }};
}

entrant ilu0(const shared<operator_work>& work, ilu_step step, bool by_levels) {
  const auto s = std::make_shared<sparse_system>(*work, viennacl_formats().front());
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
    s->spoil_solution();
  };
  const auto is_right = [=] {
    if (!*m) return false;
    if (step == ilu_step::setup) apply();
    return work->gives(s->solution());
  };
  return {by_levels ? "by levels" : "on the host", prepare,
          step == ilu_step::setup ? std::function(set_up) : std::function(apply), is_right};
}

/// ViennaCL's multigrid, which is set up by a call of its own.
struct ready_amg : linalg::amg_precond<sparse_matrix> {
  ready_amg(const sparse_matrix& a, const linalg::amg_tag& tag) : amg_precond(a, tag) {
    // Its aggregates come from rand(), and a tolerance that was found for some holds for no others.
    std::srand(1);  // NOLINT
    setup();
  }
};

using chow_patel = linalg::chow_patel_ilu_precond<sparse_matrix>;

}  // namespace

peer viennacl_bicgstab(const context& ctx, const shared<sparse_work>& work) {
  // Without a whole diagonal there is no ILU0, and ViennaCL's Chow-Patel sweep crashes or hangs.
  int64_t diagonal = 0;
  work->a.for_each([&](int64_t i, int64_t j, double /*value*/) { diagonal += i == j ? 1 : 0; });
  if (diagonal < work->a.rows()) return {"viennacl", {}};
  share_queue_with_viennacl(ctx);
  const auto systems = systems_of(work);
  return {"viennacl",
          {one_solve<exact_ilu>("ILU0 on the host", systems, linalg::ilu0_tag(false)),
           one_solve<exact_ilu>("ILU0 by levels", systems, linalg::ilu0_tag(true)),
           one_solve<chow_patel>("Chow-Patel ILU", systems, linalg::chow_patel_tag())}};
}

entrant adapter_bicgstab(const context& ctx, const shared<sparse_work>& work) {
  share_queue_with_viennacl(ctx);
  return one_solve<vcl::ilu0_precond<sparse_matrix>>("", systems_of(work), linalg::ilu0_tag());
}

peer viennacl_cg(const context& ctx, const shared<sparse_work>& work) {
  share_queue_with_viennacl(ctx);
  using exact = linalg::ichol0_precond<sparse_matrix>;
  using sweeps = linalg::chow_patel_icc_precond<sparse_matrix>;
  const auto systems = systems_of(work);
  return {"viennacl",
          {one_solve<exact, true>("IC0 on the host", systems, linalg::ichol0_tag()),
           one_solve<exact_ilu, true>("ILU0 on the host", systems, linalg::ilu0_tag(false)),
           one_solve<sweeps, true>("Chow-Patel IC", systems, linalg::chow_patel_tag())}};
}

peer viennacl_amg(const context& ctx, const shared<sparse_work>& work, bool symmetric) {
  share_queue_with_viennacl(ctx);
  const auto systems = systems_of(work);
  peer all{"viennacl", {}};
  for (const bool smoothed : {false, true}) {
    linalg::amg_tag tag;
    tag.set_jacobi_weight(0.67);
    tag.set_setup_context(viennacl::context(viennacl::MAIN_MEMORY));
    tag.set_target_context(viennacl::context(viennacl::ocl::current_context()));
    if (smoothed)
      tag.set_interpolation_method(linalg::AMG_INTERPOLATION_METHOD_SMOOTHED_AGGREGATION);
    const std::string settings = smoothed ? "smoothed aggregation" : "aggregation";
    all.entrants.push_back(symmetric ? one_solve<ready_amg, true>(settings, systems, tag)
                                     : one_solve<ready_amg>(settings, systems, tag));
  }
  return all;
}

peer viennacl_time_steps(const context& ctx, const shared<time_step_work>& work) {
  share_queue_with_viennacl(ctx);
  const auto systems = std::make_shared<sparse_systems>(work->steps, work);
  return {"viennacl",
          {time_steps<exact_ilu>("ILU0 on the host", systems, linalg::ilu0_tag(false)),
           time_steps<exact_ilu>("ILU0 by levels", systems, linalg::ilu0_tag(true)),
           time_steps<chow_patel>("Chow-Patel ILU", systems, linalg::chow_patel_tag())}};
}

peer viennacl_ilu0(const context& ctx, const shared<operator_work>& work, ilu_step step) {
  share_queue_with_viennacl(ctx);
  return {"viennacl", {ilu0(work, step, false), ilu0(work, step, true)}};
}

peer viennacl_spmv(const context& ctx, const shared<operator_work>& work) {
  share_queue_with_viennacl(ctx);
  peer all{"viennacl", {}};
  for (const viennacl_format& format : viennacl_formats())
    all.entrants.push_back(product(work, format));
  return all;
}

}  // namespace clsolve::bench
