// Runs each kind of work in the GPU shape, and prints after each the barriers that were counted.
// barriers_test.sh compares those with the barriers that the kernels pass.

#include <clsolve/clsolve.hpp>
#include <clsolve/detail/counts.hpp>

#include "problems/krylov_methods.hpp"
#include "problems/problems.hpp"

#include <cstdio>

namespace clsolve {
namespace {

void report(const context& ctx, const char* work) {
  ctx.finish();
  std::printf("%s %lld\n", work, static_cast<long long>(detail::take_counts(ctx).barriers));
  std::fflush(stdout);
}

void run_dense(const context& ctx, std::int64_t rows, std::int64_t n, std::int64_t count) {
  std::vector<float> values = problems::random_source(1).vector<float>(rows * n * count);
  for (std::int64_t j = 0; j < n * count; ++j)
    values.begin()[j * rows + j % n] = static_cast<float>(n);
  buffer<float> a(ctx, values);
  buffer<std::int32_t> swaps(ctx, n * count);
  const auto tall = a.matrix(rows, n, layout::column_major).batched(count, rows * n);
  lu_factor(ctx, tall, swaps).require_ok();
  report(ctx, "lu");
  buffer<float> copy(ctx, values);
  buffer<float> tau(ctx, n * count);
  qr_factor(ctx, copy.matrix(rows, n, layout::column_major).batched(count, rows * n), tau)
      .require_ok();
  report(ctx, "qr");
  if (rows > n) return;

  buffer<float> b(ctx, std::vector<float>(values.size(), 1));
  const auto columns = b.matrix(n, n, layout::column_major).batched(count, n * n);
  lu_solve(ctx, tall, swaps, columns);
  lu_solve(ctx, tall, swaps, columns.block(0, 0, n, 1));
  report(ctx, "solves");
  a.write(values);
  cholesky_factor(ctx, tall.lower()).require_ok();
  report(ctx, "cholesky");
}

void run_sparse(const context& ctx) {
  const csr_matrix<float> a(ctx, problems::poisson3d<float>(8));
  const ic<float> m(ctx, a.view(), {.fill = 1});
  report(ctx, "factors");
  const buffer<float> b(ctx, std::vector<float>(static_cast<std::size_t>(a.rows()), 1));
  buffer<float> x(ctx, a.rows());
  for (const auto method : problems::krylov_methods<float>) {
    (void)method(ctx, a.view(), linear_operator<float>::identity(a.rows()), b, x,
                 {.max_iterations = 5});
    report(ctx, "iterations");
  }
  m.apply(x);
  report(ctx, "apply");
}

void run_batch(const context& ctx) {
  const auto a = problems::poisson2d<float>(4);
  std::vector<float> x;
  (void)sparse_batch<float>(ctx, a).solve(a.values(), std::vector<float>(16, 1), x);
  report(ctx, "batch");
}

}  // namespace
}  // namespace clsolve

int main() try {
  using namespace clsolve;
  const device best = find_device();
  device_profile profile = best.profile(kernel_shape::gpu);
  profile.group_size = 32;
  set_tuning(profile, "launch.sub_groups", 0);
  const context ctx = context::create(best, {profile});
  run_dense(ctx, 50, 50, 1);
  run_dense(ctx, 530, 10, 1);
  run_dense(ctx, 7, 7, 5);
  run_sparse(ctx);
  run_batch(ctx);
  return 0;
} catch (const std::exception& e) {
  std::fprintf(stderr, "%s\n", e.what());
  return 1;
}
