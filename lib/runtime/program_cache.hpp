#pragma once

#include <clsolve/context.hpp>

#include "codegen/program_key.hpp"
#include "runtime/program_store.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace clsolve::detail {

/// The programs built for one OpenCL context and device. Any thread may use it.
class program_cache {
 public:
  /// A program that may not have been built yet. It lasts as long as the cache.
  class entry {
   public:
    const std::string& name() const { return source_.name; }

   private:
    friend program_cache;
    program_source source_;
    std::string flags_;
    bool takes_short_header_ = false;
    bool takes_idle_launches_ = false;
    /// It guards those below.
    std::mutex building_;
    cl::Program program_;
    std::set<std::string, std::less<>> compiled_kernels_;
  };

  /// The cache that this pair already has, or a new one. It lives as long as it has a user.
  static std::shared_ptr<program_cache> of(const cl::Context& context, const cl::Device& device);

  program_cache(cl::Context context, cl::Device device);
  ~program_cache();

  /// Whether each kernel takes a `loop_watch`.
  bool watches_loops() const { return watches_loops_; }

  /// Generates the program's text.
  entry& find(const program_key& key, const device_profile& profile);
  /// Whether `find` has had this key, with any profile.
  bool knows(const program_key& key);

  /// Whether `kernel` would return without waiting for the compiler.
  static bool is_ready(entry& program, std::string_view kernel);
  /// Loads or builds the program on first use, once even if threads race. A failure is not
  /// remembered.
  void build(entry& program, program_store& disk);
  /// The same, and then gives a new object for one of its kernels, which has been compiled.
  cl::Kernel kernel(entry& program, std::string_view name, program_store& disk);
  /// The same for all its kernels.
  void compile_kernels(entry& program, program_store& disk);
  /// Gives a program that has been built to `program_store::keep`, unless it is there already.
  static void save(entry& program, program_store& disk, bool must);

  /// For a launch whose program had been built.
  void count_hit() { hits_.fetch_add(1, std::memory_order_relaxed); }
  cache_statistics statistics() const { return {builds_, loads_, hits_}; }

 private:
  /// The caller holds the entry's lock.
  void build_once(entry& program, program_store& disk);
  cl::Program from_source(const entry& program) const;

  cl::Context context_;
  cl::Device device_;
  bool watches_loops_;
  bool is_pocl_;
  /// For idle launches, which must not wait for the callers' queues.
  cl::CommandQueue own_queue_;
  std::mutex mutex_;
  /// By source text, so that contexts with different profiles share what they can.
  std::map<std::string, entry> entries_;
  std::set<program_key> keys_;
  std::atomic<std::int64_t> builds_ = 0;
  std::atomic<std::int64_t> hits_ = 0;
  std::atomic<std::int64_t> loads_ = 0;
};

}  // namespace clsolve::detail
