#include <clsolve/viennacl.hpp>

#include "problems/residual.hpp"
#include "support/gate.hpp"
#include "support/operand.hpp"

#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/matrix_proxy.hpp>
#include <viennacl/vector_proxy.hpp>

namespace clsolve::test {
namespace {

namespace linalg = viennacl::linalg;
using viennacl::column_major;
using viennacl::row_major;
using sparse_matrix = viennacl::compressed_matrix<double>;

/// All of an object's buffer, padding included.
template <class T, class Object>
std::vector<T> raw(const Object& object) {
  std::vector<T> all(object.handle().raw_size() / sizeof(T));
  viennacl::backend::memory_read(object.handle(), 0, all.size() * sizeof(T), all.data());
  return all;
}

/// Which rows and columns of a larger matrix an operand is.
struct selection {
  std::size_t start;
  std::size_t step;
};

/// `contents` in a ViennaCL matrix, at places worked out by ViennaCL's own `mem_index`.
template <class T, class Order>
struct embedded {
  embedded(const table& contents, selection chosen)
      : rows(chosen.start, chosen.step, contents.rows()),
        cols(2 * chosen.start, chosen.step, contents.cols()),
        whole(rows.start() + rows.stride() * rows.size(),
              cols.start() + cols.stride() * cols.size()),
        initial(whole.internal_size(), canary<T>()) {
    for_each([&](extent i, extent j, std::size_t at) { initial[at] = narrow<T>(contents(i, j)); });
    viennacl::backend::memory_write(whole.handle(), 0, initial.size() * sizeof(T), initial.data());
  }

  /// Passes it as a plain matrix, a range or a slice, whichever it is.
  void visit(const auto& use) {
    if (rows.stride() > 1) return use(viennacl::project(whole, rows, cols));
    if (rows.start() == 0) return use(whole);
    use(viennacl::project(whole, viennacl::range(rows.start(), whole.size1()),
                          viennacl::range(cols.start(), whole.size2())));
  }

  /// Checks that nothing round it has changed.
  table read() const {
    std::vector<T> now = raw<T>(whole);
    table contents(static_cast<extent>(rows.size()), static_cast<extent>(cols.size()));
    for_each([&](extent i, extent j, std::size_t at) {
      contents(i, j) = number(std::exchange(now[at], initial[at]));
    });
    BOOST_TEST(same_bits(now, initial), "the padding was written");
    return contents;
  }

  void for_each(const auto& use) const {
    for (std::size_t i = 0; i < rows.size(); ++i)
      for (std::size_t j = 0; j < cols.size(); ++j)
        use(i, j,
            Order::mem_index(rows.start() + i * rows.stride(), cols.start() + j * cols.stride(),
                             whole.internal_size1(), whole.internal_size2()));
  }

  viennacl::slice rows;
  viennacl::slice cols;
  viennacl::matrix<T, Order> whole;
  std::vector<T> initial;
};

template <class T>
viennacl::vector<T> on_device_of(const std::vector<T>& values, viennacl::context where = {}) {
  viennacl::vector<T> x(values.size(), where);
  viennacl::fast_copy(values, x);
  return x;
}

template <class T>
table column_of(const std::vector<T>& values, extent n, extent start = 0, extent step = 1) {
  table x(n, 1);
  for (extent i = 0; i < n; ++i) x(i, 0) = values[start + i * step];
  return x;
}

template <class Matrix>
void fill(Matrix& to, const host_matrix<double>& a) {
  std::vector<std::map<unsigned, double>> rows(a.rows());
  a.for_each([&](extent i, extent j, double value) { rows[i][j] = value; });
  viennacl::copy(rows, to);
}

void for_each_tag(const auto& check) {
  check(linalg::lower_tag(), false, false);
  check(linalg::upper_tag(), true, false);
  check(linalg::unit_lower_tag(), false, true);
  check(linalg::unit_upper_tag(), true, true);
}

/// ViennaCL's contexts 0 and 1, both on the device under test. The second has two queues.
struct in_viennacl {
  in_viennacl() {
    static const bool ready = [] {
      const context other = context::create_default();
      const context& first = shared_context();
      viennacl::ocl::setup_context(0, first.handle(), first.device().handle(), first.queue());
      viennacl::ocl::setup_context(1, other.handle(), other.device().handle(), other.queue());
      viennacl::ocl::get_context(1).add_queue(other.device().handle());
      return true;
    }();
    BOOST_REQUIRE(ready);
  }

  random_source random = seeded();
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(adapter, in_viennacl)

BOOST_AUTO_TEST_CASE(triangular_solves_of_matrices_ranges_and_slices) {
  for (const extent n : {5, 129}) {
    for (const selection chosen : {selection{0, 1}, {3, 1}, {1, 2}}) {
      const table a = random_triangles<double>(random, n);
      const table b = random_table<double>(random, n, 7);
      embedded<double, row_major> on_a(a, chosen);
      for_each_tag([&](auto tag, bool upper, bool unit) {
        embedded<double, column_major> plain(b, chosen);
        embedded<double, row_major> turned(b.transposed(), chosen);
        on_a.visit([&](const viennacl::matrix_base<double>& m) {
          plain.visit([&](auto&& x) { vcl::inplace_solve(m, x, tag); });
          turned.visit([&](const viennacl::matrix_base<double>& x) {
            vcl::inplace_solve(viennacl::trans(m), viennacl::trans(x), tag);
          });
        });
        const double bound = rounding_bound<double>(n);
        BOOST_TEST(product_error(a.triangle(upper, unit), plain.read(), b) <= bound);
        BOOST_TEST(product_error(a.transposed().triangle(upper, unit), turned.read().transposed(),
                                 b) <= bound);
      });
      BOOST_TEST((on_a.read() == a));
    }
  }
}

BOOST_AUTO_TEST_CASE(vectors_and_their_ranges_and_slices) {
  const table a = random_triangles<float>(random, 5);
  const embedded<float, column_major> on_a(a, {0, 1});
  const std::vector<float> b = random.vector<float>(20);
  viennacl::vector<float> x = on_device_of(b);
  triangular_solve(vcl::context_of(x), vcl::view(on_a.whole).lower(),
                   vcl::view(viennacl::project(x, viennacl::range(1, 6))));
  vcl::inplace_solve(on_a.whole, viennacl::project(x, viennacl::slice(7, 3, 5)),
                     linalg::lower_tag());
  const std::vector<float> now = raw<float>(x);
  for (const auto& [start, step] : {std::pair{1, 1}, {7, 3}})
    BOOST_TEST(product_error(a.triangle(false, false), column_of(now, 5, start, step),
                             column_of(b, 5, start, step)) <= rounding_bound<float>(5));
  for (const int i : {0, 6, 8, 18}) BOOST_TEST(now[i] == b[i]);
  BOOST_TEST(std::all_of(now.begin() + 20, now.end(), [](float pad) { return pad == 0; }));
}

BOOST_AUTO_TEST_CASE(solve_agrees_with_viennacl_and_leaves_its_operands) {
  const table b = random_table<double>(random, 9, 4);
  const embedded<double, row_major> a(random_triangles<double>(random, 9), {0, 1});
  const embedded<double, row_major> on_b(b, {0, 1});
  const embedded<double, row_major> turned(b.transposed(), {0, 1});
  const viennacl::vector<double> v = on_device_of(random.vector<double>(9));
  const auto check_close = [](const auto& ours, const auto& theirs) {
    BOOST_TEST(raw<double>(ours) == raw<double>(theirs), boost::test_tools::tolerance(1e-11)
                                                             << boost::test_tools::per_element());
  };
  const linalg::upper_tag tag;
  const viennacl::matrix<double> theirs = linalg::solve(a.whole, on_b.whole, tag);
  check_close(viennacl::matrix<double>(vcl::solve(a.whole, on_b.whole, tag)), theirs);
  check_close(vcl::solve(a.whole, viennacl::trans(turned.whole), tag), theirs);
  check_close(vcl::solve(a.whole, v, tag), linalg::solve(a.whole, v, tag));
  BOOST_TEST((on_b.read() == b));
}

BOOST_AUTO_TEST_CASE(lu_pivots_and_reports_a_singular_matrix) {
  for (const extent n : {5, 129}) {
    table a = random_table<double>(random, n, n);
    a(0, 0) = 0;
    const table b = random_table<double>(random, n, 3);
    embedded<double, row_major> lu(a, {1, 2});
    embedded<double, column_major> x(b, {0, 1});
    lu.visit([&](auto&& m) {
      const vcl::lu_pivots pivots = vcl::lu_factorize(m);
      vcl::lu_substitute(m, pivots, x.whole);
      BOOST_TEST(pivots.status().ok());
    });
    (void)lu.read();
    BOOST_TEST(scaled_residual(a, x.read(), b) <= residual_bound<double>);
  }
  embedded<double, row_major> singular({{1, 2}, {2, 4}}, {0, 1});
  BOOST_TEST(vcl::lu_factorize(singular.whole).status().row() == 1);
}

BOOST_AUTO_TEST_CASE(sparse_triangles_with_padded_rows) {
  const auto grid = problems::convection3d<double>(3);
  table a(27, 27);
  grid.for_each([&](extent i, extent j, double value) { a(i, j) = value; });
  viennacl::compressed_matrix<double, 4> aligned;
  fill(aligned, grid);
  const std::vector<double> b = random.vector<double>(27);
  const viennacl::vector<double> on_b = on_device_of(b);
  for_each_tag([&](auto tag, bool upper, bool unit) {
    const auto check = [&](const auto& matrix, const table& dense) {
      const table x = column_of(raw<double>(vcl::solve(matrix, on_b, tag)), 27);
      BOOST_TEST(product_error(dense.triangle(upper, unit), x, column_of(b, 27)) <=
                 rounding_bound<double>(7));
    };
    check(aligned, a);
    check(viennacl::trans(aligned), a.transposed());
  });
}

BOOST_AUTO_TEST_CASE(viennacls_own_methods_take_the_preconditioners) {
  const std::vector<double> b = random.vector<double>(1000);
  const viennacl::vector<double> on_b = on_device_of(b);
  sparse_matrix a;
  const auto check = [&](const host_matrix<double>& grid, auto method, const auto& ours,
                         const auto& theirs) {
    linalg::solve(a, on_b, method, theirs);
    const auto their_iterations = static_cast<extent>(method.iters());
    std::vector<double> x = raw<double>(linalg::solve(a, on_b, method, ours));
    x.resize(b.size());
    BOOST_TEST(problems::accuracy_of(grid, x, b).relative_residual <= 1e-8);
    BOOST_TEST(std::abs(static_cast<extent>(method.iters()) - their_iterations) <= 1);
  };
  const auto poisson = problems::poisson3d<double>(10);
  fill(a, poisson);
  const linalg::ichol0_tag cholesky;
  check(poisson, linalg::cg_tag(1e-10), vcl::ichol0_precond<sparse_matrix>(a, cholesky),
        linalg::ichol0_precond<sparse_matrix>(a, cholesky));

  vcl::amg_precond<sparse_matrix> multigrid(a, linalg::amg_tag());
  multigrid.setup();
  BOOST_TEST((multigrid.levels() >= 1 && multigrid.size(0) == a.size1()));
  const viennacl::vector<double> ones = viennacl::scalar_vector<double>(a.size1(), 1);
  const linalg::cg_tag with_levels(1e-10);
  const viennacl::vector<double> found =
      linalg::solve(a, viennacl::vector<double>(linalg::prod(a, ones)), with_levels, multigrid);
  BOOST_TEST((with_levels.iters() <= 16 &&
              linalg::norm_2(viennacl::vector<double>(found - ones)) <= 1e-6));

  vcl::ilu0_precond<sparse_matrix> ours(a, linalg::ilu0_tag());
  const auto convection = problems::convection3d<double>(10);
  fill(a, convection);
  ours.refresh(a);
  const linalg::ilu0_precond<sparse_matrix> theirs(a, linalg::ilu0_tag());
  check(convection, linalg::bicgstab_tag(1e-10), ours, theirs);
  check(convection, linalg::gmres_tag(1e-10), ours, theirs);

  fill(a, host_matrix<double>::sparse(2, 2, {{0, 1, 1}, {1, 0, 1}}));
  check_throws([&] { vcl::ilu0_precond<sparse_matrix>{a}; }, "row 0",
               error_code::numerical_failure);
  check_throws([&] { ours.refresh(a); }, "the same pattern");
}

// Nothing on the queue can run until the gate opens, so a call that waited would never return.
BOOST_AUTO_TEST_CASE(repeated_calls_neither_build_nor_wait, *boost::unit_test::timeout(300)) {
  const viennacl::context second(viennacl::ocl::get_context(1));
  viennacl::matrix<float> a(2, 2, second);
  a(0, 0) = a(1, 1) = 2;
  viennacl::vector<float> x = on_device_of<float>({16, 32}, second);
  vcl::inplace_solve(a, x, linalg::lower_tag());
  const extent built = vcl::context_of(a).statistics().builds();
  gate held(vcl::context_of(a));
  for (int call = 0; call < 3; ++call) vcl::inplace_solve(a, x, linalg::lower_tag());
  held.open();
  BOOST_TEST(raw<float>(x)[1] == 2, boost::test_tools::tolerance(1e-5F));
  BOOST_TEST(built > 0);
  BOOST_TEST(vcl::context_of(a).statistics().builds() == built);
  BOOST_TEST(vcl::context_of(a).handle() != viennacl::ocl::current_context().handle().get());
}

BOOST_AUTO_TEST_CASE(a_preconditioner_follows_a_change_of_queue) {
  viennacl::ocl::context& second = viennacl::ocl::get_context(1);
  sparse_matrix a{viennacl::context(second)};
  fill(a, host_matrix<double>::sparse(1, 1, {{0, 0, 4}}));
  const vcl::ilu0_precond<sparse_matrix> m(a);
  viennacl::vector<double> x = on_device_of<double>({0}, second);
  second.switch_queue(1);
  gate held(vcl::context_of(x));
  const double value = 8;
  viennacl::backend::memory_write(x.handle(), 0, sizeof value, &value, true);
  m.apply(x);
  held.open();
  BOOST_TEST(raw<double>(x)[0] == 2);
  second.switch_queue(0);

  viennacl::vector<double> foreign(1);
  check_throws([&] { m.apply(foreign); }, "different ViennaCL contexts");
}

BOOST_AUTO_TEST_CASE(empty_operands_succeed_and_misuse_is_named) {
  const linalg::lower_tag tag;
  BOOST_TEST(vcl::solve(viennacl::matrix<float>(), viennacl::vector<float>(), tag).size() == 0);
  const viennacl::matrix<float> a(2, 2);
  viennacl::vector<float> elsewhere(2, viennacl::ocl::get_context(1));
  check_throws([&] { vcl::inplace_solve(a, elsewhere, tag); }, "different ViennaCL contexts");
  viennacl::vector<float> on_host(2, viennacl::context(viennacl::MAIN_MEMORY));
  check_throws([&] { vcl::inplace_solve(a, on_host, tag); }, "not in OpenCL memory");
  viennacl::vector<float> too_long(3);
  check_throws([&] { vcl::inplace_solve(a, too_long, tag); }, "3");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
