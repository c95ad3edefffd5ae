#include <clsolve/properties.hpp>

#include <boost/test/unit_test.hpp>

#include <cmath>

namespace clsolve::test {

BOOST_AUTO_TEST_SUITE(properties)

BOOST_AUTO_TEST_CASE(rows_and_bands_are_counted_without_stored_zeros) {
  const auto a = host_matrix<float>::sparse(
      4, 3, {{0, 0, 0.3F}, {0, 1, -0.1F}, {0, 2, -0.2F}, {1, 1, 0}, {1, 0, 5}, {3, 0, NAN}});
  for (const matrix_properties& p : {matrix_properties(a), matrix_properties(a.to_dense())}) {
    BOOST_TEST((p.lower_bandwidth() == 3 && p.upper_bandwidth() == 2 && p.longest_row() == 3));
    BOOST_TEST((p.empty_rows() == 1 && p.zero_diagonals() == 2 && p.dominant_rows() == 1));
    BOOST_TEST((p.not_finite() == 1 && !p.is_symmetric() && !p.first_unmirrored()));
  }
}

BOOST_AUTO_TEST_CASE(symmetry_is_exact_but_an_unmirrored_entry_differs_by_more_than_rounding) {
  using complex = std::complex<double>;
  const auto of = [](complex diagonal, complex below, complex above) {
    return matrix_properties(
        host_matrix<complex>::dense(2, 2, {diagonal, below, above, diagonal}).to_sparse());
  };
  const complex i(0, 1);
  BOOST_TEST((of(2, i, i).is_symmetric() && !of(2, i, i).is_hermitian()));
  BOOST_TEST((of(2, i, -i).is_hermitian() && !of(2, i, -i).is_skew_symmetric()));
  BOOST_TEST(of(0, 1, -1).is_skew_symmetric());
  BOOST_TEST((!of(2, 1, 1 + 1e-14).is_hermitian() && !of(2, 1, 1 + 1e-14).first_unmirrored()));
  BOOST_TEST((of(2, 1, 0).first_unmirrored() == std::pair<std::int64_t, std::int64_t>(1, 0)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
