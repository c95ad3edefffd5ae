#include "cases/block_checks.hpp"
#include "cases/dense_checks.hpp"
#include "cases/sparse_checks.hpp"
#include "cases/toolkit_checks.hpp"
#include "conformance/cases.hpp"
#include "conformance/large_product.hpp"

#include <fmt/format.h>

// The everyday cases cover these variants in pairs. Here each combination is a case of its own.

namespace clsolve::conformance {

using namespace test;

namespace {

using check = std::function<void(const context&, random_source&)>;

boost::unit_test::test_suite& variants() {
  static auto* const suite = BOOST_TEST_SUITE("variants");
  return *suite;
}

template <class T>
void add(std::string_view operation, const std::string& variant, const check& body) {
  const auto run = [body] {
    on_device fixture;
    if (device_has<T>()) body(fixture.ctx, fixture.random);
  };
  const char* type =
      std::array{"float", "double", "complex_float", "complex_double"}.at(type_number<T>);
  variants().add(BOOST_TEST_CASE_NAME(run, fmt::format("{}.{}.{}", operation, type, variant)));
}

/// Either side of each multiple of the vector widths, register tiles and small blocks.
std::vector<extent> boundaries() {
  std::vector<extent> sizes;
  for (const extent edge : {2, 6, 8, 12, 16, 24, 32, 48, 64, 128})
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  return sizes;
}

template <class T>
void add_triangular_solves(placing a, placing b) {
  for (extent k = 0; k < 4; ++k) {
    const char* triangle = std::array{"lower", "upper", "unit_lower", "unit_upper"}.at(k);
    add<T>("triangular_solve", fmt::format("{}.{}.{}", name_of(a), name_of(b), triangle),
           [=](const context& ctx, random_source& random) {
             // Each size gets one of the six operations and sides; so does one past the largest
             // block.
             std::vector<extent> sizes = boundaries();
             const std::vector<extent> counts = sizes;
             if (a == b)
               sizes.insert(sizes.end(),
                            {ctx.profile().diagonal_block, ctx.profile().diagonal_block + 1});
             for (extent i = 0; i < std::ssize(sizes); ++i) {
               const extent count =
                   sizes[i] > 129 ? 1 + i % 2 * 6 : counts[random.below(std::ssize(counts))];
               solve_variant v = nth_variant(k + 4 * ((i + i / 6) % 6), sizes[i], count);
               v.a_placing = a;
               v.b_placing = b;
               check_triangular_solve<T>(ctx, random, v);
             }
           });
  }
}

template <class T>
void add_dense() {
  for (extent k = 0; k < 16; ++k) add_triangular_solves<T>(nth_placing(k / 4), nth_placing(k));
  // The GPU shape has a program for each height of panel, and another beyond the last.
  add<T>("lu", "tall", [](const context& ctx, random_source& random) {
    for (extent rows = 256; rows <= 8192; rows *= 2)
      check_random_lu<T>(ctx, random, rows + 9, 35, nth_placing(rows / 512));
  });
  for (extent k = 0; k < 4; ++k) {
    const placing how = nth_placing(k);
    add<T>("lu", name_of(how), [=](const context& ctx, random_source& random) {
      for (const extent n : boundaries()) {
        check_random_lu<T>(ctx, random, n + n % 3 * 40, n, how);
        check_random_lu<T>(ctx, random, n, n + 50, how);
      }
      // What is left after one panel lies either side of the update's block.
      const extent edge = ctx.profile().panel_width + ctx.profile().update_rows;
      check_random_lu<T>(ctx, random, edge - 1 + k, ctx.profile().update_depth - 1 + k, how);
    });
    for (const bool upper : {false, true})
      add<T>("cholesky", fmt::format("{}.{}", name_of(how), upper ? "upper" : "lower"),
             [=](const context& ctx, random_source& random) {
               for (const extent n : boundaries())
                 check_random_cholesky<T>(ctx, random, n, upper, how);
             });
  }
}

template <class T>
void add_toolkit(placing how) {
  for (extent k = 0; k < 4; ++k)
    add<T>("gemm", fmt::format("{}.{}", name_of(how), name_of(nth_placing(k))),
           [=](const context& ctx, random_source& random) {
             const std::array all{how, nth_placing(k), nth_placing(k + static_cast<extent>(how))};
             for (const extent n : boundaries())
               check_gemm<T>(ctx, random, {n, 1 + n * 7 % 50, 1 + n * 3 % 70}, all, some_beta<T>,
                             n % 2 == 0);
             check_gemm<T>(ctx, random, {301, 263, 270}, all, T());
           });
  add<T>("ldl", name_of(how), [=](const context& ctx, random_source& random) {
    for (const extent n : boundaries()) {
      const mirroring kind = n % 3 == 0 ? mirroring::symmetric : mirroring::hermitian;
      BOOST_TEST(
          check_ldl_of<T>(ctx, random, random_indefinite<T>(random, n, kind), n % 2 == 0, how, kind)
              .ok());
    }
  });
  add<T>("qr", name_of(how), [=](const context& ctx, random_source& random) {
    for (const extent n : boundaries())
      BOOST_TEST(
          check_qr_of<T>(ctx, random_table<T>(random, n + n % 3 * 20, n + n % 2 * 30), how).ok());
    BOOST_TEST(check_qr_of<T>(ctx, random_table<T>(random, 17001, 9), how).ok());
  });
}

template <class T, class Index>
void add_sparse(std::string_view index) {
  for (const index_base base : {index_base::zero, index_base::one}) {
    const std::string variant = fmt::format("{}.base_{}", index, static_cast<int>(base));
    add<T>("sort_rows", variant, [=](const context& ctx, random_source& random) {
      std::vector<std::vector<extent>> columns;
      for (extent power = 2; power <= 4096; power *= 2)
        for (const extent length : {power - 1, power, power + 1})
          columns.push_back(random_columns(random, length, 3000));
      check_sort<T, Index>(ctx, columns, 3000, base);
    });
    add<T>("multiply", variant, [=](const context& ctx, random_source& random) {
      for (const extent most : {0, 5, 33, 300}) check_product<T, Index>(ctx, random, most, base);
    });
    for (const bool one_launch : {false, true}) {
      add<T>("factors", variant + (one_launch ? ".one_launch" : ".levels"),
             [=](const context& ctx, random_source& random) {
               device_profile profile = ctx.profile();
               profile.one_launch = one_launch;
               const context on = with_small_tasks(profile);
               for (const auto& [n, most] : {std::pair{2500, 4}, {129, 40}}) {
                 check_ilu<T, Index>(on, random, random_rows<T>(random, n, n, most, true), base);
                 check_ic<T, Index>(on, random_hermitian<T>(random, n, most), base);
               }
               for (extent k = 0; k < 4; ++k) check_sparse_solve<T, Index>(on, random, k, 9, base);
             });
    }
  }
}

/// Large products on a GPU go to CLBlast, which brings kernels of its own.
template <class T>
void check_clblast(const context& ctx, random_source& random) try {
  device_profile profile = ctx.profile();
  profile.diagonal_block = 32;
  const context forced = context::wrap(ctx.queue(), {profile, update_backend::clblast});
  check_triangular_solve<T>(forced, random, {129, 65});
  check_random_lu<T>(forced, random, 200, 170, placing::columns);
} catch (const error& e) {
  if (e.code() != error_code::unsupported) throw;
  skip(e.what());
}

template <class T>
void add_type() {
  add<T>("clblast", "columns", check_clblast<T>);
  add<T>("clblast", "large_kernel", check_large_product<T>);
  add_dense<T>();
  for (int size = 2; size <= 8; ++size)
    add<T>("blocks", std::to_string(size), [=](const context& ctx, random_source& random) {
      for (const layout order : {layout::column_major, layout::row_major})
        check_blocks<T>(ctx, random, size, order);
    });
  for (extent k = 0; k < 4; ++k) add_toolkit<T>(nth_placing(k));
  add_sparse<T, std::int32_t>("int32");
  add_sparse<T, std::uint32_t>("uint32");
  add_sparse<T, std::int64_t>("int64");
}

}  // namespace

void add_variants() {
  boost::unit_test::framework::master_test_suite().add(&variants());
  add_type<float>();
  add_type<double>();
  add_type<std::complex<float>>();
  add_type<std::complex<double>>();
}

}  // namespace clsolve::conformance
