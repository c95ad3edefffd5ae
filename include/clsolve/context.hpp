#pragma once

#include <clsolve/device.hpp>
#include <clsolve/timings.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace clsolve {
namespace detail {
class executor;
}

/// Who computes the matrix products inside dense solves and factorizations.
enum class update_backend {
  automatic,  ///< CLBlast from the profile's `clblast_crossover` up, if the library has it.
  builtin,
  /// For every product that CLBlast can express, unless its parameters for the device are known to
  /// give wrong results, which `log` is told. `unsupported` if the library lacks it.
  clblast
};

struct context_options {
  /// By default the device's own, `device::profile()`.
  std::optional<device_profile> profile = std::nullopt;
  update_backend backend = update_backend::automatic;
  /// A file that `clsolve tune` saved, which is used unless there is a `profile`. One that is
  /// missing, damaged, or for another device or driver is ignored, and `log` is told why.
  std::filesystem::path profile_file = {};
  /// Told of what goes wrong without failing a call. A clone calls it too, on its own thread.
  std::function<void(const std::string&)> log = nullptr;
  /// Where compiled programs are kept for later runs; by default, nowhere. It is made when needed,
  /// and processes may share it. No fault there makes a call fail. PoCL has a cache of its own, so
  /// there only `precompile` adds to this one.
  std::filesystem::path cache_folder = {};
  /// The bytes to which that cache is cut back, by removing what has gone unused for longest.
  std::int64_t cache_limit = std::int64_t{256} << 20;
  /// Whether to time each kernel on the device, for `context::timings`. A queue that is wrapped
  /// must then have `CL_QUEUE_PROFILING_ENABLE`.
  bool timings = false;
  /// Told a program's name when a call starts to wait for it to be compiled or loaded, and an empty
  /// name when the wait is over. It runs on that call's thread.
  std::function<void(std::string_view)> compiling = nullptr;
};

/// The `cache_folder` that the command and Python use: `clsolve` in the user's folder of caches.
/// Empty if there is none, or if the variable `CLSOLVE_NO_CACHE` is set to anything but 0.
CLSOLVE_API std::filesystem::path user_cache_folder();

/// Counts of the program cache, which all contexts on one `cl_context` and device share.
class cache_statistics {
 public:
  /// Programs compiled.
  std::int64_t builds() const noexcept { return builds_; }
  /// Programs taken from a `cache_folder` instead.
  std::int64_t loads() const noexcept { return loads_; }
  /// Launches that found their program ready.
  std::int64_t hits() const noexcept { return hits_; }

  /// Not part of the API.
  cache_statistics(std::int64_t builds, std::int64_t loads, std::int64_t hits)
      : builds_(builds), loads_(loads), hits_(hits) {}

 private:
  std::int64_t builds_;
  std::int64_t loads_;
  std::int64_t hits_;
};

/// Owns a reference to an OpenCL event.
class event {
 public:
  cl_event handle() const noexcept { return handle_.get(); }
  /// Waits until the event is complete.
  CLSOLVE_API void wait() const;

 private:
  friend class context;
  explicit event(cl_event owned);
  std::shared_ptr<_cl_event> handle_;
};

/// One command queue, with the programs and workspace that go with it.
///
/// Operations only enqueue their work, in order, unless they say that they wait. A copy shares the
/// context, and one thread at a time may use it; `clone()` makes one for another thread.
class context {
 public:
  /// A new OpenCL context and queue on `find_device()`.
  CLSOLVE_API static context create_default(const context_options& options = {});
  /// A new OpenCL context and queue on `target`.
  CLSOLVE_API static context create(const clsolve::device& target,
                                    const context_options& options = {});
  /// Retains the caller's queue, which may be out of order.
  CLSOLVE_API static context wrap(cl_command_queue queue, const context_options& options = {});

  /// For callers with nowhere to keep a context: the one that the library keeps for this queue
  /// until it is released. The first call makes it with `wrap`; later ones ignore `options`. All
  /// callers share it, so they take turns, and one that gave a `log` releases it before unloading.
  CLSOLVE_API static context for_queue(cl_command_queue queue, const context_options& options = {});
  CLSOLVE_API static void release_queue(cl_command_queue queue);
  CLSOLVE_API static void release_queues();

  /// A context with its own queue and workspace, and this one's programs, options and buffers.
  CLSOLVE_API context clone() const;

  CLSOLVE_API const clsolve::device& device() const noexcept;
  CLSOLVE_API const device_profile& profile() const noexcept;
  CLSOLVE_API cl_context handle() const noexcept;
  CLSOLVE_API cl_command_queue queue() const noexcept;
  CLSOLVE_API cache_statistics statistics() const noexcept;
  /// How long this context's calls have waited for programs to be compiled or loaded.
  CLSOLVE_API double compile_seconds() const noexcept;
  /// Where the device's time has gone, longest first. Waits. These throw unless the options asked
  /// for timings.
  CLSOLVE_API std::vector<kernel_timing> timings() const;
  CLSOLVE_API void reset_timings() const;
  /// The bytes of device memory that the context keeps for its operations to reuse.
  CLSOLVE_API std::int64_t workspace_bytes() const noexcept;
  /// Gives that memory back, once enqueued work is done with it. Later calls allocate it again.
  CLSOLVE_API void release_workspace() const noexcept;

  /// Makes later work wait for an event of another queue, which it flushes.
  CLSOLVE_API void enqueue_wait(cl_event other) const;
  /// An event that completes when all the work enqueued so far has.
  CLSOLVE_API event record() const;
  /// Waits for all the work enqueued so far.
  CLSOLVE_API void finish() const;

  /// Not part of the API.
  detail::executor& executor() const noexcept { return *executor_; }
  explicit context(std::shared_ptr<detail::executor> executor) : executor_(std::move(executor)) {}

 private:
  std::shared_ptr<detail::executor> executor_;
};

}  // namespace clsolve
