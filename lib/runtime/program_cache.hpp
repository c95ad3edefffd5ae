#pragma once

#include <clsolve/context.hpp>

#include "codegen/program_key.hpp"
#include "runtime/program_store.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <string>

namespace clsolve::detail {

/// The programs built for one OpenCL context and device. Any thread may use it.
class program_cache {
 public:
  /// The cache that this pair already has, or a new one. It lives as long as it has a user.
  static std::shared_ptr<program_cache> of(const cl::Context& context, const cl::Device& device);

  program_cache(cl::Context context, cl::Device device);
  ~program_cache();

  /// Whether each kernel takes a `loop_watch`.
  bool watches_loops() const { return watches_loops_; }

  /// Loads or builds the program on first use, once even if threads race. A failure is not
  /// remembered.
  cl::Program get(const program_key& key, const device_profile& profile, program_store& disk);

  /// For a launch that did not need `get`, since its kernel object was at hand.
  void count_hit() { hits_.fetch_add(1, std::memory_order_relaxed); }
  cache_statistics statistics() const { return {builds_, loads_, hits_}; }

 private:
  struct entry {
    std::mutex building;
    cl::Program program;
  };

  cl::Context context_;
  cl::Device device_;
  bool watches_loops_;
  std::mutex mutex_;
  /// By source text, so that contexts with different profiles share what they can.
  std::map<std::string, entry> entries_;
  std::atomic<std::int64_t> builds_ = 0;
  std::atomic<std::int64_t> hits_ = 0;
  std::atomic<std::int64_t> loads_ = 0;
};

}  // namespace clsolve::detail
