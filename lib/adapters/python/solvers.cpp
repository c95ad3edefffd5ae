// The automatic solver. Each call that is given a `Matrix` empties it.

#include "adapters/python/bindings.hpp"

namespace clsolve::adapters {
namespace {

struct python_solver {
  context ctx;
  for_any_scalar<solver> any;
};

nb::list described(const std::vector<solver_report>& reports) {
  nb::list all;
  for (const solver_report& report : reports) {
    nb::dict figures;
    for (const char* name :
         {"relative_residual", "backward_error", "forward_error", "error_bound", "inconsistency"})
      figures[name] = figure_of(report, name);
    figures["iterations"] = report.iterations();
    figures["compile_seconds"] = report.compile_seconds();
    figures["nullity"] = report.nullity();
    figures["unused_options"] = nb::tuple(nb::cast(report.unused_options()));
    nb::list attempts;
    for (const solver_attempt& a : report.attempts())
      attempts.append(
          nb::make_tuple(a.description(), a.rationale(), a.reason(), a.iterations(), a.seconds()));
    all.append(nb::make_tuple(name_of(report.outcome()), report.message(), figures, attempts));
  }
  return all;
}

python_solver solver_of_matrix(const context& ctx, any_matrix& matrix, const named_options& given) {
  const auto make = [&]<class T>(host_matrix<T>& a) {
    return python_solver{ctx, solver<T>(ctx, std::move(a), given.for_solver())};
  };
  return without_gil([&] { return std::visit(make, matrix.a); });
}

python_solver solver_of_array(const context& ctx, std::string_view type, const device_array& a,
                              const named_options& given) {
  const auto make = [&]<class T>(T) {
    return python_solver{ctx, solver<T>(ctx, staged<T>(ctx, input(a)).view(), given.for_solver())};
  };
  return without_gil([&] { return with_scalar(type, make); });
}

/// `solve(solver, options)` returns the reports.
template <class Solve>
nb::list reports_from(python_solver& s, const named_options& given, const Solve& solve) {
  krylov_options options = given.solve;
  options.progress = heed_signals;
  std::vector<solver_report> reports;
  run_on(s, [&](auto& typed) { reports = solve(oriented(typed, given.operation), options); });
  return described(reports);
}

/// X has any guess.
nb::list solve_on_host(python_solver& s, const input_array& b, const output_array& x,
                       const named_options& given) {
  if (x.size() != b.size()) refuse("x and b differ in size");
  return reports_from(s, given, [&]<class T>(solver<T> typed, const krylov_options& options) {
    return typed.solve_columns(elements_of<T>(b), elements_of<T>(x), b.shape_ptr()[0],
                               b.shape_ptr()[1], options);
  });
}

nb::list solve_on_device(python_solver& s, const input& b, const std::optional<input>& guess,
                         const output& x, const named_options& given) {
  return reports_from(s, given, [&]<class T>(solver<T> typed, const krylov_options& options) {
    const staged<T> result(s.ctx, x);
    if (guess) copy(s.ctx, staged<T>(s.ctx, *guess).view(), result.view());
    std::vector<solver_report> reports =
        typed.solve_columns(staged<T>(s.ctx, b).view(), result.view(), options);
    result.deliver(s.ctx);
    return reports;
  });
}

void refresh_from_matrix(python_solver& s, any_matrix& matrix) {
  run_on(s,
         [&]<class T>(solver<T>& typed) { typed.refresh(std::move(of_same_type<T>(matrix.a))); });
}

void refresh_from_array(python_solver& s, const device_array& a) {
  run_on(s, [&]<class T>(solver<T>& typed) { typed.refresh(staged<T>(s.ctx, input(a)).view()); });
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<python_solver>(module, "Solver")
      .def_static("of_matrix", solver_of_matrix)
      .def_static("of_array", solver_of_array)
      .def("refresh", refresh_from_matrix)
      .def("refresh", refresh_from_array)
      .def("solve_on_host", solve_on_host)
      .def("solve_on_device", solve_on_device, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace clsolve::adapters
