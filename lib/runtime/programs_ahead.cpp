#include "runtime/programs_ahead.hpp"

#include "core/host_memory.hpp"
#include "runtime/command_queue.hpp"
#include "runtime/kernel_table.hpp"

#include <thread>

namespace clsolve::detail {
namespace {

/// A compiler takes over 100 MB on each.
constexpr std::size_t most_threads = 4;

bool can_build_ahead(const executor& exec) {
  // Oclgrind's compiler shares its state with the kernels that are running.
  return !exec.queue().only_counts() && !is_host_memory_limited() &&
         exec.device().platform() != "Oclgrind";
}

}  // namespace

programs_ahead::programs_ahead(const executor& exec, std::vector<program_key> keys)
    : exec_(exec), keys_(std::move(keys)) {
  std::erase_if(keys_,
                [&](const program_key& key) { return exec.kernels().programs().knows(key); });
  if (keys_.empty() || !can_build_ahead(exec)) return;
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  while (threads_.size() < std::min({keys_.size(), cores, most_threads}))
    threads_.push_back(
        std::async(std::launch::async | std::launch::deferred, [this] { build_in_turn(); }));
}

programs_ahead::~programs_ahead() {
  next_ = keys_.size();
  if (threads_.empty()) return;
  const kernel_table::compiler_wait waiting(exec_.kernels());
  threads_.clear();
}

void programs_ahead::build_in_turn() {
  kernel_table& table = exec_.kernels();
  for (std::size_t k = 0; (k = next_++) < keys_.size();)
    table.programs().build(table.programs().find(keys_[k], exec_.profile()), table.disk());
}

}  // namespace clsolve::detail
