#include "support/batch_operand.hpp"
#include "support/driver_calls.hpp"
#include "support/factor_checks.hpp"
#include "support/sparse.hpp"

#include "problems/krylov_methods.hpp"
#include "problems/residual.hpp"

namespace clsolve::test {
namespace {

using operation_on = std::function<std::vector<float>(const context&, random_source&)>;

/// Runs `work` with an ample budget and with a very small one, which must take more launches.
std::array<std::vector<float>, 2> under_both_budgets(const operation_on& work,
                                                     bool one_launch = false) {
  std::array<std::vector<float>, 2> results;
  std::array<extent, 2> launches{};
  for (std::size_t k = 0; k < 2; ++k) {
    device_profile profile = small_blocks(shared_context().profile());
    profile.one_launch = one_launch;
    profile.launch_work = k == 0 ? extent{1} << 50 : sized(20000, 1024);
    random_source random = seeded();
    const extent before = calls_so_far().launches;
    results.at(k) = work(with_profile(profile), random);
    launches.at(k) = calls_so_far().launches - before;
  }
  BOOST_TEST((launches[0] == 0 || launches[1] > launches[0]));
  return results;
}

void check_same_bits(const operation_on& work, bool one_launch = false) {
  const auto [whole, split] = under_both_budgets(work, one_launch);
  BOOST_TEST(std::ranges::all_of(whole, [](float value) { return std::isfinite(value); }));
  BOOST_TEST(same_bits(whole, split));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(budgets)

BOOST_AUTO_TEST_CASE(dense_operations_give_the_same_bits) {
  for (const extent count : {1, sized(90, 5)}) {
    check_same_bits([&](const context& ctx, random_source& random) {
      const extent n = count == 1 ? sized(150, 20) : 5;
      buffer<float> a(ctx, random.vector<float>(n * n * count));
      buffer<float> b(ctx, a.size());
      buffer<std::int32_t> swaps(ctx, n * count);
      const auto each = [&](buffer<float>& all) {
        return all.matrix(n, n, layout::column_major).batched(count, n * n);
      };
      copy(ctx, each(a).transposed(), each(b));
      lu_factor(ctx, each(a), swaps).require_ok();
      lu_solve(ctx, each(a), swaps, each(b));
      lu_solve(ctx, each(a), swaps, each(b).block(0, 0, n, 1), operation::transposed);
      return b.read();
    });
  }
}

BOOST_AUTO_TEST_CASE(cholesky_and_norms_give_the_same_bits) {
  // Below about 70, each of the GPU shape's launches is one group, which is never split.
  const extent n = sized(150, 76);
  const auto definite = [&](random_source& random) {
    std::vector<float> a = random.vector<float>(n * n);
    for (extent i = 0; i < n; ++i) a[i * (n + 1)] += static_cast<float>(n);
    return a;
  };
  check_same_bits([&](const context& ctx, random_source& random) {
    buffer<float> a(ctx, definite(random));
    cholesky_factor(ctx, a.matrix(n, n, layout::row_major).lower()).require_ok();
    return a.read();
  });
  check_same_bits([&](const context& ctx, random_source& random) {
    const buffer<float> a(ctx, random.vector<float>(5000));
    return std::vector{static_cast<float>(one_norm(ctx, a.matrix(2, 2500, layout::column_major)))};
  });
}

// Each entry that a launch copies counts as 16, and a group's tile is at most 64 by 64.
BOOST_AUTO_TEST_CASE(no_launch_of_a_copy_has_more_than_the_budget) {
  const extent n = sized(1024, 128);
  device_profile profile = shared_context().profile();
  profile.launch_work = extent{16} * 64 * n;
  const context ctx = with_profile(profile);
  const buffer<float> from(ctx, std::vector<float>(n * n, 1));
  buffer<float> to(ctx, n * n);
  const driver_calls before = calls_so_far();
  take_most_groups();
  copy(ctx, from.matrix(n, n, layout::row_major), to.matrix(n, n, layout::column_major));
  const extent groups = calls_so_far().groups - before.groups;
  BOOST_TEST(16 * n * n * take_most_groups() <= profile.launch_work * groups);
  BOOST_TEST(to.read() == from.read());
}

// PoCL compiles a launch of under 2^16 groups on the belief that its offsets are as small.
// U is all ones, and below it each row of L repeats one number.
BOOST_AUTO_TEST_CASE(a_grid_may_be_far_larger_than_its_pieces) {
  if (tiny()) return;
  if (shared_context().profile().shape != kernel_shape::cpu) {
    skip("only the CPU shape lines its groups up");
    return;
  }
  device_profile profile = small_blocks(shared_context().profile());
  profile.vector_bytes = 16;
  const context ctx = with_profile(profile);
  const extent rows = 1'700'000;
  const extent cols = 8;
  std::vector<float> values(rows * cols);
  std::vector<float> factors(values.size());
  for (extent j = 0; j < cols; ++j) {
    for (extent i = 0; i <= j; ++i) values[i + j * rows] = factors[i + j * rows] = 1;
    for (extent i = cols; i < rows; ++i) {
      factors[i + j * rows] = static_cast<float>(i % 61) / 64;
      values[i + j * rows] = factors[i + j * rows] * static_cast<float>(j + 1);
    }
  }
  buffer<float> a(ctx, values);
  buffer<std::int32_t> swaps(ctx, cols);
  take_most_groups();
  lu_factor(ctx, a.matrix(rows, cols, layout::column_major), swaps).require_ok();
  BOOST_TEST((calls_so_far().launches == 0 || take_most_groups() == 65535));
  BOOST_TEST(same_bits(a.read(), factors));
}

// A diagonal is one level, which only its number of columns takes over the budget.
BOOST_AUTO_TEST_CASE(the_columns_of_a_sparse_solve_count) {
  check_same_bits([](const context& ctx, random_source& random) {
    const csr_operand<float> a(ctx, {{{0, 3.0F}}}, 1);
    buffer<float> x(ctx, random.vector<float>(9));
    jacobi<float>(ctx, a.view).apply(x.matrix(1, 9, layout::row_major));
    return x.read();
  });
}

BOOST_AUTO_TEST_CASE(sparse_operations_give_the_same_bits) {
  for (const bool one_launch : {false, true}) {
    check_same_bits(
        [](const context& ctx, random_source& random) {
          const extent n = sized(3000, 40);
          const csr_operand<float> a(ctx, random_rows<float>(random, n, n, sized(20, 3), true), n);
          const buffer<float> b(ctx, random.vector<float>(n));
          buffer<float> x(ctx, n);
          sort_rows(ctx, a.view);
          multiply(ctx, 1, a.view, b, 0, x);
          const ilu<float> m(ctx, a.view);
          m.apply(x);
          m.apply(x);
          return x.read();
        },
        one_launch);
  }
}

BOOST_AUTO_TEST_CASE(each_operation_is_split_on_its_own) {
  if (tiny()) return;
  const extent n = 150;
  const auto dense = [&](const auto& work) {
    check_same_bits([&](const context& ctx, random_source& random) {
      buffer<float> a(ctx, random.vector<float>(n * n));
      work(ctx, a.matrix(n, n, layout::column_major));
      return a.read();
    });
  };
  dense([&](const context& ctx, const matrix_view<float>& a) {
    buffer<std::int32_t> swaps(ctx, n);
    lu_factor(ctx, a, swaps).require_ok();
  });
  dense([&](const context& ctx, const matrix_view<float>& b) {
    const buffer<float> a(ctx, std::vector(n * n, 1e-3F));
    triangular_solve(ctx, a.matrix(n, n, layout::column_major).unit_lower(), b);
  });
  check_same_bits([](const context& ctx, random_source& random) {
    const csr_operand<float> a(shared_context(), random_rows<float>(random, 3000, 3000, 20, true),
                               3000);
    buffer<float> x(ctx, 3000);
    shared_context().finish();
    multiply(ctx, 1, a.view, buffer<float>(ctx, random.vector<float>(3000)), 0, x);
    return x.read();
  });
}

// A chain of rows shares launches of one group, which cannot be split afterwards.
BOOST_AUTO_TEST_CASE(a_complex_chain_counts_four_times) {
  const auto launches = [&]<class T>(T one, extent budget) {
    device_profile profile = small_blocks(shared_context().profile());
    profile.launch_work = budget;
    const context ctx = with_profile(profile);
    stored_rows<T> rows{{{0, one}}};
    for (extent i = 1; i < 200; ++i) rows.push_back({{i - 1, one}, {i, one}});
    const csr_operand<T> a(ctx, rows, 200);
    const sparse_triangular_solver<T> m(ctx, a.view.lower());
    buffer<T> x(ctx, std::vector(200, one));
    const extent before = calls_so_far().launches;
    m.apply(x);
    BOOST_TEST(x.read().back() == T(0));
    return calls_so_far().launches - before;
  };
  BOOST_TEST(launches(std::complex(1.0F), 400000) == launches(1.0F, 100000));
}

// The budget changes how sums are divided among groups, and so their rounding.
BOOST_AUTO_TEST_CASE(krylov_methods_converge_alike) {
  const auto grid = problems::poisson3d<float>(sized(16, 4));
  const std::vector<float> b = seeded().vector<float>(grid.rows());
  for (const auto method : problems::krylov_methods<float>) {
    const auto solve = [&](const context& ctx, random_source& /*unused*/) {
      const csr_matrix<float> a(ctx, grid);
      buffer<float> x(ctx, grid.rows());
      BOOST_TEST(method(ctx, a.view(), ic<float>(ctx, a.view()), buffer<float>(ctx, b), x,
                        {.relative_tolerance = 1e-3})
                     .converged());
      return x.read();
    };
    for (const std::vector<float>& x : under_both_budgets(solve))
      BOOST_TEST(problems::accuracy_of(grid, x, b).relative_residual <= 1e-3);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
