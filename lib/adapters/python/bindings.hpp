#pragma once

// What the parts of `clsolve._core` share. The package in python/ is its only caller, and converts
// every argument first.

#include <clsolve/dense.hpp>

#include "adapters/named/factors.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace clsolve::adapters {

namespace nb = nanobind;

using input_array = nb::ndarray<nb::ro, nb::device::cpu>;
using output_array = nb::ndarray<nb::device::cpu>;

struct any_matrix {
  for_any_scalar<host_matrix> a;
};

/// A stack of matrices in a PyOpenCL buffer. The offset and the strides count elements.
struct device_array {
  std::uintptr_t memory;
  std::int64_t offset;
  std::array<std::int64_t, 3> shape;
  std::array<std::int64_t, 3> strides;
};

/// Stacks of matrices. One on the host has no gaps, and no stride that is negative.
using input = std::variant<device_array, input_array>;
using output = std::variant<device_array, output_array>;

template <class Handle>
Handle handle_at(std::uintptr_t address) {
  return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Calls `work` with a zero of the type that NumPy's character stands for.
template <class Work>
auto with_scalar(std::string_view type, const Work& work) {
  if (type == "f") return work(float());
  if (type == "d") return work(double());
  if (type == "F") return work(std::complex<float>());
  return work(std::complex<double>());
}

template <class T, class Array>
auto* elements_of(const Array& array) {
  if (array.dtype() != nb::dtype<T>()) refuse("an array has another type than the matrix");
  return static_cast<std::conditional_t<Array::ReadOnly, const T, T>*>(array.data());
}

/// From columns that follow each other.
template <class T>
host_matrix<T> columns_in(const input_array& a) {
  const T* first = elements_of<T>(a);
  return host_matrix<T>::dense(a.shape_ptr()[0], a.shape_ptr()[1], {first, first + a.size()});
}

/// An array as the device sees it. One from the host has a buffer of its own.
template <class T>
class staged {
 public:
  staged(const context& ctx, const input& given) {
    if (const auto* host = std::get_if<input_array>(&given)) {
      own(*host, {ctx, elements_of<T>(*host), static_cast<std::int64_t>(host->size())});
    } else {
      place_ = std::get<device_array>(given);
    }
  }

  staged(const context& ctx, const output& given) {
    if (const auto* host = std::get_if<output_array>(&given)) {
      own(*host, {ctx, static_cast<std::int64_t>(host->size())});
      destination_ = elements_of<T>(*host);
    } else {
      place_ = std::get<device_array>(given);
    }
  }

  matrix_view<T> view() const {
    const auto first =
        matrix_view<T>::strided(handle_at<cl_mem>(place_.memory), place_.shape[1], place_.shape[2],
                                place_.strides[1], place_.strides[2], place_.offset);
    return place_.shape[0] == 1 ? first : first.batched(place_.shape[0], place_.strides[0]);
  }

  /// Waits until an output is in the caller's array.
  void deliver(const context& ctx) const {
    if (buffer_) buffer_->read(destination_, buffer_->size());
    ctx.finish();
  }

 private:
  template <class Array>
  void own(const Array& host, buffer<T> memory) {
    if (host.ndim() != 3) refuse("a stack of matrices has three dimensions");
    const std::int64_t* shape = host.shape_ptr();
    place_ = {reinterpret_cast<std::uintptr_t>(memory.handle()),
              0,
              {shape[0], shape[1], shape[2]},
              {host.stride(0), host.stride(1), host.stride(2)}};
    buffer_ = std::move(memory);
  }

  device_array place_{};
  std::optional<buffer<T>> buffer_;
  T* destination_ = nullptr;
};

/// A progress callback that runs Python's signal handlers. It cancels if one of them raises, or if
/// the interpreter is about to end.
bool heed_signals(const solve_progress& now);

/// Python kills a daemon thread that wants the GIL back once the interpreter is ending, and the
/// process aborts if that thread is in C++. So the exit waits while one of these lives.
class exit_delay {
 public:
  exit_delay();
  exit_delay(const exit_delay&) = delete;
  exit_delay& operator=(const exit_delay&) = delete;
  ~exit_delay();
};

/// Raises `SystemExit`, which ends a thread in silence, if another is ending the interpreter.
void heed_exit();

/// Runs `work` while other Python threads do. What a signal handler raised comes first.
template <class Work>
auto without_gil(const Work& work) {
  heed_exit();
  const exit_delay delay;
  std::optional<decltype(work())> result;
  try {
    const nb::gil_scoped_release released;
    result.emplace(work());
  } catch (const error&) {
    heed_exit();
    if (PyErr_Occurred() == nullptr) throw;
  }
  heed_exit();
  if (!result || PyErr_Occurred() != nullptr) throw nb::python_error();
  return std::move(*result);
}

/// Calls `work` with the solver or the factors, of whichever type.
template <class Holder, class Work>
void run_on(Holder& holder, const Work& work) {
  without_gil([&] {
    std::visit(work, holder.any);
    return true;
  });
}

void bind_threads(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_factors(nb::module_& module);
void bind_dense(nb::module_& module);
void bind_batches(nb::module_& module);

}  // namespace clsolve::adapters
