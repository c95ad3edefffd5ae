// Frozen: a C++17 program that uses the whole API of release 0.1. Its argument is a folder to write
// in.

#include <clsolve/clsolve.hpp>

#include <algorithm>
#include <iostream>
#include <set>

static_assert(CLSOLVE_VERSION_MAJOR * 10000 + CLSOLVE_VERSION_MINOR * 100 + CLSOLVE_VERSION_PATCH >=
              100);

namespace client {
namespace {

using namespace clsolve;
using indices = std::vector<std::int32_t>;

void expect(bool holds, int line = __builtin_LINE()) {
  if (!holds) throw std::logic_error("the check at line " + std::to_string(line) + " failed");
}

template <class T>
bool near(const std::vector<T>& got, const std::vector<T>& wanted) {
  return std::equal(got.begin(), got.end(), wanted.begin(), wanted.end(),
                    [](T a, T b) { return std::abs(a - b) < 1e-3; });
}

template <class Work>
bool throws(error_code code, const Work& work) try {
  work();
  return false;
} catch (const error& e) {
  return e.code() == code && e.opencl_status() == 0;
}

template <class Enum>
void expect_distinct(std::initializer_list<Enum> values) {
  expect(std::set<Enum>(values).size() == values.size());
}

void enumerations() {
  expect_distinct({element_type::float32, element_type::float64, element_type::complex_float,
                   element_type::complex_double, element_type::int32, element_type::uint32,
                   element_type::int64});
  expect_distinct({error_code::invalid_argument, error_code::bad_file, error_code::unsupported,
                   error_code::no_device, error_code::out_of_memory, error_code::opencl_failure,
                   error_code::numerical_failure});
  expect_distinct({device_kind::gpu, device_kind::cpu, device_kind::other});
  expect_distinct({update_backend::automatic, update_backend::builtin, update_backend::clblast});
  expect_distinct({pivot_fault::none, pivot_fault::missing_diagonal, pivot_fault::zero_pivot,
                   pivot_fault::not_finite, pivot_fault::not_positive});
  expect_distinct({mixed_fallback::none, mixed_fallback::out_of_range, mixed_fallback::bad_pivot,
                   mixed_fallback::stalled, mixed_fallback::ill_conditioned});
  expect_distinct({solve_outcome::converged, solve_outcome::precision_limit,
                   solve_outcome::iteration_limit, solve_outcome::breakdown,
                   solve_outcome::stagnation, solve_outcome::not_finite, solve_outcome::cancelled,
                   solve_outcome::preconditioner_failed, solve_outcome::singular,
                   solve_outcome::memory_limit});
  expect_distinct({solver_method::triangular, solver_method::cg, solver_method::bicgstab,
                   solver_method::gmres, solver_method::direct, solver_method::cholesky,
                   solver_method::lu});
  expect_distinct({preconditioner_kind::none, preconditioner_kind::jacobi, preconditioner_kind::ilu,
                   preconditioner_kind::ic});
  expect_distinct({ordering::natural, ordering::reverse_cuthill_mckee, ordering::minimum_degree});
  expect_distinct(
      {matrix_field::real, matrix_field::integer, matrix_field::complex, matrix_field::pattern});
  expect_distinct({matrix_symmetry::general, matrix_symmetry::symmetric,
                   matrix_symmetry::skew_symmetric, matrix_symmetry::hermitian});
  expect_distinct({kernel_set::triangular_solve, kernel_set::lu, kernel_set::cholesky,
                   kernel_set::sort_rows, kernel_set::sparse_factors, kernel_set::cg,
                   kernel_set::bicgstab, kernel_set::gmres, kernel_set::solver});
}

/// Aggregates are initialised by position too, and designators must keep to the same order.
template <class... Fields>
bool in_order(const Fields&... fields) {
  const std::vector<const void*> places{&fields...};
  return std::is_sorted(places.begin(), places.end(), std::less<>());
}

void order_of_fields() {
  const device_profile p{kernel_shape::gpu};
  expect(in_order(p.shape, p.compute_units, p.local_memory, p.group_size, p.accumulator_bytes,
                  p.vector_bytes, p.vector_registers, p.update_rows, p.update_depth,
                  p.diagonal_block, p.vector_block, p.panel_width, p.task_size, p.small_order,
                  p.clblast_crossover, p.one_launch, p.wait_limit, p.widest_team, p.launch_work));
  expect(context_options{p, update_backend::builtin, "a", nullptr, "b", 7}.cache_folder == "b");
  expect(precompile_options{layout::row_major, element_type::int64}.index == element_type::int64);
  expect(mixed_options{7, true}.max_refinements == 7);
  expect(ilu_options{1, 2, 3.0, 4.0}.pivot_boost == 4 && ic_options{1, 2, 3.0, false}.shift == 3);
  const krylov_options k{1.0, 2.0, 3, true, nullptr, 4, false};
  expect(k.absolute_tolerance == 2 && k.use_initial_guess && k.restart == 4);
  const solver_options s{solver_method::cg, preconditioner_kind::ic, 2, ordering::natural, false, 9,
                         index_base::one};
  expect(s.fill == 2 && s.memory_limit == 9);
  expect(matrix_market_options{matrix_field::real, matrix_symmetry::general}.field.has_value());
}

void devices(const std::filesystem::path& folder) {
  const device best = find_device();
  const device again(best.handle());
  expect(again.name() == best.name() && again.vendor() == best.vendor() &&
         again.platform() == best.platform() && again.driver_version() == best.driver_version() &&
         again.kind() == best.kind() && again.memory() > 0 &&
         again.supports_double() == best.supports_double() &&
         again.shares_host_memory() == best.shares_host_memory());
  expect(find_devices().front().handle() == best.handle() && find_devices("0").size() == 1);
  expect(find_device("0").handle() == list_devices().front().handle());
  expect(throws(error_code::no_device, [] { find_device("no such device"); }));
  expect(error(error_code::opencl_failure, "text", -5).opencl_status() == -5);

  for (const char* name : {"nvidia", "amd-wave32", "amd-wave64", "intel", "intel-no-fp64",
                           "other-gpu", "cpu-128", "cpu-256", "cpu-512"})
    expect(default_profile(name).shape == best.profile(name).shape);
  device_profile p = best.profile(kernel_shape::gpu);
  for (const int field : {p.compute_units, p.local_memory, p.group_size, p.accumulator_bytes,
                          p.vector_bytes, p.vector_registers, p.update_rows, p.update_depth,
                          p.diagonal_block, p.vector_block, p.panel_width, p.task_size,
                          p.small_order, p.clblast_crossover, p.wait_limit, p.widest_team})
    expect(field >= 0);
  p.shape = kernel_shape::cpu;
  p.one_launch = true;
  p.launch_work = 123456789;
  write_profile(folder / "profile.json", best, p);
  expect(read_profile(folder / "profile.json", best).launch_work == 123456789);
  const program_source source = generate_sources(best.profile(), element_type::float32).front();
  expect(!source.name.empty() && !source.text.empty());
}

void contexts(const std::filesystem::path& folder) {
  context_options options;
  std::string told;
  options.profile = std::nullopt;
  options.backend = update_backend::builtin;
  options.profile_file = folder / "absent";
  options.log = [&](const std::string& text) { told = text; };
  options.cache_folder = folder / "cache";
  options.cache_limit = 1 << 24;
  const context ctx = context::create(find_device(), options);
  expect(!told.empty() && ctx.profile().shape == ctx.device().profile().shape);

  precompile_options early;
  early.order = layout::row_major;
  early.index = element_type::int32;
  precompile<float>(ctx, {kernel_set::sort_rows}, early).get();
  precompile<float>(ctx, {}).get();
  const cache_statistics counts = ctx.statistics();
  expect(counts.builds() + counts.loads() > 0 && counts.hits() >= 0);

  const context other = ctx.clone();
  cl_context handle = ctx.handle();
  cl_command_queue queue = ctx.queue();
  expect(other.handle() == handle && other.queue() != queue);
  expect(context::wrap(queue).queue() == queue && context::wrap(queue, options).handle() == handle);
  expect(context::for_queue(queue, options).queue() == context::for_queue(queue).queue());
  context::release_queue(queue);
  context::release_queues();
  const event done = ctx.record();
  other.enqueue_wait(done.handle());
  other.finish();
  done.wait();
  ctx.release_workspace();
  expect(ctx.workspace_bytes() == 0);
  expect(context::create_default(options).handle() != context::create(ctx.device()).handle());
}

template <class T>
void views(const context& ctx) {
  buffer<T> store(ctx, 6);
  std::vector<T> values{1, 2, 3, 4, 5, 6};
  store.write(values);
  store.write(values.data(), store.size());
  store.read(values.data(), 6);
  cl_mem memory = store.handle();
  const vector_view<const T> x = vector_view<T>::strided(memory, 3, 2, 1).segment(1, 2);
  expect(x.handle() == memory && x.size() == 2 && x.stride() == 2 && x.offset() == 3);
  const matrix_view<const T> a =
      matrix_view<T>::strided(memory, 2, 2, 1, 3, 1).adjoint().block(1, 0, 1, 2);
  expect(a.handle() == memory && a.rows() == 1 && a.cols() == 2 && a.row_stride() == 3 &&
         a.col_stride() == 1 && a.offset() == 4);
  expect(!a.conjugated().is_conjugated() && a.count() == 1 && a.batched(3, 0).count() == 3);
  const triangular_view<const T> t =
      matrix_view<T>::wrap(memory, 2, 2, layout::row_major).unit_upper();
  expect(t.is_upper() && t.is_unit() && !t.transposed().is_upper() &&
         t.adjoint().conjugated().matrix().rows() == 2);

  buffer<T> out(ctx, 4);
  copy(ctx, t, out.matrix(2, 2, layout::row_major));
  expect(near<T>(out.read(), {1, 2, 0, 1}));
  copy(ctx, t.matrix().transposed(), out.matrix(2, 2, layout::row_major));
  copy(ctx, x, vector_view<T>::wrap(out.handle(), 2));
  expect(near<T>(out.read(), {4, 6, 2, 4}));
  copy(ctx, out, store.view().segment(0, 4));
  copy(ctx, std::as_const(store).matrix(2, 3, layout::column_major).column(0),
       vector_view<T>::strided(out.handle(), 2, 3));
  expect(near<T>(out.read(), {4, 6, 2, 6}) && std::as_const(store).view().size() == 6);
}

template <class T>
void pivots(const context& ctx) {
  buffer<T> store(ctx, {1, -5, 2});
  const matrix_view<T> a = store;
  buffer<std::int32_t> pivot(ctx, 1);
  find_pivot(ctx, a, 0, 0, 3, pivot);
  expect(pivot.read() == indices{1});
  swap_rows(ctx, a, 0, 2);
  apply_swaps(ctx, a, pivot);
  expect(near<T>(store.read(), {-5, 2, 1}));
  undo_swaps(ctx, a, pivot);
  expect(near<T>(store.read(), {2, -5, 1}));

  store.write({1, 0, 2});
  const buffer<std::int64_t> starts(ctx, {2, 1});
  const offset_table on_device(ctx, starts);
  const offset_table on_host(ctx, std::vector<std::int64_t>{0, 2});
  expect(check_diagonal(ctx, a.block(0, 0, 1, 1).batched(on_host).lower()).ok() &&
         on_host.size() == 2);
  const pivot_status status = check_diagonal(ctx, a.block(0, 0, 1, 1).batched(on_device).upper());
  expect(status.count() == 2 && status.first_failure() == 1 &&
         status.fault() == pivot_fault::zero_pivot && status.row() == 0);
  expect(status.fault(0) == pivot_fault::none && status.row(1) == 0 &&
         status.message() != status.message(index_base::one));
  expect(throws(error_code::numerical_failure, [&] { status.require_ok(); }));
}

/// The matrix here and below is [4 2; 2 5], which takes (1, 2) to (8, 12).
template <class T>
void dense(const context& ctx) {
  const std::vector<T> entries{4, 2, 2, 5};
  buffer<T> store(ctx, entries);
  const matrix_view<T> a = store.matrix(2, 2, layout::column_major);
  buffer<T> b(ctx, {4, 12});
  triangular_solve(ctx, a.lower(), b);
  expect(near<T>(b.read(), {1, 2}));
  triangular_solve_right(ctx, a.unit_lower(), b.matrix(1, 2, layout::row_major));
  expect(near<T>(b.read(), {-3, 2}));

  expect(one_norm(ctx, a) == 7 && hermitian_one_norm(ctx, a.lower()) == 7);
  buffer<std::int32_t> swaps(ctx, 2);
  lu_factor(ctx, a, swaps).require_ok();
  for (const operation op : {operation::plain, operation::transposed, operation::adjoint}) {
    b.write({8, 12});
    lu_solve(ctx, a, swaps, b, op);
    expect(near<T>(b.read(), {1, 2}));
  }
  lu_solve(ctx, a, swaps, b);
  expect(near<T>(b.read(), {0.0625, 0.375}) && lu_reciprocal_condition(ctx, a, 7) > 0.32);

  store.write(entries);
  b.write({8, 12});
  cholesky_factor(ctx, a.lower()).require_ok();
  cholesky_solve(ctx, a.lower(), b);
  expect(near<T>(b.read(), {1, 2}) && cholesky_reciprocal_condition(ctx, a.lower(), 7) > 0.32);
}

void mixed(const context& ctx) {
  const buffer<double> a(ctx, {4, 2, 2, 5});
  const buffer<double> b(ctx, {8, 12});
  buffer<double> x(ctx, 2);
  expect(mixed_solve(ctx, a.matrix(2, 2, layout::column_major), b, x).ok());
  mixed_options options;
  options.max_refinements = 5;
  options.estimate_condition = true;
  const mixed_report report = mixed_solve(ctx, a.matrix(2, 2, layout::column_major), b, x, options);
  expect(report.fallback() == mixed_fallback::none && report.status().ok() &&
         report.refinements() <= 5 && report.backward_error() < 1e-15 &&
         report.reciprocal_condition() > 0.32 && near(x.read(), {1, 2}));
}

template <class T>
void factors(const context& ctx, const csr_view<T>& a) {
  const buffer<T> b(ctx, {8, 12});
  buffer<T> x(ctx, 2);
  const auto solves = [&](sparse_factors<T> m, const std::vector<T>& wanted) {
    m.refresh(a.values());
    m.apply(b, x);
    const std::vector<T> first = x.read();
    copy(ctx, b, x);
    m.apply(x);
    return m.size() == 2 && m.status().ok() && near(first, wanted) && near(x.read(), wanted);
  };
  const csr_triangular_view<const T> t = a.unit_upper();
  expect(t.is_upper() && t.is_unit() && t.matrix().rows() == 2 && !a.unit_lower().is_upper());
  expect(solves(sparse_triangular_solver<T>(ctx, t), {-16, 12}));
  expect(solves(sparse_triangular_solver<T>(ctx, a.upper()).transposed(), {2, 1.6F}));
  expect(solves(sparse_triangular_solver<T>(ctx, a.lower()).adjoint(), {0.8F, 2.4F}));
  expect(solves(jacobi<T>(ctx, a), {2, 2.4F}));

  ilu_options for_lu;
  for_lu.fill = complete_fill;
  for_lu.memory_limit = 1 << 20;
  for_lu.pivot_tolerance = 1e-6;
  for_lu.pivot_boost = 1e-3;
  const ilu<T> lu(ctx, a, for_lu);
  expect(solves(lu, {1, 2}) && lu.boosted_pivots() == 0 &&
         near<T>(lu.read().values(), {4, 2, 0.5, 4}));
  ic_options for_cholesky;
  for_cholesky.fill = 1;
  for_cholesky.memory_limit = 1 << 20;
  for_cholesky.shift = 0;
  for_cholesky.raise_shift = false;
  ic<T> cholesky(ctx, a, for_cholesky);
  cholesky.refresh_and_shift(a.values());
  expect(solves(cholesky, {1, 2}) && cholesky.shift() == 0 &&
         near<T>(cholesky.read().values(), {2, 1, 2}));
}

template <class T>
void krylov(const context& ctx, const csr_view<T>& a) {
  const buffer<T> b(ctx, {8, 12});
  buffer<T> x(ctx, {0, 0});
  krylov_options options;
  options.relative_tolerance = 1e-5;
  options.absolute_tolerance = 0;
  options.max_iterations = 20;
  options.use_initial_guess = true;
  options.restart = 5;
  options.flexible = true;
  std::int64_t seen = 0;
  options.progress = [&](const solve_progress& now) {
    seen = now.iteration();
    return now.attempt() == 0 && now.relative_residual() >= 0;
  };
  const typename linear_operator<T>::callback product =
      [&](const context& on, const vector_view<const T>& from, const vector_view<T>& to) {
        multiply(on, 1, a, from, 0, to);
      };
  const linear_operator<T> own(2, product);
  const solve_report report =
      gmres(ctx, own, linear_operator<T>::identity(own.rows()), b, x, options);
  expect(report.converged() && report.outcome() == solve_outcome::converged &&
         report.iterations() == seen && own.cols() == 2);
  expect(report.relative_residual() <= 1e-5 && report.backward_error() <= 1e-5 &&
         !report.message().empty());
  const ilu<T> m(ctx, a);
  expect(gmres(ctx, a, m, b, x.view()).ok() && near<T>(x.read(), {1, 2}));
  expect(bicgstab(ctx, a, m, b, x).ok() && bicgstab(ctx, a, m, b, x.view(), options).ok());
  expect(cg(ctx, a, ic<T>(ctx, a), b, x).ok() && cg(ctx, a, m, b, x.view(), options).ok());
}

template <class T>
void automatic(const context& ctx, const csr_view<T>& a) {
  solver_options options;
  options.method = solver_method::gmres;
  options.preconditioner = preconditioner_kind::ilu;
  options.fill = 1;
  options.ordering = ordering::reverse_cuthill_mckee;
  options.match = true;
  options.memory_limit = 1 << 24;
  options.numbering = index_base::one;
  solver<T> sparse(ctx, a, options);
  sparse.refresh(a);
  std::vector<T> x;
  const solver_report report = sparse.solve(std::vector<T>{8, 12}, x);
  const solver_attempt& last = report.attempts().back();
  expect(report.ok() && near<T>(x, {1, 2}) && !report.reciprocal_condition() && sparse.size() == 2);
  expect(last.method() == options.method && last.preconditioner() == options.preconditioner &&
         last.fill() == 1 && last.ordering() == options.ordering && last.matched() &&
         !last.description().empty() && last.reason().empty() &&
         last.iterations() == report.iterations() && last.seconds() >= 0);

  const buffer<T> entries(ctx, {4, 2, 2, 5});
  const buffer<T> b(ctx, {8, 12});
  buffer<T> y(ctx, 2);
  solver<T> on_device(ctx, entries.matrix(2, 2, layout::column_major));
  on_device.refresh(entries.matrix(2, 2, layout::row_major));
  expect(on_device.solve(b, y, krylov_options()).ok() && near<T>(y.read(), {1, 2}));
  solver<T> on_host(ctx, host_matrix<T>::dense(2, 2, entries.read()));
  on_host.refresh(host_matrix<T>::dense(2, 2, {8, 4, 4, 10}));
  expect(on_host.solve(b.read(), x, krylov_options()).ok() && near<T>(x, {0.5, 1}));
}

template <class T, class Index>
void sparse(const context& ctx) {
  buffer<Index> offsets(ctx, {1, 3, 5});
  buffer<Index> columns(ctx, {2, 1, 1, 2});
  buffer<T> values(ctx, {2, 4, 2, 5});
  const auto a = csr_view<T>::wrap(ctx, 2, 2, offsets, columns.view(), values, index_base::one);
  expect(a.rows() == 2 && a.cols() == 2 && a.entries() == 4 &&
         !has_sorted_rows(ctx, csr_view<const T>(a)));
  expect(throws(error_code::invalid_argument,
                [&] { csr_view<const T>::wrap(ctx, 2, 2, offsets, columns, values); }));
  buffer<Index> origins(ctx, 4);
  sort_rows(ctx, a, origins);
  expect(origins.read() == std::vector<Index>{1, 0, 2, 3});
  sort_rows(ctx, a, origins.view());
  sort_rows(ctx, a);
  factors(ctx, a);
  krylov(ctx, a);
  automatic(ctx, a);
}

template <class T>
void on_the_host(const std::filesystem::path& folder) {
  triplet<T> corner;
  corner.row = 0;
  corner.col = 1;
  corner.value = 2;
  const auto a = host_matrix<T>::sparse(2, 2, {corner, {1, 0, 2}, {1, 1, 8}});
  expect(a.rows() == 2 && a.cols() == 2 && !a.is_dense() && host_matrix<T>().rows() == 0);
  expect(a.to_dense().to_sparse().offsets() == indices{0, 1, 3} && a.columns() == indices{1, 0, 1});
  expect(host_matrix<T>::csr(2, 2, a.offsets(), a.columns(), a.values()).values() == a.values());
  T trace = 0;
  host_matrix<T>::csr(1, 1, {1, 2}, {1}, {3}, index_base::one)
      .for_each([&](std::int64_t i, std::int64_t j, T value) {
        if (i == j) trace += value;
      });
  expect(trace == T(3));

  matrix_market_options options;
  options.field = matrix_field::integer;
  options.symmetry = matrix_symmetry::symmetric;
  write_matrix_market(folder / "a.mtx", a, options);
  matrix_market_reader first(folder / "a.mtx");
  matrix_market_reader reader(std::move(first));
  expect(reader.field() == options.field && reader.symmetry() == options.symmetry);
  write_matrix_market(folder / "a.mtx.gz", reader.read<T>());
  reader = matrix_market_reader(folder / "a.mtx.gz");
  expect(read_matrix_market<T>(folder / "a.mtx.gz").values() == reader.read<T>().values());

  expect(match_diagonal(a, index_base::zero).row_order() == indices{1, 0});
  for (const preparation& p : {match_diagonal(a), equilibrate(a), reverse_cuthill_mckee(a),
                               minimum_degree(a).then(preparation(2))}) {
    // B y = c for y = (1, 1) must mean A x = b.
    std::vector<T> c(2);
    p.matrix(a).for_each([&](std::int64_t i, std::int64_t /*j*/, T value) { c[i] += value; });
    const std::vector<T> x = p.solution(std::vector<T>{1, 1});
    expect(near(c, p.right_hand_side(std::vector<T>{T(2) * x[1], T(2) * x[0] + T(8) * x[1]})));
    expect(p.column_order().size() == 2 && p.row_scales().size() == 2 &&
           p.column_scales().size() == 2);
  }
}

template <class T, class Index>
void everything(const context& ctx, const std::filesystem::path& folder) {
  views<T>(ctx);
  pivots<T>(ctx);
  dense<T>(ctx);
  sparse<T, Index>(ctx);
  on_the_host<T>(folder);
}

void run(const std::filesystem::path& folder) {
  order_of_fields();
  enumerations();
  devices(folder);
  contexts(folder);
  const context ctx = context::create_default();
  everything<float, std::uint32_t>(ctx, folder);
  everything<std::complex<float>, std::int32_t>(ctx, folder);
  if (!ctx.device().supports_double()) return;
  everything<double, std::int64_t>(ctx, folder);
  everything<std::complex<double>, std::int32_t>(ctx, folder);
  mixed(ctx);
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) try {
  client::expect(argc == 2);
  client::run(argv[1]);
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
