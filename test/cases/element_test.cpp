#include "support/elements.hpp"

namespace clsolve::test {
namespace {

/// Solves by CG with the plain test, checks x, and returns the iterations.
template <class T>
extent cycles_for(mesh_system<T>& s, const amg<T>& m) {
  const solve_report report =
      cg(s.ctx, s.a, m, s.b, s.x,
         {.relative_tolerance = epsilon<T> > 1e-10 ? 1e-6 : 1e-10, .componentwise = false});
  BOOST_TEST(report.ok(), report.message());
  BOOST_TEST(s.error() <= mesh_error<T>);
  return report.iterations();
}

/// The entries up to this size are moved to the diagonal.
host_matrix<double> thinned(const assembly& full, double small) {
  const host_matrix<double> given = full.matrix<double>();
  assembly a(given.rows());
  given.for_each([&](extent i, extent j, double value) {
    const bool stays = std::abs(value) > small;
    a.add(i, stays ? j : i, stays ? value : std::abs(value));
  });
  return a.matrix<double>();
}

amg_options for_edges(const element_problem& p) {
  return {.coordinates = p.coordinates, .coarsest_size = sized(40, 8), .gradient = p.modes};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(elements, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(quadratic_elements_coarsen_to_their_vertices_in_any_basis, T,
                              scalars) {
  if (tiny() || !device_has<T>()) return;
  for (const basis functions : {basis::nodal, basis::hierarchical}) {
    for (const extent side : {5, 10}) {
      mesh_system<T> s(ctx, random, quadratic_body(side, {1, functions}).a.matrix<T>());
      const amg<T> m(ctx, s.a, {.coarsest_size = 40});
      // The nodes beside the eliminated face stay too.
      BOOST_TEST(m.hierarchy().rows()[1] <= (side + 4) * (side + 1) * (side + 1));
      BOOST_TEST(m.hierarchy().rows()[1] >= side * (side + 1) * (side + 1));
      BOOST_TEST(cycles_for(s, m) <= 22);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(elasticity_in_any_numbering_with_nodes_of_any_sizes, T, scalars) {
  if (!device_has<T>()) return;
  for (const body_options& body : {body_options{3, basis::nodal, true, true},
                                   {3, basis::nodal, false, true},
                                   {3, basis::hierarchical, true, false}}) {
    const element_problem p = quadratic_body(sized(6, 1), body);
    mesh_system<T> s(ctx, random, p.a.matrix<T>());
    amg_options hint{.coarsest_size = sized(60, 40)};
    (body.functions == basis::nodal ? hint.coordinates : hint.near_null) =
        body.functions == basis::nodal ? p.coordinates : p.modes;
    const amg<T> m(ctx, s.a, hint);
    const extent with_hint = cycles_for(s, m);
    if (tiny()) return;
    BOOST_TEST((m.hierarchy().block_size() == 3 && with_hint <= 35), with_hint);
    const amg<T> unaided(ctx, s.a, {.coarsest_size = 60});
    BOOST_TEST(unaided.hierarchy().block_size() == 3);
    BOOST_TEST(cycles_for(s, unaided) <= 2 * with_hint);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(edge_elements_take_as_many_cycles_on_a_finer_mesh, T, scalars) {
  if (!device_has<T>()) return;
  for (const extent side : {sized(5, 1), 11}) {
    const element_problem p = edge_elements(side, epsilon<T> > 1e-10 ? 0.1 : 1e-3);
    mesh_system<T> s(ctx, random, p.a.matrix<T>());
    const csr_matrix<T> earlier(ctx, p.a.matrix<T>(3));
    amg<T> m(ctx, earlier, for_edges(p));
    m.refresh(s.a.view().values());
    BOOST_TEST(cycles_for(s, m) <= 30);
    if (tiny()) return;
  }
}

BOOST_AUTO_TEST_CASE(factors_that_smooth_quadratic_elements_are_the_same_after_a_refresh) {
  if (tiny()) return;
  const csr_matrix<float> a(ctx, quadratic_body(4).a.matrix<float>());
  amg<float> m(ctx, a, {.smoother = amg_smoother::ilu});
  const buffer<float> b(ctx, random.vector<float>(a.rows()));
  buffer<float> x(ctx, a.rows());
  m.apply(b, x);
  const std::vector<float> first = x.read();
  m.refresh(a.view().values());
  m.apply(b, x);
  BOOST_TEST(same_bits(x.read(), first));
}

BOOST_AUTO_TEST_CASE(nodes_are_found_where_some_entries_were_dropped) {
  if (tiny() || !device_has<double>()) return;
  const element_problem p = quadratic_body(6, {3, basis::nodal, false, true});
  mesh_system<double> s(ctx, random, thinned(p.a, 1e-4));
  BOOST_TEST(s.a.entries() < std::ssize(p.a.matrix<double>().values()));
  const amg<double> m(ctx, s.a, {.near_null = p.modes});
  BOOST_TEST((m.hierarchy().block_size() == 3 && cycles_for(s, m) <= 35));
  BOOST_TEST(m.bytes() <= 12 * s.a.entries());
}

BOOST_AUTO_TEST_CASE(coordinates_of_nodes_serve_unknowns_in_either_layout) {
  if (!device_has<double>()) return;
  for (const bool by_component : {true, false}) {
    const element_problem p = quadratic_body(sized(5, 1), {3, basis::nodal, by_component});
    const extent nodes = p.coordinates.rows() / 3;
    std::vector<double> places;
    p.coordinates.for_each([&](extent i, extent /*j*/, double value) {
      if (by_component ? i < nodes : i % 3 == 0) places.push_back(value);
    });
    mesh_system<double> s(ctx, random, thinned(p.a, 0.02));
    const amg<double> by_node(
        ctx, s.a,
        {.coordinates = host_matrix<double>::dense(nodes, 3, places), .coarsest_size = 40});
    if (tiny()) return;
    const amg<double> by_unknown(ctx, s.a, {.coordinates = p.coordinates, .coarsest_size = 40});
    BOOST_TEST(std::abs(cycles_for(s, by_node) - cycles_for(s, by_unknown)) <= 1);
  }
}

BOOST_AUTO_TEST_CASE(many_unknowns_at_one_place_spoil_no_other_node) {
  if (tiny() || !device_has<double>()) return;
  const element_problem p = quadratic_body(6, {3, basis::nodal, true});
  const extent n = p.coordinates.rows();
  std::vector<double> places = p.coordinates.values();
  for (extent k = 0; k < 3 * n; ++k)
    if (k % (n / 3) < 45) places[k] = 0;
  mesh_system<double> s(ctx, random, p.a.matrix<double>());
  const amg<double> m(ctx, s.a, {.coordinates = host_matrix<double>::dense(n, 3, places)});
  BOOST_TEST(m.hierarchy().block_size() == 3);
  BOOST_TEST(cycles_for(s, m) <= 60);
}

BOOST_AUTO_TEST_CASE(an_ordering_does_not_break_up_blocks_that_were_given) {
  if (tiny() || !device_has<double>()) return;
  mesh_system<double> s(ctx, random, quadratic_body(3, {3}).a.matrix<double>());
  const solver_report report = solver<double>(ctx, s.a,
                                              {.preconditioner = preconditioner_kind::amg,
                                               .ordering = ordering::reverse_cuthill_mckee,
                                               .block_size = 3})
                                   .solve(s.b, s.x);
  BOOST_TEST((report.unused_options() == std::vector<std::string>{"ordering"} &&
              s.error() <= mesh_error<double>));
}

BOOST_AUTO_TEST_CASE(a_gradient_whose_rows_are_in_another_order_is_an_error) {
  const element_problem p = edge_elements(sized(8, 5), 1);
  std::vector<triplet<double>> entries;
  p.modes.for_each([&](extent i, extent j, double value) {
    entries.push_back({static_cast<std::int32_t>(i * 1009 % p.modes.rows()),
                       static_cast<std::int32_t>(j), value});
  });
  amg_options hints = for_edges(p);
  hints.gradient = host_matrix<double>::sparse(p.modes.rows(), p.modes.cols(), entries);
  const csr_matrix<float> a(ctx, p.a.matrix<float>());
  check_throws([&] { (void)amg<float>(ctx, a, hints); }, "not in the order of the unknowns");
}

BOOST_AUTO_TEST_CASE(edges_that_are_coupled_to_no_others_are_solved_by_the_smoother) {
  if (tiny()) return;
  const element_problem p = edge_elements(3, 1);
  assembly diagonal(p.modes.rows());
  for (extent i = 0; i < p.modes.rows(); ++i) diagonal.add(i, i, random.uniform(1, 2));
  mesh_system<float> s(ctx, random, diagonal.matrix<float>());
  BOOST_TEST(cycles_for(s, amg<float>(ctx, s.a, for_edges(p))) <= 2);
}

BOOST_AUTO_TEST_CASE(a_solver_takes_eddy_currents_with_their_gradient) {
  using T = std::complex<double>;
  if (tiny() || !device_has<T>()) return;
  const element_problem p = edge_elements(8, {1e-3, 0.5});
  mesh_system<T> s(ctx, random, p.a.matrix<T>());
  const solver_report report = solver<T>(ctx, s.a,
                                         {.preconditioner = preconditioner_kind::amg,
                                          .ordering = ordering::reverse_cuthill_mckee,
                                          .multigrid = for_edges(p)})
                                   .solve(s.b, s.x);
  BOOST_TEST((report.ok() && report.iterations() <= 30), report.message());
  BOOST_TEST((report.unused_options() == std::vector<std::string>{"ordering"} &&
              s.error() <= mesh_error<T>));
}

BOOST_AUTO_TEST_CASE(a_gradient_that_cannot_be_used_is_an_error_that_says_why) {
  const element_problem p = edge_elements(1, 1);
  const csr_matrix<float> a(ctx, p.a.matrix<float>());
  const auto with_gradient = [&](const std::function<double(extent, double)>& entry) {
    std::vector<double> values;
    p.modes.to_dense().for_each(
        [&](extent /*i*/, extent j, double value) { values.push_back(entry(j, value)); });
    return amg_options{.coordinates = p.coordinates,
                       .gradient = host_matrix<double>::dense(a.rows(), 8, values)};
  };
  const host_matrix<double> larger = edge_elements(2, 1).coordinates;
  for (const auto& [options, words] : std::initializer_list<std::pair<amg_options, const char*>>{
           {{.gradient = p.modes}, "needs coordinates"},
           {{.coordinates = larger, .gradient = p.modes}, "each of its 8 vertices"},
           {{.coordinates = p.coordinates}, "edge elements need a gradient"},
           {{.coordinates = p.coordinates, .gradient = p.coordinates}, "each of the 14 edges"},
           {{.block_size = 2, .coordinates = p.coordinates, .gradient = p.modes}, "block size"},
           {{.coordinates = p.coordinates, .smoother = amg_smoother::ilu, .gradient = p.modes},
            "smoother ilu"},
           {with_gradient([](extent, double) { return 0; }), "all zero"},
           {with_gradient([](extent, double) { return NAN; }), "NaN"},
           {with_gradient([](extent, double v) { return std::abs(v); }), "not the difference"},
           {with_gradient([](extent j, double v) { return j == 2 ? 1 : v; }), "lowest order"}}) {
    check_throws([&] { (void)amg<float>(ctx, a, options); }, words);
    check_throws([&] { (void)solver<float>(ctx, a, {.multigrid = options}); }, words);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
