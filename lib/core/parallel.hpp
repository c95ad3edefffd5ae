#pragma once

#include "core/list.hpp"

#include <functional>

// Passes over a matrix on all of the host's cores. No result may depend on how many those are.

namespace clsolve::detail {

/// Cuts the rows that start at these offsets into stretches of about equal length, one for each
/// thread that is worth starting. It gives where each starts, and where the last ends.
index_list stretches_of(std::span<const std::int32_t> offsets);

/// How many threads a pass over so many entries is worth.
std::int32_t threads_for(extent entries);

/// Calls `work` with 0 to `count - 1`, each on a thread. It throws what the first to fail threw.
void in_parallel(std::int32_t count, const std::function<void(std::int32_t)>& work);

/// Calls `work(first, last)` between each cut and the next, and gives what those return, if
/// anything.
template <class Work>
auto between(const index_list& cuts, const Work& work) {
  using result = decltype(work(0, 0));
  if constexpr (std::is_void_v<result>) {
    in_parallel(cuts.count() - 1, [&](std::int32_t k) { work(cuts[k], cuts[k + 1]); });
  } else {
    static_assert(!std::is_same_v<result, bool>, "threads cannot share a vector of bits");
    auto results = list<result>::filled(cuts.count() - 1);
    in_parallel(results.count(), [&](std::int32_t k) { results[k] = work(cuts[k], cuts[k + 1]); });
    return results;
  }
}

/// The same for the stretches of some rows.
template <class Work>
auto over_stretches(std::span<const std::int32_t> offsets, const Work& work) {
  return between(stretches_of(offsets), work);
}

/// The same for even ranges of 0 to `count`.
template <class Work>
auto over_ranges(extent count, const Work& work) {
  const std::int32_t threads = threads_for(count);
  index_list cuts;
  for (extent k = 0; k <= threads; ++k)
    cuts.push_back(static_cast<std::int32_t>(count * k / threads));
  return between(cuts, work);
}

/// Calls `work(row)` for each.
template <class Work>
void over_rows(std::span<const std::int32_t> offsets, const Work& work) {
  over_stretches(offsets, [&](std::int32_t first, std::int32_t last) {
    for (std::int32_t row = first; row < last; ++row) work(row);
  });
}

}  // namespace clsolve::detail
