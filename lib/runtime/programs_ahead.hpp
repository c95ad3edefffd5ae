#pragma once

#include "codegen/program_key.hpp"
#include "runtime/executor.hpp"

#include <atomic>
#include <future>

namespace clsolve::detail {

/// While it lives, other threads build programs that the caller will soon need, in their order. A
/// failure is left for the launch to meet.
class programs_ahead {
 public:
  programs_ahead(const executor& exec, std::vector<program_key> keys);
  programs_ahead(const programs_ahead&) = delete;
  programs_ahead& operator=(const programs_ahead&) = delete;
  /// Waits for the builds that have begun, since a driver must not be compiling at exit.
  ~programs_ahead();

 private:
  void build_in_turn();

  const executor& exec_;
  std::vector<program_key> keys_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<std::future<void>> threads_;
};

}  // namespace clsolve::detail
