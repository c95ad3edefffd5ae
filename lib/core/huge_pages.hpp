#pragma once

#include <memory>
#include <vector>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace clsolve::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Asks the system to back fresh memory with huge pages, which spares most of its page faults.
inline void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

/// An empty vector with room for `count` elements in such memory.
template <class T>
std::vector<T> with_room_for(std::size_t count) {
  std::vector<T> empty;
  empty.reserve(count);
  advise_huge_pages(empty.data(), count * sizeof(T));
  return empty;
}

}  // namespace clsolve::detail
