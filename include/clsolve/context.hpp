#pragma once

#include <clsolve/device.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace clsolve {
namespace detail {
class executor;
}

/// Who computes the matrix products inside dense solves and factorizations.
enum class update_backend {
  automatic,  ///< CLBlast from the profile's `clblast_crossover` up, if the library has it.
  builtin,
  clblast  ///< For every product that CLBlast can express. `unsupported` if the library lacks it.
};

struct context_options {
  /// By default the device's own, `device::profile()`.
  std::optional<device_profile> profile = std::nullopt;
  update_backend backend = update_backend::automatic;
  /// A file that `clsolve tune` saved, which is used unless there is a `profile`. One that is
  /// missing, damaged, or for another device or driver is ignored, and `log` is told why.
  std::filesystem::path profile_file = {};
  std::function<void(const std::string&)> log = nullptr;
};

/// Counts of the program cache, which all contexts on one `cl_context` and device share.
struct cache_statistics {
  std::int64_t builds = 0;  ///< Programs compiled.
  std::int64_t hits = 0;    ///< Launches that found their program already compiled.
};

/// Owns a reference to an OpenCL event.
class event {
 public:
  cl_event handle() const noexcept { return handle_.get(); }
  /// Waits until the event is complete.
  void wait() const;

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
  static context create_default(const context_options& options = {});
  /// A new OpenCL context and queue on `target`.
  static context create(const clsolve::device& target, const context_options& options = {});
  /// Retains the caller's queue, which may be out of order.
  static context wrap(cl_command_queue queue, const context_options& options = {});

  /// A context with its own queue and workspace, and this one's programs, profile and buffers.
  context clone() const;

  const clsolve::device& device() const noexcept;
  const device_profile& profile() const noexcept;
  cl_context handle() const noexcept;
  cl_command_queue queue() const noexcept;
  cache_statistics statistics() const noexcept;
  /// The bytes of device memory that the context keeps for its operations to reuse.
  std::int64_t workspace_bytes() const noexcept;

  /// Makes later work wait for an event of another queue.
  void enqueue_wait(cl_event other) const;
  /// An event that completes when all the work enqueued so far has.
  event record() const;
  /// Waits for all the work enqueued so far.
  void finish() const;

  /// Not part of the API.
  detail::executor& executor() const noexcept { return *executor_; }

 private:
  explicit context(std::shared_ptr<detail::executor> executor);
  std::shared_ptr<detail::executor> executor_;
};

}  // namespace clsolve
