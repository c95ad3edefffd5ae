#include "doctor/measures.hpp"

#include <clsolve/clsolve.hpp>

#include "doctor/host.hpp"

#include <chrono>

namespace clsolve::doctor {
namespace {

/// The least time of a few runs. A first run, which builds the kernels, is not timed.
double seconds_of(const context& ctx, const std::function<void()>& work, int runs = 3) {
  using clock = std::chrono::steady_clock;
  std::chrono::duration<double> least(HUGE_VAL);
  for (int run = 0; run <= runs; ++run) {
    const clock::time_point start = clock::now();
    work();
    ctx.finish();
    if (run > 0) least = std::min<decltype(least)>(least, clock::now() - start);
  }
  return least.count();
}

/// Of one array: far more than any cache, but a small part of the device's memory.
extent large_bytes(const context& ctx) {
  return std::min(extent{256} << 20, static_cast<extent>(ctx.device().memory() / 16));
}

enum class route { on_device, to_device, from_device };

measured move_bytes(const context& ctx, route way) {
  const extent count = large_bytes(ctx) / 4;
  const std::vector<float> values = random_values<float>(count);
  std::vector<float> moved(values.size());
  const buffer<float> from(ctx, values);
  buffer<float> to(ctx, count);
  const double seconds = seconds_of(ctx, [&] {
    if (way == route::on_device) axpby(ctx, 1, from, 0, to);
    if (way == route::to_device) to.write(values);
    if (way == route::from_device) from.read(moved.data(), count);
  });
  if (way != route::from_device) to.read(moved.data(), count);
  // On the device, each byte is both read and written.
  const auto bytes = static_cast<double>(4 * count * (way == route::on_device ? 2 : 1));
  return {1e-9 * bytes / seconds,
          {moved == values ? 0.0 : 1.0, 0},
          std::to_string(4 * count >> 20) + " MiB"};
}

/// Doubles the order of a product until it takes long enough to time. The result is checked through
/// its product with one vector.
template <class T>
measured multiply_and_add(const context& ctx) {
  for (std::int32_t n = 256;; n *= 2) {
    const host_matrix<T> a = problems::random_dense<T>(n);
    const buffer<T> on_a(ctx, a.values());
    buffer<T> c(ctx, on_a.size());
    const matrix_view<const T> view = on_a.matrix(n, n, layout::column_major);
    const double seconds =
        seconds_of(ctx, [&] { gemm(ctx, 1, view, view, 0, c.matrix(n, n, layout::column_major)); });
    if (seconds < 0.05 && 4 * on_a.size() * extent{sizeof(T)} <= large_bytes(ctx)) continue;
    const std::vector<T> probe = random_values<T>(n);
    const int crossover = ctx.profile().clblast_crossover;
    return {1e-9 * std::pow(n, 3) / seconds,
            compare(times(host_matrix<T>::dense(n, n, c.read()), probe), times(a, times(a, probe))),
            "gemm of order " + std::to_string(n) +
                (crossover > 0 && n >= crossover ? ", past the profile's clblast_crossover" : "")};
  }
}

measured launch_many(const context& ctx, bool waits) {
  constexpr int launches = 1000;
  const buffer<float> one(ctx, {1.0F});
  buffer<float> sum(ctx, 1);
  const double seconds = seconds_of(ctx, [&] {
    for (int k = 0; k < launches; ++k) {
      axpby(ctx, 1, one, k == 0 ? 0.0F : 1.0F, sum);
      if (waits) ctx.finish();
    }
  });
  return {1e6 * seconds / launches, compare(sum.read(), std::vector{launches}, 0),
          waits ? "each is waited for" : "in a row"};
}

template <class T>
measured solve_for_known_x(const context& ctx, const host_matrix<T>& a) {
  const std::vector<T> known = random_values<T>(a.rows());
  const std::vector<T> b = times(a, known);
  std::vector<T> x;
  std::string method;
  const auto solve = [&] {
    const solver_report report = solver<T>(ctx, a).solve(b, x);
    if (!report.ok()) throw error(error_code::numerical_failure, report.message());
    method = report.attempts().back().description();
    if (report.iterations() > 0)
      method += ", " + std::to_string(report.iterations()) + " iterations";
  };
  const double seconds = seconds_of(ctx, solve, 1);
  // The default tolerance, times about these problems' condition numbers.
  return {1e3 * seconds, compare(x, known, std::is_same_v<T, double> ? 1e-5 : 1e-2), method};
}

template <class T>
std::vector<measure> problems_in() {
  const auto named = [](const std::string& name, auto make, std::int32_t size) {
    return measure{name + ':' + std::to_string(size), "ms",
                   [=](const context& ctx) { return solve_for_known_x(ctx, make(size)); }};
  };
  return {named("poisson3d", problems::poisson3d<T>, 60),
          named("convection3d", problems::convection3d<T>, 60),
          named("random", problems::random_dense<T>, 1000)};
}

}  // namespace

std::vector<measure> rates(const device& target) {
  const auto moving = [](route way) {
    return [=](const context& ctx) { return move_bytes(ctx, way); };
  };
  const auto launching = [](bool waits) {
    return [=](const context& ctx) { return launch_many(ctx, waits); };
  };
  std::vector<measure> all{{"memory", "GB/s", moving(route::on_device)},
                           {"upload", "GB/s", moving(route::to_device)},
                           {"download", "GB/s", moving(route::from_device)},
                           {"launch", "us", launching(false)},
                           {"launch_and_wait", "us", launching(true)},
                           {"gemm_float", "G multiply-adds/s", multiply_and_add<float>}};
  if (target.supports_double())
    all.push_back({"gemm_double", "G multiply-adds/s", multiply_and_add<double>});
  return all;
}

std::vector<measure> built_in_problems(const device& target) {
  return target.supports_double() ? problems_in<double>() : problems_in<float>();
}

}  // namespace clsolve::doctor
