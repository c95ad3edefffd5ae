#pragma once

#include "runtime/loop_watch.hpp"
#include "runtime/program_cache.hpp"

namespace clsolve::detail {

/// One context's kernel objects. They are not in the shared program cache, because setting a
/// kernel's arguments is not thread-safe.
class kernel_table {
 public:
  kernel_table(const cl::Context& context, const cl::Device& device, const context_options& options)
      : programs_(program_cache::of(context, device)), disk_(context, device, options) {
    if (programs_->watches_loops()) watch_.emplace(context);
  }

  /// Builds or loads the program if need be. `name` is a literal.
  cl::Kernel& get(const program_key& key, std::string_view name, const device_profile& profile);

  /// Nothing unless the driver cuts loops short.
  const std::optional<loop_watch>& watch() const { return watch_; }

  cache_statistics statistics() const { return programs_->statistics(); }
  void save_programs() { disk_.save_waiting(); }

 private:
  std::shared_ptr<program_cache> programs_;
  program_store disk_;
  std::optional<loop_watch> watch_;
  std::map<std::pair<program_key, std::string_view>, cl::Kernel> kernels_;
};

}  // namespace clsolve::detail
