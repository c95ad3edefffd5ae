// Errors, options, devices, contexts and matrices.

#include <clsolve/precompile.hpp>

#include "adapters/python/bindings.hpp"

namespace clsolve::adapters {
namespace {

const char* kind_of(error_code code) {
  switch (code) {
    case error_code::invalid_argument:
    case error_code::bad_file: return "value";
    case error_code::numerical_failure: return "numerical";
    case error_code::out_of_memory: return "memory";
    default: return "device";
  }
}

/// The package has the classes.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const error& e) {
    const nb::object exception = nb::module_::import_("clsolve._report")
                                     .attr("exception_for")(kind_of(e.code()), nb::bytes(e.what()));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

nb::list describe_devices() {
  constexpr std::array kinds{"gpu", "cpu", "other"};
  nb::list all;
  for (const device& d : without_gil(list_devices))
    all.append(nb::make_tuple(d.name(), d.vendor(), d.platform(), d.driver_version(),
                              kinds.at(static_cast<std::size_t>(d.kind())), d.supports_double(),
                              d.memory()));
  return all;
}

any_matrix compressed_rows(std::string_view type, std::int64_t rows, std::int64_t cols,
                           const input_array& offsets, const input_array& columns,
                           const input_array& values) {
  if (std::cmp_not_equal(offsets.size(), rows + 1))
    refuse("the matrix has {} rows, but {} offsets", rows, offsets.size());
  const auto copy = [&]<class T, class Index>(T, Index) {
    return any_matrix{host_matrix<T>::compressed(compressed_arrays<T, Index>{
        rows, cols, static_cast<std::int64_t>(std::min(columns.size(), values.size())),
        elements_of<Index>(offsets), elements_of<Index>(columns), elements_of<T>(values)})};
  };
  return without_gil([&] {
    return with_scalar(type, [&](auto zero) {
      return offsets.itemsize() == 4 ? copy(zero, std::int32_t{0}) : copy(zero, std::int64_t{0});
    });
  });
}

any_matrix dense_columns(std::string_view type, const input_array& a) {
  return without_gil(
      [&] { return with_scalar(type, [&]<class T>(T) { return any_matrix{columns_in<T>(a)}; }); });
}

void bind_inputs(nb::module_& module) {
  nb::class_<any_matrix>(module, "Matrix")
      .def_static("sparse", compressed_rows)
      .def_static("dense", dense_columns);
  nb::class_<device_array>(module, "DeviceArray")
      .def(nb::init<std::uintptr_t, std::int64_t, std::array<std::int64_t, 3>,
                    std::array<std::int64_t, 3>>());
  module.def("option_names", [] {
    std::vector<std::string> names;
    for (const option_description& option : list_options()) names.emplace_back(option.name());
    return names;
  });
  nb::class_<named_options>(module, "Settings")
      .def(nb::init<>())
      .def("set", &named_options::set)
      .def("set_matrix", [](named_options& s, std::string_view name, any_matrix& given) {
        s.set_matrix(name, std::get<host_matrix<double>>(std::move(given.a)));
      });
}

/// The sets are places in `kernel_set_names`.
void precompile_sets(const context& ctx, std::string_view type, const std::vector<int>& places) {
  std::vector<kernel_set> sets;
  sets.reserve(places.size());
  for (const int place : places) sets.push_back(static_cast<kernel_set>(place));
  std::atomic<bool> goes_on = true;
  const precompile_options options{.progress = [&](auto...) { return goes_on.load(); },
                                   .must_save = true};
  without_gil([&] {
    std::future<void> done =
        with_scalar(type, [&]<class T>(T) { return precompile<T>(ctx, sets, options); });
    while (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout)
      goes_on = goes_on && heed_signals({0, 1, {}});
    done.get();
    return true;
  });
}

void bind_contexts(nb::module_& module) {
  module.def("devices", describe_devices);
  nb::class_<context>(module, "Context")
      .def_static(
          "create",
          [](const named_options& s) {
            return without_gil([&] { return context::create(find_device(s.device), s.context); });
          })
      .def_static("wrap",
                  [](std::uintptr_t queue, const named_options& s) {
                    return context::wrap(handle_at<cl_command_queue>(queue), s.context);
                  })
      .def("clone", &context::clone);
  module.def("kernel_set_names", kernel_set_names);
  module.def("precompile", precompile_sets);
  module.def("user_cache_folder", [] { return user_cache_folder().string(); });
}

}  // namespace

}  // namespace clsolve::adapters

NB_MODULE(_core, module) {  // NOLINT
  using namespace clsolve::adapters;
  // A traceback or another thread may well hold a solver when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = CLSOLVE_VERSION;
  bind_threads(module);
  bind_inputs(module);
  bind_contexts(module);
  bind_solvers(module);
  bind_factors(module);
  bind_dense(module);
  bind_batches(module);
}
