#include "core/parallel.hpp"

#include "core/host_memory.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace clsolve::detail {

std::int32_t threads_for(extent entries) {
  constexpr extent worth_a_thread = 100000;
  // Memory is no faster for more, and a pass may keep an array of its own for each.
  constexpr extent most_threads = 8;
  // Each thread's stack and heap count against a limit on the process's memory.
  if (entries < 2 * worth_a_thread || is_host_memory_limited()) return 1;
  return static_cast<std::int32_t>(std::clamp<extent>(
      std::thread::hardware_concurrency(), 1, std::min(entries / worth_a_thread, most_threads)));
}

index_list stretches_of(std::span<const std::int32_t> offsets) {
  const auto rows = static_cast<std::int32_t>(offsets.size()) - 1;
  const extent entries = offsets.back();
  const extent count = threads_for(entries);
  index_list cuts{0};
  for (extent k = 1; k < count; ++k)
    cuts.push_back(static_cast<std::int32_t>(
        std::ranges::lower_bound(offsets, entries * k / count) - offsets.begin()));
  cuts.push_back(rows);
  return cuts;
}

void in_parallel(std::int32_t count, const std::function<void(std::int32_t)>& work) {
  std::vector<std::future<void>> others;
  // With the default policy, work that gets no thread is done by whoever waits for it.
  for (std::int32_t k = 1; k < count; ++k) others.push_back(std::async(std::cref(work), k));
  if (count > 0) work(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace clsolve::detail
