#pragma once

#include "runtime/loop_watch.hpp"
#include "runtime/program_cache.hpp"

#include <chrono>

namespace clsolve::detail {

/// One context's kernel objects. They are not in the shared program cache, because setting a
/// kernel's arguments is not thread-safe.
class kernel_table {
 public:
  kernel_table(const cl::Context& context, const cl::Device& device, const context_options& options)
      : programs_(program_cache::of(context, device)),
        disk_(context, device, options),
        compiling_(options.compiling) {
    if (programs_->watches_loops()) watch_.emplace(context);
  }

  /// Builds or loads the program if need be. `name` is a literal.
  cl::Kernel& get(const program_key& key, std::string_view name, const device_profile& profile);

  /// Nothing unless the driver cuts loops short.
  const std::optional<loop_watch>& watch() const { return watch_; }

  cache_statistics statistics() const { return programs_->statistics(); }
  program_cache& programs() const { return *programs_; }
  program_store& disk() { return disk_; }

  /// The time that this context's calls have waited for programs.
  double compile_seconds() const { return compile_seconds_; }
  /// Its life counts among those.
  class compiler_wait {
   public:
    explicit compiler_wait(kernel_table& table) : table_(table) {}
    compiler_wait(const compiler_wait&) = delete;
    compiler_wait& operator=(const compiler_wait&) = delete;
    ~compiler_wait() {
      table_.compile_seconds_ += std::chrono::duration<double>(clock::now() - start_).count();
    }

   private:
    using clock = std::chrono::steady_clock;
    kernel_table& table_;
    clock::time_point start_ = clock::now();
  };

 private:
  cl::Kernel wait_for(program_cache::entry& program, std::string_view name);

  std::shared_ptr<program_cache> programs_;
  program_store disk_;
  std::function<void(std::string_view)> compiling_;
  double compile_seconds_ = 0;
  std::optional<loop_watch> watch_;
  std::map<std::pair<program_key, std::string_view>, cl::Kernel> kernels_;
};

}  // namespace clsolve::detail
