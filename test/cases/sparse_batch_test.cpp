#include "support/meshes.hpp"

#include <set>

namespace clsolve::test {
namespace {

/// Members of one pattern, each with a known x.
template <class T>
struct members {
  void add(const host_matrix<T>& a, random_source& random) {
    add(a, random.vector<T>(a.rows(), 0.5, 1.5));
  }
  void add(const host_matrix<T>& a, const std::vector<T>& own) {
    if (count++ == 0) typical = a;
    values.insert(values.end(), a.values().begin(), a.values().end());
    known.insert(known.end(), own.begin(), own.end());
    for (const auto value : problems::product(a, own)) b.push_back(narrow<T>(value));
  }

  double error(const std::vector<T>& x, extent member) const {
    const auto part = [&](const std::vector<T>& all) {
      const auto first = all.begin() + member * typical.rows();
      return std::vector<T>(first, first + typical.rows());
    };
    return static_cast<double>(problems::largest(problems::difference(part(x), part(known))));
  }

  void check_solved(const sparse_batch_report& report, const std::vector<T>& x,
                    const std::set<extent>& except = {}) const {
    BOOST_TEST_REQUIRE(report.count() == count);
    for (extent k = 0; k < count; ++k) {
      if (except.contains(k)) continue;
      BOOST_TEST(solve_report({report.outcome(k)}).ok(), k << ": " << name_of(report.outcome(k)));
      BOOST_TEST(error(x, k) <= mesh_error<T>);
      BOOST_TEST((report.forward_error(k).value_or(1) <= 1e-2 && !report.was_alone(k)));
    }
  }

  extent count = 0;
  host_matrix<T> typical;
  std::vector<T> values;
  std::vector<T> known;
  std::vector<T> b;
};

enum class symmetry : std::uint8_t { none, definite, indefinite };

/// Five points on a square with random entries, whose diagonal dominates. The unsymmetric one has
/// an unsymmetric pattern too.
template <class T>
host_matrix<T> random_plate(random_source& random, extent side, symmetry kind) {
  assembly a(side * side);
  for (extent i = 0; i < side * side; ++i) {
    a.add(i, i, kind == symmetry::indefinite && i % 3 == 0 ? -5 : 5);
    for (const extent j : {i % side > 0 ? i - 1 : -1, i - side}) {
      if (j < 0) continue;
      const std::complex<double> entry(random.uniform(-1, 0), random.uniform(-0.5, 0.5));
      a.add(i, j, entry);
      if (kind != symmetry::none || i % 4 != 0)
        a.add(j, i, kind == symmetry::none ? random.uniform(-1, 1) : std::conj(entry));
    }
  }
  return a.matrix<T>();
}

template <class T>
members<T> plates(random_source& random, extent count, symmetry kind) {
  members<T> all;
  while (all.count < count) all.add(random_plate<T>(random, sized(9, 3), kind), random);
  return all;
}

/// Plates whose right halves hang on a link of 2^link, and have their rows and their columns
/// multiplied by powers of two. Those and whole conductances leave b and x exact.
template <class T>
struct halves_in_units : members<T> {
  void add(int link, int row_unit, int column_unit) {
    const auto in_units = [](extent i, int unit) { return std::ldexp(1, i % 8 >= 4 ? unit : 0); };
    assembly a(64);
    diffusion(
        8, 1,
        [&](extent x, extent, bool along_x) { return std::ldexp(1, along_x && x == 4 ? link : 0); })
        .template matrix<double>()
        .for_each([&](extent i, extent j, double value) {
          a.add(i, j, value * in_units(i, row_unit) * in_units(j, column_unit));
        });
    std::vector<T> x;
    for (int i = 0; i < 64; ++i)
      x.push_back(static_cast<T>((1 + i % 3) / in_units(i, column_unit)));
    members<T>::add(a.matrix<T>(), x);
  }

  /// The largest, over each unknown's own size.
  double own_error(const std::vector<T>& x, extent member) const {
    double most = 0;
    for (extent i = 64 * member; i < 64 * (member + 1); ++i)
      if (const double error = std::abs(x[i] / this->known[i] - 1); !(error <= most)) most = error;
    return most;
  }
};

/// Two rings of conductances, which one link joins. The first is grounded.
template <class T>
host_matrix<T> two_rings(random_source& random, double link) {
  const auto ring = sized<extent>(12, 3);
  assembly a(2 * ring);
  for (extent i = 0; i < 2 * ring; ++i)
    a.join(i, i / ring * ring + (i + 1) % ring, random.uniform(1, 2));
  a.add(0, 0, 1);
  a.join(1, ring + 1, link);
  return a.matrix<T>();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sparse_batches, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(each_factorization_with_any_count, T, scalars) {
  if (!device_has<T>()) return;
  for (const auto& [kind, shape, count] :
       {std::tuple{factorization::lu, symmetry::none, sized(37, 3)},
        {factorization::cholesky, symmetry::definite, sized(17, 1)},
        {factorization::ldl, symmetry::indefinite, 1}}) {
    const members<T> all = plates<T>(random, count, shape);
    std::vector<T> x;
    all.check_solved(sparse_batch<T>(ctx, all.typical, {kind}).solve(all.values, all.b, x), x);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_member_of_an_iteration_stops_by_itself, T, scalars) {
  // Each method is a program of its own.
  if (!device_has<T>()) return;
  const bool is_cg = is_complex<T>;
  members<T> all = plates<T>(random, sized(18, 2), is_cg ? symmetry::definite : symmetry::none);
  assembly easy(all.typical.rows());
  all.typical.for_each([&](extent i, extent j, T) { easy.add(i, j, i == j ? 2 : 0); });
  all.add(easy.matrix<T>(), random);
  extent with_ilu = 0;
  for (const auto preconditioner : {batch_preconditioner::ilu, batch_preconditioner::jacobi}) {
    sparse_batch_options options{.method = is_cg ? batch_method::cg : batch_method::bicgstab,
                                 .preconditioner = preconditioner};
    std::vector<T> x;
    const auto report = sparse_batch<T>(ctx, all.typical, options).solve(all.values, all.b, x);
    all.check_solved(report, x);
    if (tiny()) return;
    BOOST_TEST(report.iterations(all.count - 1) <= 2);
    BOOST_TEST(report.iterations(0) > std::exchange(with_ilu, report.iterations(0)));
    options.max_iterations = 1;
    BOOST_TEST((sparse_batch<T>(ctx, all.typical, options).solve(all.values, all.b, x).outcome(0) ==
                solve_outcome::iteration_limit));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_bad_member_spoils_no_other, T, scalars) {
  if (!device_has<T>()) return;
  members<T> all;
  for (const double link : {1.0, 0.0, 0.0, 1.0, 1.0, 2.0, 0.5})
    all.add(two_rings<T>(random, link), random);
  const extent n = all.typical.rows();
  all.b[2 * n + n - 1] += T(1);
  all.values[3 * all.typical.values().size() + 5] = not_a_number<T>();
  all.b[4 * n] = T(std::numeric_limits<float>::infinity());
  std::vector<T> x;
  const auto report = sparse_batch<T>(ctx, all.typical).solve(all.values, all.b, x);
  all.check_solved(report, x, {1, 2, 3, 4});
  BOOST_TEST((report.outcome(1) == solve_outcome::ill_conditioned && !report.was_alone(1)));
  BOOST_TEST((report.outcome(2) == solve_outcome::singular && !report.was_alone(2)));
  BOOST_TEST((report.outcome(3) == solve_outcome::not_finite));
  BOOST_TEST((report.outcome(4) == solve_outcome::not_finite && report.worst_member() == 2));
}

BOOST_AUTO_TEST_CASE(no_member_that_is_singular_but_for_rounding_is_called_solved) {
  if (tiny()) return;
  members<float> all;
  while (all.count < 500) all.add(two_rings<float>(random, all.count == 0 ? 1 : 0), random);
  std::vector<float> x;
  const auto report = sparse_batch<float>(ctx, all.typical).solve(all.values, all.b, x);
  for (extent k = 1; k < all.count; ++k)
    BOOST_TEST((report.outcome(k) != solve_outcome::converged));
}

BOOST_AUTO_TEST_CASE(no_iteration_passes_a_wrong_x_behind_a_weak_link_in_other_units) {
  if (tiny()) return;
  halves_in_units<float> all;
  for (int unit = 0; unit < 8; ++unit)
    for (int link = 0; link > -14; --link) all.add(link, unit, unit);
  for (const extent limit : {15, 30, 1000}) {
    std::vector<float> x;
    const auto report = sparse_batch<float>(ctx, all.typical,
                                            {.method = batch_method::bicgstab,
                                             .preconditioner = batch_preconditioner::jacobi,
                                             .max_iterations = limit})
                            .solve(all.values, all.b, x);
    for (extent k = 0; k < all.count; ++k)
      BOOST_TEST((!solve_report({report.outcome(k)}).ok() || all.own_error(x, k) <= 3e-2), k);
    BOOST_TEST((limit < 1000 || solve_report({report.outcome(0)}).ok()));
  }
}

BOOST_AUTO_TEST_CASE(an_iteration_holds_each_part_of_a_member_to_its_own_scale) {
  if (tiny() || !device_has<double>()) return;
  for (const batch_method method : {batch_method::cg, batch_method::bicgstab}) {
    halves_in_units<double> all;
    for (const int unit : {0, 14, 30, -30, 100})
      for (const int link : {0, -10, -20, -30}) {
        all.add(link, unit, unit);
        if (method == batch_method::bicgstab && link > -20) all.add(link, 0, unit);
      }
    std::vector<double> x;
    const auto report =
        sparse_batch<double>(ctx, all.typical, {.method = method}).solve(all.values, all.b, x);
    for (extent k = 0; k < all.count; ++k) {
      BOOST_TEST(solve_report({report.outcome(k)}).ok(), k << ": " << name_of(report.outcome(k)));
      BOOST_TEST(all.own_error(x, k) <= 1e-5, k << ": " << all.own_error(x, k));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_faint_tail_costs_an_iteration_nothing_but_a_faint_part_is_resolved) {
  if (tiny()) return;
  std::vector<float> known(64);
  members<float> all;
  for (const double link : {1.0, 0x1p-100}) {
    // A short step in time, whose right half is the tail of a pulse or else hangs on a weak link.
    assembly a = diffusion(8, 0, [&](extent x, extent, bool along_x) {
      return along_x && x == 4 ? link / 4096 : 1.0 / 4096;
    });
    for (int i = 0; i < 64; ++i) {
      a.add(i, i, 1);
      known[i] = std::ldexp(1.0F + static_cast<float>(i % 3), i % 8 < 4 ? 0 : -70);
    }
    all.add(a.matrix<float>(), known);
  }
  std::vector<float> x;
  const auto report = sparse_batch<float>(ctx, all.typical,
                                          {.method = batch_method::bicgstab,
                                           .preconditioner = batch_preconditioner::jacobi})
                          .solve(all.values, all.b, x);
  BOOST_TEST((report.ok() && report.iterations(0) < 8 && !report.was_alone(0)));
  BOOST_TEST(all.error(x, 0) <= 1e-5);
  for (int i = 0; i < 64; ++i) BOOST_TEST(std::abs(x[64 + i] / known[i] - 1) <= 1e-3);
}

BOOST_AUTO_TEST_CASE(other_units_do_not_make_a_member_singular) {
  if (tiny()) return;
  halves_in_units<float> all;
  for (const int row_unit : {0, 14, -28})
    for (const int unit : {0, 10, -14, 28, 40}) all.add(0, row_unit, unit);
  std::vector<float> x;
  BOOST_TEST(sparse_batch<float>(ctx, all.typical).solve(all.values, all.b, x).ok());
  for (extent k = 0; k < all.count; ++k) BOOST_TEST(all.own_error(x, k) <= 1e-4, k);
}

BOOST_AUTO_TEST_CASE(ldl_takes_saddle_points_and_complex_symmetric_members) {
  using T = std::complex<float>;
  if (tiny()) return;
  for (const extent constraints : {0, 5}) {
    members<T> all;
    while (all.count < 5) {
      assembly a(20 + constraints);
      for (extent i = 0; i < 20; ++i) a.add(i, i, {4, random.uniform(0, 1)});
      const auto couple = [&](extent i, extent j) {
        const std::complex<double> entry(random.uniform(0.5, 1), random.uniform(-1, 1));
        a.add(i, j, entry);
        a.add(j, i, entry);
      };
      for (extent i = 1; i < 20; ++i) couple(i, i - 1);
      for (extent c = 0; c < 2 * constraints; ++c) couple(20 + c / 2, 2 * c);
      all.add(a.matrix<T>(), random);
    }
    std::vector<T> x;
    const sparse_batch<T> batch(ctx, all.typical, {factorization::ldl, mirroring::symmetric});
    all.check_solved(batch.solve(all.values, all.b, x), x);
  }
}

BOOST_AUTO_TEST_CASE(a_member_whose_shared_pivots_fail_is_factored_by_itself) {
  if (tiny()) return;
  members<float> all;
  for (const double diagonal : {4.0, 0.0, 3.0, 1e-30}) {
    assembly a(20);
    for (extent i = 0; i < 20; ++i) {
      a.add(i, i, diagonal);
      a.add(i, i ^ 1, 1);
    }
    all.add(a.matrix<float>(), random);
  }
  std::vector<float> x;
  const auto report = sparse_batch<float>(ctx, all.typical).solve(all.values, all.b, x);
  all.check_solved(report, x, {1, 3});
  BOOST_TEST((report.ok() && report.was_alone(1)));
  BOOST_TEST(std::max(all.error(x, 1), all.error(x, 3)) <= 1e-6);
  const auto definite =
      sparse_batch<float>(ctx, all.typical, {factorization::cholesky}).solve(all.values, all.b, x);
  BOOST_TEST((definite.outcome(1) == solve_outcome::preconditioner_failed));
  all.check_solved(definite, x, {1, 3});
}

BOOST_AUTO_TEST_CASE(one_triangle_in_buffers_of_any_layout_with_shared_columns) {
  using T = std::complex<double>;
  if (!device_has<T>()) return;
  constexpr extent count = 3;
  std::vector<host_matrix<T>> whole;
  std::vector<T> values;
  host_matrix<T> lower;
  for (extent k = 0; k < count; ++k) {
    whole.push_back(random_plate<T>(random, 3, symmetry::definite));
    assembly half(9);
    whole.back().for_each([&](extent i, extent j, T value) {
      if (j <= i) half.add(i, j, value);
    });
    lower = half.matrix<T>();
    values.insert(values.end(), lower.values().begin(), lower.values().end());
  }
  const std::vector<T> b = random.vector<T>(18);
  const buffer<T> on_values(ctx, values);
  const buffer<T> on_b(ctx, b);
  buffer<T> on_x(ctx, 18 * count);
  const csr_matrix<T> typical(ctx, lower);
  const sparse_batch<T> batch(ctx, typical, {factorization::cholesky});
  BOOST_TEST(batch
                 .solve(on_values.matrix(batch.entries(), count, layout::column_major),
                        on_b.matrix(9, 2, layout::column_major),
                        on_x.matrix(9, 2 * count, layout::row_major))
                 .ok());
  const std::vector<T> x = on_x.read();
  for (extent column = 0; column < 2 * count; ++column) {
    std::vector<T> r(b.begin() + column % 2 * 9, b.begin() + column % 2 * 9 + 9);
    whole[column / 2].for_each(
        [&](extent i, extent j, T value) { r[i] -= value * x[j * 2 * count + column]; });
    BOOST_TEST(problems::largest(r) <= 1e-13);
  }
}

BOOST_AUTO_TEST_CASE(a_batch_that_is_larger_than_its_memory_is_taken_in_parts) {
  if (tiny()) return;
  const members<float> all = plates<float>(random, 600, symmetry::none);
  std::vector<float> x;
  std::vector<float> in_parts;
  all.check_solved(sparse_batch<float>(ctx, all.typical).solve(all.values, all.b, x), x);
  all.check_solved(sparse_batch<float>(ctx, all.typical, {.memory_limit = 800'000})
                       .solve(all.values, all.b, in_parts),
                   in_parts);
  BOOST_TEST(same_bits(x, in_parts));
  for (const batch_method method : {batch_method::direct, batch_method::bicgstab})
    check_throws(
        [&] {
          (void)sparse_batch<float>(ctx, all.typical, {.method = method, .memory_limit = 2000});
        },
        "memory limit", error_code::out_of_memory);
}

BOOST_AUTO_TEST_CASE(what_does_not_fit_the_pattern_is_refused) {
  const members<float> all = plates<float>(random, 2, symmetry::none);
  const sparse_batch<float> batch(ctx, all.typical);
  std::vector<float> x;
  check_throws([&] { (void)batch.solve({1, 2, 3}, all.b, x); }, "each member has");
  check_throws([&] { (void)batch.solve(all.values, {1}, x); }, "each of the 2 members");
  x = all.b;
  check_throws([&] { (void)batch.solve(all.values, x, x); }, "an array of its own");
  BOOST_TEST((batch.solve({}, {}, x).count() == 0 && x.empty()));
  for (const auto& [options, words] :
       std::initializer_list<std::pair<sparse_batch_options, const char*>>{
           {{.kind = factorization::ldl}, "does not mirror"},
           {{.method = batch_method::cg}, "does not mirror"},
           {{.relative_tolerance = 1e-3}, "only with the method cg"},
           {{.kind = factorization::ldl, .method = batch_method::cg},
            "only with the method direct"}})
    check_throws([&] { (void)sparse_batch<float>(ctx, all.typical, options); }, words);
  check_throws([&] { (void)sparse_batch<float>(ctx, all.typical.to_dense()); }, "must be sparse");
}

BOOST_AUTO_TEST_CASE(a_solver_takes_new_values_of_a_very_sparse_system_as_a_batch_of_one) {
  if (tiny()) return;
  const members<float> all = plates<float>(random, 3, symmetry::none);
  solver<float> s(ctx, all.typical);
  const extent n = all.typical.rows();
  const extent entries = std::ssize(all.typical.values());
  std::vector<float> found;
  std::vector<float> x;
  for (extent k = 0; k < all.count; ++k) {
    s.refresh_values(
        std::vector(all.values.begin() + k * entries, all.values.begin() + (k + 1) * entries));
    const solver_report report =
        s.solve(std::vector(all.b.begin() + k * n, all.b.begin() + (k + 1) * n), x);
    found.insert(found.end(), x.begin(), x.end());
    BOOST_TEST((report.converged() && report.forward_error().value_or(1) <= 1e-3));
    BOOST_TEST((report.attempts().back().rationale().find("one launch") != std::string::npos) ==
               (k > 0));
    BOOST_TEST(all.error(found, k) <= 1e-5);
  }
  // With two equal rows, it is the general path that says why.
  assembly twice(n);
  all.typical.for_each([&](extent i, extent j, float value) {
    twice.add(i, j, i > 1 ? value : static_cast<float>(j <= 1));
  });
  s.refresh(twice.matrix<float>());
  BOOST_TEST(!s.solve(random.vector<float>(n), x).ok());
}

BOOST_AUTO_TEST_CASE(values_that_the_one_launch_cannot_take_are_judged_like_any_others) {
  if (tiny()) return;
  // One positive link keeps it from being an M-matrix.
  const auto held_by = [](double springs) {
    return diffusion(6, springs, [](extent x, extent y, bool) { return x * y == 9 ? -0.125 : 1; })
        .matrix<float>();
  };
  solver<float> s(ctx, held_by(1), {.method = solver_method::direct});
  std::vector<float> b(36);
  b.front() = 1;
  b.back() = -1;
  std::vector<float> x;
  const auto takes_one_launch = [&] {
    const solver_report report = s.solve(b, x);
    return report.ok() &&
           report.attempts().back().rationale().find("one launch") != std::string::npos;
  };
  BOOST_TEST(!takes_one_launch());
  s.refresh(held_by(2));
  BOOST_TEST(takes_one_launch());
  const std::vector<float> before = x;
  std::vector<float> spoilt = held_by(3).values();
  spoilt[7] = not_a_number<float>();
  BOOST_CHECK_THROW(s.refresh_values(spoilt), error);
  BOOST_TEST((takes_one_launch() && same_bits(x, before)));
  const auto after_one_launch = [&](const host_matrix<float>& a) -> solver<float>& {
    s = solver<float>(ctx, held_by(1), {.method = solver_method::direct});
    (void)s.solve(b, x);
    s.refresh(held_by(2));
    BOOST_TEST(takes_one_launch());
    s.refresh(a);
    return s;
  };
  for (const double springs : {0.0, 2e-6})
    BOOST_TEST(after_one_launch(held_by(springs)).solve(b, x).nullity() == 1, springs);
  BOOST_TEST(
      after_one_launch(diffusion(6, 1).matrix<float>()).solve(b, x).error_bound().has_value());

  assembly lopsided(36);
  assembly turned(36);
  held_by(2).for_each([&](extent i, extent j, float value) {
    lopsided.add(i, j, j > i ? value / 2 : value);
    turned.add(j, i, j > i ? value / 2 : value);
  });
  const std::vector<float> known = random.vector<float>(36, 0.5, 1.5);
  std::ranges::transform(problems::product(turned.matrix<float>(), known), b.begin(),
                         [](auto value) { return narrow<float>(value); });
  BOOST_TEST(after_one_launch(lopsided.matrix<float>()).transposed().solve(b, x).ok());
  BOOST_TEST(problems::largest(problems::difference(x, known)) <= 1e-4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
