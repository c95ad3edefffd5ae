#include <clsolve/context.hpp>

#include "runtime/executor.hpp"

#include <array>
#include <map>
#include <mutex>

namespace clsolve {
namespace {

/// Each context retains its queue, so a key cannot have been reused for another.
struct registry {
  std::mutex mutex;
  std::map<cl_command_queue, context> contexts;

  /// It is never destroyed, because at exit the driver may have gone first.
  static registry& instance() {
    alignas(registry) static std::array<std::byte, sizeof(registry)> storage;
    static auto* const only = new (storage.data()) registry;
    return *only;
  }
};

}  // namespace

context context::for_queue(cl_command_queue queue, const context_options& options) {
  auto& [mutex, contexts] = registry::instance();
  const std::scoped_lock lock(mutex);
  const auto found = contexts.find(queue);
  if (found != contexts.end()) return found->second;
  return contexts.emplace(queue, wrap(queue, options)).first->second;
}

void context::release_queue(cl_command_queue queue) {
  auto& [mutex, contexts] = registry::instance();
  std::unique_lock lock(mutex);
  // It is destroyed once the lock is free, since that may wait.
  const auto released = contexts.extract(queue);
  lock.unlock();
}

void context::release_queues() {
  auto& [mutex, contexts] = registry::instance();
  std::unique_lock lock(mutex);
  const auto released = std::exchange(contexts, {});
  lock.unlock();
}

}  // namespace clsolve
