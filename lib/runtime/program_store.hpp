#pragma once

#include <clsolve/context.hpp>
#include <clsolve/source.hpp>

#include "runtime/cache_folder.hpp"
#include "runtime/opencl.hpp"

namespace clsolve::detail {

/// One context's way to the programs on disk. What goes wrong here is logged and never thrown.
/// With no `cache_folder` it finds nothing and keeps nothing.
class program_store {
 public:
  program_store(cl::Context context, cl::Device device, const context_options& options);

  /// A built program, or a null one.
  cl::Program load(const program_source& source, const std::string& flags) const;

  /// Saves a program that was just built. PoCL compiles a kernel at its first launch, so there a
  /// program waits for `save_waiting`.
  void keep(const program_source& source, const std::string& flags, const cl::Program& program);
  /// For when the queue has drained.
  void save_waiting();

 private:
  struct unsaved {
    std::string name;
    std::string key;
    cl::Program program;
  };

  std::string key_of(const program_source& source, const std::string& flags) const;
  void report(std::string_view what, const std::exception& cause) const;

  cl::Context context_;
  cl::Device device_;
  std::function<void(const std::string&)> log_;
  std::optional<cache_folder> folder_;
  /// All about the driver that a binary may depend on.
  std::string driver_;
  bool compiles_lazily_ = false;
  bool can_write_ = true;
  std::vector<unsaved> waiting_;
};

}  // namespace clsolve::detail
