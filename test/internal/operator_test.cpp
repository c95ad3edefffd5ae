#include "direct/dense_factors.hpp"
#include "operator/cast.hpp"
#include "operator/matrices.hpp"
#include "operator/permuted.hpp"
#include "solver/step_inverse.hpp"

#include <boost/test/unit_test.hpp>

namespace clsolve::detail {
namespace {

using numbers = std::vector<double>;

struct with_context {
  context ctx = context::create_default();
  executor& exec = ctx.executor();

  /// `b` holds its columns one after another.
  numbers applied(operator_base& op, const numbers& b) const {
    const extent cols = std::ssize(b) / op.rows();
    buffer<double> from(ctx, b);
    buffer<double> to(ctx, std::ssize(b));
    op.apply(exec, from.matrix(op.rows(), cols, layout::column_major).ref(),
             to.matrix(op.rows(), cols, layout::column_major).ref());
    BOOST_TEST(from.read() == b);
    return to.read();
  }
};

boost::test_tools::assertion_result has_double(boost::unit_test::test_unit_id /*unused*/) {
  return find_device().supports_double();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(operators, with_context, *boost::unit_test::precondition(has_double))

BOOST_AUTO_TEST_CASE(maps_go_before_and_after_and_transpose_with_their_scales) {
  const row_map before{{1, 2, 0}, {2, 4, 8}};
  const row_map after{{0, 2, 1}, {1, 16, 0.5}};
  const operator_ref op =
      permuted(exec, element_type::float64, identity_operator(3), before, after);
  const numbers identity{1, 0, 0, 0, 1, 0, 0, 0, 1};
  BOOST_TEST(applied(*op, identity) == (numbers{0, 128, 0, 2, 0, 0, 0, 0, 2}));
  BOOST_TEST(applied(*op->transposed(), identity) == (numbers{0, 2, 0, 128, 0, 0, 0, 0, 2}));
}

BOOST_AUTO_TEST_CASE(a_map_follows_a_product_that_cannot_work_in_place) {
  const csr_matrix<double> a(ctx, host_matrix<double>::dense(2, 2, {1, 3, 2, 4}));
  const row_map swap{{1, 0}};
  const operator_ref product = csr_operator(a.view().ref());
  BOOST_TEST(applied(*permuted(exec, element_type::float64, product, {}, swap), {1, 10}) ==
             (numbers{43, 21}));
  BOOST_TEST(applied(*permuted(exec, element_type::float64, product, swap, swap), {1, 10}) ==
             (numbers{34, 12}));
}

BOOST_AUTO_TEST_CASE(single_factors_take_columns_from_all_of_double_s_range) {
  // The solution, 1/3 and 1/7, has no exact float. The second column is far below a float's range.
  const numbers b{2, 2, 2e-200, 2e-200};
  const numbers x{1.0 / 3, 1.0 / 7, 1e-200 / 3, 1e-200 / 7};
  const auto worst_error = [&](const numbers& got) {
    double worst = 0;
    for (std::size_t i = 0; i < x.size(); ++i) worst = std::max(worst, std::abs(got[i] / x[i] - 1));
    return worst;
  };
  buffer<float> storage(ctx, {3, 9, 7, -7});
  const matrix_ref a = storage.matrix(2, 2, layout::column_major).ref();
  const auto single = std::make_shared<dense_factors>(exec, a, dense_factorization::lu);
  single->refactor(a);
  const double error = worst_error(applied(*cast_to_double(single), b));
  BOOST_TEST((error > 1e-9 && error < 1e-6));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::detail
