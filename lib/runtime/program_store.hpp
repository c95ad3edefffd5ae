#pragma once

#include <clsolve/context.hpp>
#include <clsolve/source.hpp>

#include "runtime/cache_folder.hpp"
#include "runtime/opencl.hpp"

#include <atomic>
#include <mutex>

namespace clsolve::detail {

/// One context's way to the programs on disk. With no `cache_folder` it finds nothing and keeps
/// nothing. Any thread may use it, so what goes wrong is held back until `tell_log`.
class program_store {
 public:
  program_store(cl::Context context, cl::Device device, const context_options& options);

  /// A built program, or a null one.
  cl::Program load(const program_source& source, const std::string& flags) const;

  /// Whether there is a sound entry.
  bool has(const program_source& source, const std::string& flags) const;
  /// If it `must`, it throws what it would log.
  void keep(const program_source& source, const std::string& flags, const cl::Program& program,
            bool must = false);
  /// For the context's own thread, since a program's `log` need not be thread-safe.
  void tell_log();

 private:
  std::string key_of(const program_source& source, const std::string& flags) const;
  void report(std::string_view what, const std::exception& cause) const;

  cl::Context context_;
  cl::Device device_;
  std::function<void(const std::string&)> log_;
  std::optional<cache_folder> folder_;
  /// All about the driver that a binary may depend on.
  std::string driver_;
  std::atomic<bool> can_write_ = true;
  mutable std::mutex guard_;
  mutable std::vector<std::string> untold_;
};

}  // namespace clsolve::detail
