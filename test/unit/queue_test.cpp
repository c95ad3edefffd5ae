// Queues that run one kernel at the same time. See test/drivers/pocl_second_copy.cpp.

#include "support/driver_calls.hpp"
#include "support/gate.hpp"
#include "support/scratch_folder.hpp"
#include "support/setting.hpp"

#include "codegen/blas_families.hpp"
#include "runtime/executor.hpp"
#include "runtime/kernel_table.hpp"

#include <span>

namespace clsolve::test {
namespace {

/// Solves with minus the identity, so that each solve turns the sign of its columns of ones.
template <class T>
struct sign_turner {
  static constexpr extent n = 32;
  static constexpr extent width = 8192;

  explicit sign_turner(context on) : ctx(std::move(on)) {}

  static std::vector<T> minus_identity() {
    std::vector<T> values(n * n);
    for (extent i = 0; i < n; ++i) values[i * (n + 1)] = -1;
    return values;
  }

  void turn(extent columns) {
    triangular_solve(ctx, a.matrix(n, n, layout::column_major).lower(),
                     b.matrix(n, columns, layout::column_major));
    for (T& value : std::span(expected).first(n * columns)) value = -value;
  }
  bool is_right() const { return b.read() == expected; }

  context ctx;
  std::vector<T> expected = std::vector<T>(n * width, 1);
  buffer<T> a{ctx, minus_identity()};
  buffer<T> b{ctx, expected};
};

/// Eight queues in `ctx`'s OpenCL context.
template <class T>
std::vector<sign_turner<T>> turners_beside(const context& ctx) {
  std::vector<sign_turner<T>> all;
  std::generate_n(std::back_inserter(all), 8, [&] { return sign_turner<T>(ctx.clone()); });
  return all;
}

}  // namespace

// The GPU shape does not avoid PoCL's fault.
BOOST_AUTO_TEST_SUITE(queues, *boost::unit_test::timeout(600))

BOOST_AUTO_TEST_CASE(grids_may_widen_while_other_queues_run_the_kernel) {
  const context owner = context::create_default();
  if (owner.profile().shape != kernel_shape::cpu) return;
  auto all = turners_beside<float>(owner);
  const extent wide_before = calls_so_far().wide_launches;
  for (extent columns = 64; columns <= sign_turner<float>::width; columns += 64) {
    std::vector<gate> gates;
    for (auto& one : all) {
      gates.emplace_back(one.ctx);
      one.turn(&one == &all.back() ? columns : columns / 2);
    }
    gates.clear();
    for (const auto& one : all) one.ctx.finish();
  }
  BOOST_TEST(calls_so_far().wide_launches == wide_before);
  for (const auto& one : all) BOOST_TEST(one.is_right());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_program_may_be_saved_while_it_runs, T, scalars) {
  const context owner = context::create_default();
  if (!device_has<T>() || owner.profile().shape != kernel_shape::cpu) return;
  const scratch_folder disk;
  const context saver = context::wrap(owner.queue(), {.cache_folder = disk.path});
  detail::kernel_table& table = saver.executor().kernels();
  auto& solve = table.programs().find({detail::families::trsm, detail::element_type_of<T>()},
                                      saver.profile());
  table.programs().compile_kernels(solve, table.disk());

  auto all = turners_beside<T>(owner);
  std::vector<gate> gates;
  for (auto& one : all) {
    gates.emplace_back(one.ctx);
    for (int k = 0; k < 25; ++k) one.turn(one.width);
  }
  gates.clear();
  detail::program_cache::save(solve, table.disk(), true);
  BOOST_TEST(!std::filesystem::is_empty(disk.path));
  for (const auto& one : all) BOOST_TEST(one.is_right());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
