#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <tuple>

#include "matrix_market_files.hpp"

namespace {

namespace fs = std::filesystem;
using clsolve::error_code;
using clsolve::write_matrix_market;
using field = clsolve::matrix_field;
using symmetry = clsolve::matrix_symmetry;
using matrix = clsolve::host_matrix<double>;
using scalars = std::tuple<float, double, std::complex<float>, std::complex<double>>;

/// Values of every magnitude that the field allows, subnormal ones included.
template <class T>
T random_value(std::mt19937& random, field kind) {
  using real = decltype(std::real(T{}));
  using limits = std::numeric_limits<real>;
  const auto draw = [&] {
    std::uniform_int_distribution exponent(limits::min_exponent - limits::digits,
                                           limits::max_exponent - 1);
    const auto fraction = std::uniform_real_distribution<real>(-1, 1)(random);
    return std::ldexp(fraction, exponent(random));
  };
  if constexpr (!std::is_same_v<T, real>)
    if (kind == field::complex) return {draw(), draw()};
  if (kind == field::pattern) return 1;
  return kind == field::integer ? std::trunc(draw()) : draw();
}

template <class T>
clsolve::host_matrix<T> random_matrix(unsigned seed, field kind, symmetry shape) {
  std::mt19937 random(seed);
  std::uniform_int_distribution extent(0, 12);
  const int rows = extent(random);
  const int cols = shape == symmetry::general ? extent(random) : rows;
  std::vector<clsolve::triplet<T>> entries;
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < cols; ++j) {
      if (random() % 3 == 0) continue;
      const T value = random_value<T>(random, kind);
      const T real_part = std::real(value);
      const std::array twins{T{}, value, -value, real_part - (value - real_part)};
      if (shape == symmetry::general || i > j) entries.push_back({i, j, value});
      if (shape == symmetry::general) continue;
      if (i > j) entries.push_back({j, i, twins.at(static_cast<std::size_t>(shape))});
      if (i == j && shape != symmetry::skew_symmetric) entries.push_back({i, i, real_part});
    }
  return clsolve::host_matrix<T>::sparse(rows, cols, entries);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(matrix_market_writer, clsolve::test::matrix_market_files)

BOOST_AUTO_TEST_CASE_TEMPLATE(random_matrices_read_back_exactly, T, scalars) {
  unsigned seed = 0;
  for (const auto kind : {field::real, field::integer, field::complex, field::pattern})
    for (const auto shape :
         {symmetry::general, symmetry::symmetric, symmetry::skew_symmetric, symmetry::hermitian}) {
      if (kind == field::complex && std::is_floating_point_v<T>) continue;
      if (kind == field::pattern && shape == symmetry::skew_symmetric) continue;
      for (const auto* name : {"a.mtx", "a.mtx.gz", "a.mtx", "a.mtx.gz"}) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        const auto round_trip = [&](const auto& a) {
          write_matrix_market(folder / name, a, {kind, shape});
          check_equal(clsolve::read_matrix_market<T>(folder / name), a);
        };
        const auto sparse = random_matrix<T>(seed++, kind, shape);
        round_trip(sparse);
        if (kind != field::pattern) round_trip(sparse.to_dense());
      }
    }
}

BOOST_AUTO_TEST_CASE(files_larger_than_the_buffers_read_back) {
  std::mt19937 random(1);
  std::vector<double> values(100'000);
  for (auto& value : values) value = random_value<double>(random, field::real);
  const auto a = matrix::dense(1000, 100, values);
  for (const auto& path : {file, folder / "a.mtx.gz"}) {
    write_matrix_market(path, a);
    check_equal(clsolve::read_matrix_market<double>(path), a);
  }
  BOOST_TEST(fs::file_size(folder / "a.mtx.gz") < fs::file_size(file));
}

BOOST_AUTO_TEST_CASE(writes_the_standard_form) {
  const auto check = [&](const auto& a, const clsolve::matrix_market_options& options,
                         const std::string& expected) {
    write_matrix_market(file, a, options);
    BOOST_TEST(clsolve::test::contents(file) == "%%MatrixMarket matrix " + expected);
  };
  const auto a = matrix::dense(2, 2, {1e20, -2, -2, 0});
  check(a, {}, "array real general\n2 2\n1e+20\n-2\n-2\n0\n");
  check(a, {field::real, symmetry::hermitian}, "array real symmetric\n2 2\n1e+20\n-2\n0\n");
  check(a.to_sparse(), {field::integer, symmetry::symmetric},
        "coordinate integer symmetric\n2 2 2\n1 1 100000000000000000000\n2 1 -2\n");
  check(a.to_sparse(), {field::pattern}, "coordinate pattern general\n2 2 3\n1 1\n1 2\n2 1\n");
  check(clsolve::host_matrix<std::complex<float>>::dense(1, 1, {{0.1f, -0.0f}}), {},
        "array complex general\n1 1\n0.1 -0\n");
  constexpr auto nan = std::numeric_limits<double>::quiet_NaN();
  check(matrix::dense(2, 2, {-HUGE_VAL, nan, nan, 1}), {field::real, symmetry::symmetric},
        "array real symmetric\n2 2\n-inf\nnan\n1\n");
}

BOOST_AUTO_TEST_CASE(refuses_a_field_or_symmetry_that_the_matrix_lacks) {
  const auto check = [&](const auto& a, const clsolve::matrix_market_options& options,
                         std::string_view cause) {
    check_contains(
        refusal(error_code::invalid_argument, [&] { write_matrix_market(file, a, options); }),
        cause);
    BOOST_TEST(fs::is_empty(folder));
  };
  const auto upper = matrix::sparse(2, 2, {{0, 1, 1.5}});
  const auto imaginary = clsolve::host_matrix<std::complex<double>>::dense(1, 1, {{0, 1}});
  check(upper, {field::integer}, "entry (0, 1)");
  check(upper, {field::real, symmetry::symmetric}, "entry (0, 1)");
  check(upper, {field::pattern, symmetry::symmetric}, "entry (0, 1)");
  check(upper.to_dense(), {field::real, symmetry::skew_symmetric}, "entry (1, 0)");
  check(upper.to_dense(), {field::pattern}, "dense");
  check(imaginary, {field::real}, "is not real");
  check(imaginary, {field::complex, symmetry::hermitian}, "entry (0, 0)");
  check(matrix::dense(1, 1, {std::nan("")}), {field::real, symmetry::skew_symmetric}, "(0, 0)");
  check(matrix::dense(1, 2, {1, 1}), {field::real, symmetry::symmetric}, "not square");
}

BOOST_AUTO_TEST_CASE(refuses_a_path_that_cannot_be_written) {
  save("old");
  fs::permissions(file, fs::perms::owner_read);
  for (const auto& path : {file, folder, folder / "missing" / "a.mtx"})
    check_contains(refusal(error_code::bad_file, [&] { write_matrix_market(path, matrix()); }),
                   path.string() + ": cannot write: ");
  BOOST_TEST(clsolve::test::contents(file) == "old");
}

BOOST_AUTO_TEST_SUITE_END()
