// A program written against what version 0.3 added to `solver`. It never changes.

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  using namespace clsolve;
  const context ctx = context::create_default();
  const std::vector<std::int64_t> offsets{0, 2, 3};
  const std::vector<std::int64_t> rows{0, 1, 1};
  const std::vector<float> values{1, -1, 1};
  const compressed_arrays<float, std::int64_t> a{2,
                                                 2,
                                                 3,
                                                 offsets.data(),
                                                 rows.data(),
                                                 values.data(),
                                                 layout::column_major,
                                                 given_entries::symmetric_triangle,
                                                 index_base::zero};
  solver_options options;
  options.null_space = host_matrix<double>::dense(2, 1, {1, 1});
  options.estimate_error = true;
  options.emulate_double = true;
  solver<float> s(ctx, a, options);
  s.refresh_values(values);
  s.refresh_values(values.data(), 3);
  s.refresh_values(buffer<float>(ctx, {2, -2, 2}));

  bool factored = false;
  krylov_options watched;
  watched.progress = [&](const solve_progress& now) {
    factored = factored || now.stage() == solve_stage::factoring;
    return now.column() < 2 && now.fraction().value_or(0) <= 1;
  };
  host_matrix<float> x;
  const std::vector<solver_report> reports =
      s.solve_columns(host_matrix<float>::dense(2, 2, {4, -4, 1, 1}), x, watched);
  const solver_report& first = reports.at(0);
  buffer<float> both(ctx, {4, -4});
  const matrix_view<float> column = both.matrix(2, 1, layout::column_major);
  const bool holds = factored && first.ok() && first.nullity() == 1 &&
                     first.forward_error() < 1e-3 && !first.attempts().back().rationale().empty() &&
                     std::abs(x.values().at(0) - 1) < 1e-4F && !reports.at(1).ok() &&
                     reports[1].inconsistency() > 0.99 &&
                     s.solve_columns(column, column).at(0).ok() &&
                     host_matrix<float>::compressed(a).values().size() == 4;
  return holds ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
