// Batches of sparse systems.

#include "adapters/named/batch.hpp"
#include "adapters/python/bindings.hpp"

namespace clsolve::adapters {
namespace {

struct python_batch {
  context ctx;
  for_any_scalar<sparse_batch> any;
};

python_batch batch_of_matrix(const context& ctx, std::string_view name, const any_matrix& typical,
                             const named_options& given) {
  const auto make = [&](const auto& a) {
    return python_batch{ctx, batch_named(ctx, name, a, given)};
  };
  return without_gil([&] { return std::visit(make, typical.a); });
}

/// `figures` gets a row for each member: its outcome, its error, its iterations and whether it was
/// alone. Gives the worst member and the message.
template <class Solve>
nb::tuple members_solved(const python_batch& batch, const output_array& figures,
                         const Solve& solve) {
  const sparse_batch_report report = without_gil([&] { return std::visit(solve, batch.any); });
  if (std::cmp_not_equal(figures.size(), 4 * report.count())) refuse("the figures do not fit");
  double* row = elements_of<double>(figures);
  for (std::int64_t k = 0; k < report.count(); ++k, row += 4) {
    row[0] = static_cast<int>(report.outcome(k));
    row[1] = report.forward_error(k).value_or(std::numeric_limits<double>::quiet_NaN());
    row[2] = static_cast<double>(report.iterations(k));
    row[3] = report.was_alone(k) ? 1 : 0;
  }
  return nb::make_tuple(report.worst_member(), report.message());
}

/// B and X have the shape (members, columns, rows), with no gaps.
nb::tuple members_on_host(const python_batch& batch, const input_array& values,
                          const input_array& b, const output_array& x,
                          const output_array& figures) {
  return members_solved(batch, figures, [&]<class T>(const sparse_batch<T>& typed) {
    const std::int64_t* shape = x.shape_ptr();
    if (x.ndim() != 3 || shape[2] != typed.size() || b.size() != x.size() ||
        std::cmp_not_equal(values.size(), shape[0] * typed.entries()))
      refuse("the arrays do not fit the batch");
    return typed.solve(shape[0], elements_of<T>(values), elements_of<T>(b), elements_of<T>(x),
                       shape[1]);
  });
}

/// Each array has a row for each member.
nb::tuple members_on_device(const python_batch& batch, const input& values, const input& b,
                            const output& x, const output_array& figures) {
  return members_solved(batch, figures, [&]<class T>(const sparse_batch<T>& typed) {
    const staged<T> result(batch.ctx, x);
    sparse_batch_report report =
        typed.solve(staged<T>(batch.ctx, values).view().transposed(),
                    staged<T>(batch.ctx, b).view().transposed(), result.view().transposed());
    result.deliver(batch.ctx);
    return report;
  });
}

}  // namespace

void bind_batches(nb::module_& module) {
  nb::class_<python_batch>(module, "Batch")
      .def_static("of_matrix", batch_of_matrix)
      .def("solve_on_host", members_on_host)
      .def("solve_on_device", members_on_device);
  module.def("outcome_names", [] {
    std::vector<std::string> names;
    for (int k = 0; k <= static_cast<int>(solve_outcome::ill_conditioned); ++k)
      names.emplace_back(name_of(static_cast<solve_outcome>(k)));
    return names;
  });
}

}  // namespace clsolve::adapters
