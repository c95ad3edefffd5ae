// Calls that have let go of the GIL, and how a signal or the interpreter's exit ends them.

#include "adapters/python/bindings.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace clsolve::adapters {
namespace {

std::atomic<int> calls_under_way = 0;
/// The thread that is ending the interpreter, once one is.
std::atomic<std::thread::id> exiting_thread;

bool must_end() {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

void end_other_calls() {
  exiting_thread = std::this_thread::get_id();
  while (calls_under_way > 0) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

exit_delay::exit_delay() { ++calls_under_way; }
exit_delay::~exit_delay() { --calls_under_way; }

void heed_exit() {
  if (!must_end()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

bool heed_signals(const solve_progress& /*now*/) {
  if (must_end()) return false;
  // Taking the GIL can take as long as an iteration does, so this is done only now and then.
  using clock = std::chrono::steady_clock;
  thread_local clock::time_point next;
  if (clock::now() < next) return true;
  const nb::gil_scoped_acquire held;
  if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) return false;
  next = clock::now() + std::chrono::milliseconds(100);
  return true;
}

void bind_threads(nb::module_& module) { module.def("end_other_calls", end_other_calls); }

}  // namespace clsolve::adapters
