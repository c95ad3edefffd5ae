#include "support/driver_calls.hpp"
#include "support/small_solve.hpp"
#include "support/sparse.hpp"

#include "codegen/generate.hpp"
#include "runtime/executor.hpp"
#include "runtime/kernel_sets.hpp"
#include "runtime/kernel_table.hpp"

#include <set>

namespace clsolve::test {
namespace {

using reals = std::tuple<float, double>;

/// A new OpenCL context, which lists each program that a call waits for.
struct watched_context {
  std::vector<std::string> waits;
  context ctx = context::create_default(
      {.profile = shared_context().profile(), .compiling = [this](std::string_view name) {
         if (!name.empty()) waits.emplace_back(name);
       }});

  std::set<std::string> programs() const { return {waits.begin(), waits.end()}; }
};

/// Checks that `work` needs no program beyond those of `sets`.
template <class T = float>
void check_covers(const std::vector<kernel_set>& sets, const precompile_options& options,
                  const std::function<void(const context&)>& work) {
  watched_context on;
  work(on.ctx);
  std::set<std::string> left = on.programs();
  BOOST_TEST(!left.empty());
  for (const auto& key :
       detail::programs_in(sets, detail::element_type_of<T>(), on.ctx.profile(), options))
    left.erase(generate(key, on.ctx.profile()).source.name);
  for (const std::string& name : left) BOOST_ERROR("the sets lack " << name);
}

void use_dense(const context& on, random_source& random, kernel_set set, layout order, extent n) {
  buffer<float> values(on, random.vector<float>(n * n));
  buffer<float> columns(on, random.vector<float>(n * 40));
  buffer<float> vector(on, random.vector<float>(n));
  buffer<std::int32_t> swaps(on, n);
  const auto a = values.matrix(n, n, order);
  if (set == kernel_set::lu) (void)lu_factor(on, a, swaps);
  if (set == kernel_set::cholesky) (void)cholesky_factor(on, a.upper());
  for (const auto& b : {columns.matrix(n, 40, order), matrix_view<float>(vector)}) {
    if (set == kernel_set::triangular_solve) triangular_solve(on, a.unit_upper(), b);
    if (set == kernel_set::lu) lu_solve(on, a, swaps, b);
    if (set == kernel_set::cholesky) cholesky_solve(on, a.upper(), b);
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(precompiling, on_device)

BOOST_AUTO_TEST_CASE(dense_operations_then_build_nothing) {
  using enum kernel_set;
  for (const auto& [set, order] : {std::pair{triangular_solve, layout::row_major},
                                   {lu, layout::column_major},
                                   {cholesky, layout::row_major}}) {
    check_covers({set}, {order}, [&, set = set, order = order](const context& on) {
      for (const extent n : {7, 1100}) use_dense(on, random, set, order, n);
    });
  }
}

BOOST_AUTO_TEST_CASE(sparse_operations_then_build_nothing) {
  const std::vector sets{kernel_set::sort_rows, kernel_set::sparse_factors, kernel_set::gmres};
  check_covers(sets, {.index = element_type::int64}, [&](const context& on) {
    const csr_operand<float, std::int64_t> a(on, random_rows<float>(random, 500, 500, 40, true),
                                             500);
    const buffer<float> b(on, random.vector<float>(500));
    buffer<float> x(on, 500);
    sort_rows(on, a.view);
    sparse_triangular_solver<float>(on, a.view.upper()).apply(b, x);
    BOOST_TEST(gmres(on, a.view, ilu<float>(on, a.view), b, x).converged());
  });
}

BOOST_AUTO_TEST_CASE(nor_does_a_product_with_a_very_long_row) {
  check_covers({kernel_set::cg}, {}, [&](const context& on) {
    const extent n = 100000;
    const csr_matrix<float> a(on, host_matrix<float>::dense(1, n, std::vector<float>(n, 1)));
    buffer<float> y(on, 1);
    multiply(on, 1, a.view(), buffer<float>(on, std::vector<float>(n, 1)), 0, y);
    BOOST_TEST(y.read()[0] == n);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_solver_then_builds_nothing, T, reals) {
  if (!device_has<T>()) return;
  check_covers<T>({kernel_set::solver}, {}, [&](const context& on) {
    const auto convection = problems::convection3d<T>(12);
    const csr_operand<T> on_device(on, rows_of(convection), convection.rows());
    BOOST_TEST(solver<T>(on, on_device.view).size() == convection.rows());
    std::vector<T> x;
    for (const auto& a :
         {problems::poisson3d<T>(12), convection, problems::shuffled_and_scaled(convection)})
      for (const solver_options& options :
           {solver_options{},
            {solver_method::direct},
            {solver_method::gmres},
            {.method = solver_method::direct, .single_precision = true},
            {.preconditioner = preconditioner_kind::amg}}) {
        solver<T> s(on, a, options);
        BOOST_TEST(!s.solve(random.vector<T>(a.rows()), x).attempts().empty());
        s.refresh(a);
        BOOST_TEST(!s.solve(random.vector<T>(a.rows()), x).attempts().empty());
      }
  });
}

BOOST_AUTO_TEST_CASE(the_results_of_sparse_factors_are_covered) {
  check_covers({kernel_set::direct}, {}, [&](const context& on) {
    const auto a = problems::convection3d<float>(4);
    buffer<float> out(on, a.rows());
    BOOST_TEST(direct_factors<float>(direct_analysis<float>(on, a)).inverse_diagonal(out).ok());
    BOOST_TEST(
        schur_complement<float>(on, a, {0, 1}).copy_to(out.matrix(2, 2, layout::row_major)).ok());
  });
}

BOOST_AUTO_TEST_CASE(so_is_a_member_that_is_factored_alone) {
  check_covers({kernel_set::sparse_batch}, {}, [&](const context& on) {
    const auto typical =
        host_matrix<float>::sparse(2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, 4}});
    std::vector<float> x;
    BOOST_TEST(sparse_batch<float>(on, typical).solve({0, 1, 1, 0}, {2, 3}, x).ok());
    BOOST_TEST((x == std::vector<float>{3, 2}));
  });
}

BOOST_AUTO_TEST_CASE(the_other_dense_sets_cover_their_calls) {
  if (!device_has<double>()) return;
  const extent n = 300;
  using call = std::function<void(const context&, matrix_view<double> a, vector_view<double> b,
                                  vector_view<double> x)>;
  const auto check_set = [&](const std::vector<kernel_set>& sets, const call& use) {
    check_covers<double>(sets, {}, [&](const context& on) {
      buffer<double> a(on, random.vector<double>(n * n));
      buffer<double> b(on, random.vector<double>(n));
      buffer<double> x(on, n);
      use(on, a.matrix(n, n, layout::column_major), b, x);
    });
  };
  check_set({kernel_set::least_squares}, [&](const context& on, auto a, auto b, auto x) {
    BOOST_TEST(least_squares(on, a.block(0, 0, n, 100), b, x.segment(0, 100)).ok());
    BOOST_TEST(least_squares(on, a.block(0, 0, 100, n), b.segment(0, 100), x).ok());
  });
  check_set({kernel_set::dense_solve}, [&](const context& on, auto a, auto b, auto x) {
    BOOST_TEST(mixed_solve(on, a, b, x, {.estimate_condition = true}).ok());
    BOOST_TEST(dense_solve(on, a, b, x).ok());
  });
  check_set({kernel_set::tridiagonal}, [&](const context& on, auto a, auto b, auto /*x*/) {
    BOOST_TEST(tridiagonal_solve(on, a.column(0).segment(0, n - 1), a.column(1),
                                 a.column(2).segment(0, n - 1), matrix_view<double>(b))
                   .ok());
  });
  check_set({kernel_set::lu, kernel_set::batches}, [&](const context& on, auto a, auto, auto) {
    buffer<std::int32_t> swaps(on, 4 * n);
    for (const extent order : {4, 70})
      BOOST_TEST(lu_factor(on, a.block(0, 0, order, order).batched(4, order),
                           swaps.view().segment(0, 4 * order))
                     .ok());
  });
}

BOOST_AUTO_TEST_CASE(each_family_is_in_a_set_besides_all) {
  std::set<const detail::family*> named;
  std::vector<detail::set_of_families> sets = detail::all_kernel_sets();
  BOOST_TEST(sets.size() == static_cast<std::size_t>(kernel_set::all) + 1);
  sets.pop_back();
  for (const detail::set_of_families& set : sets)
    for (const auto& list : {set.own, set.of_patterns}) named.insert(list.begin(), list.end());
  for (const detail::family* kernels : detail::all_families())
    BOOST_TEST(named.contains(kernels), kernels->name << " is in no set");
}

BOOST_AUTO_TEST_CASE(no_call_waits_for_what_was_precompiled) {
  watched_context on;
  std::vector<std::int64_t> steps;
  precompile<float>(on.ctx, {kernel_set::cg},
                    {.progress =
                         [&](std::int64_t done, std::int64_t count) {
                           steps.push_back(count - done);
                           return true;
                         }})
      .get();
  BOOST_TEST((steps.front() == on.ctx.statistics().builds() && steps.back() == 0));
  const csr_matrix<float> a(on.ctx, problems::poisson3d<float>(4));
  const buffer<float> b(on.ctx, random.vector<float>(64));
  buffer<float> x(on.ctx, 64);
  BOOST_TEST(cg(on.ctx, a.view(), linear_operator<float>::identity(64), b, x).ok());
  BOOST_TEST((on.waits.empty() && on.ctx.compile_seconds() == 0));
}

BOOST_AUTO_TEST_CASE(progress_can_end_it) {
  const context own = context::create_default({ctx.profile()});
  precompile<float>(own, {kernel_set::all}, {.progress = [](auto done, auto) { return done < 1; }})
      .get();
  BOOST_TEST(own.statistics().builds() <
             std::ssize(generate_sources(ctx.profile(), element_type::float32)));
}

BOOST_AUTO_TEST_CASE(a_first_solve_builds_few_programs_and_reports_the_wait) {
  if (!device_has<double>()) return;
  for (const solver_options& options :
       {solver_options{.preconditioner = preconditioner_kind::amg}, {solver_method::direct}}) {
    watched_context on;
    solver<double> s(on.ctx, problems::convection3d<double>(16), options);
    const std::vector<double> b(4096, 1);
    std::vector<double> x;
    const double before = on.ctx.compile_seconds();
    const solver_report first = s.solve(b, x);
    BOOST_TEST((first.compile_seconds() > 0 &&
                first.compile_seconds() == on.ctx.compile_seconds() - before));
    // What was built ahead is needed.
    if (on.ctx.profile().shape == kernel_shape::cpu &&
        on.ctx.device().platform() == "Portable Computing Language") {
      BOOST_TEST(std::ssize(on.programs()) == on.ctx.statistics().builds());
      BOOST_TEST(on.waits.size() <= 50);
    }
    BOOST_TEST(on.ctx.statistics().builds() <= 12);
    solver<double> again(on.ctx.clone(), s.matrix(), options);
    BOOST_TEST(again.solve(b, x).compile_seconds() == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_pocl_that_needs_its_header_gets_it) {
  const faulty_driver driver({.needs_its_header = true});
  BOOST_TEST(solves(context::create_default({ctx.profile()})));
}

BOOST_AUTO_TEST_CASE(a_bad_type_is_refused_at_once) {
  check_throws([&] { (void)precompile<int>(ctx, {kernel_set::lu}); }, "scalar types only");
  check_throws([&] { (void)precompile<float>(ctx, {}, {.index = element_type::float32}); },
               "index type");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(short_header, on_device)

// A built-in function that pocl_builtins.cl lacks would cost a failed build, and a second one.
BOOST_AUTO_TEST_CASE_TEMPLATE(it_declares_all_that_the_programs_call, T, scalars) {
  if (!device_has<T>()) return;
  detail::kernel_table& table = ctx.executor().kernels();
  const extent before = calls_so_far().failed_builds;
  for (const detail::family* kernels : detail::all_families()) {
    const auto all = programs_of(*kernels, {ctx.profile(), detail::element_type_of<T>()});
    // The last has the most flags set.
    if (!all.empty())
      table.programs().build(table.programs().find(all.back().first, ctx.profile()), table.disk());
  }
  BOOST_TEST(calls_so_far().failed_builds == before);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
