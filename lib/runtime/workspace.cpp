#include "runtime/workspace.hpp"

#include "core/view.hpp"
#include "runtime/executor.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>

namespace clsolve::detail {

namespace {

/// A passing workspace keeps no array this large idle, since that would raise the peak.
constexpr extent large_words = 1 << 20;

/// Columns a large power of two apart would compete for the same cache sets.
extent padded(extent rows) { return rows < 128 ? rows : round_up(rows, 32) + 16; }

}  // namespace

extent workspace::bytes() const noexcept {
  extent total = 0;
  for (const slot& s : slots_) total += bytes_of(s.words);
  return total;
}

void workspace::release() noexcept {
  for (slot& s : slots_) {
    s.released = true;
    if (!s.lent) s = {};
  }
}

cl_mem workspace::ticket_counter(executor& exec) {
  constexpr std::int32_t zero = 0;
  if (counter_.ref().empty()) counter_ = {exec, element_type::int32, 1, &zero};
  return counter_.ref().memory;
}

passing_workspace::passing_workspace(executor& exec)
    : owner_(exec.workspace()),
      lasting_(std::exchange(owner_.slots_, {})),
      was_passing_(std::exchange(owner_.passing_, true)) {}

passing_workspace::~passing_workspace() {
  lasting_.swap(owner_.slots_);
  owner_.passing_ = was_passing_;
}

scratch::scratch(executor& exec, element_type type, extent rows, extent cols, extent count)
    : scratch(exec, type, padded(rows) * cols * count) {
  ref_ =
      matrix_ref{memory(), type, rows, cols, 1, padded(rows)}.batched(count, padded(rows) * cols);
}

scratch::scratch(executor& exec, element_type type, extent size) : exec_(exec) {
  ref_ = {nullptr, type, size, 1, 1, size};
  if (size == 0) return;
  auto& slots = exec.workspace().slots_;
  const extent words = size * (size_of(type) / size_of(element_type::int32));

  // The smallest free slot that is large enough; failing that, the largest, which is then grown.
  const auto cost = [&](const workspace::slot& slot) {
    const extent spare = slot.words.ref().rows - words;
    return std::tuple(slot.lent, spare < 0, std::abs(spare));
  };
  auto best = std::ranges::min_element(slots, {}, cost);
  if (best == slots.end() || best->lent) best = slots.emplace(slots.end());
  if (best->words.ref().rows < words) {
    best->words = {};
    best->words = device_array(exec, element_type::int32, words);
    best->released = exec.workspace().passing_ && words >= large_words;
    if (best->released) ask_for_huge_pages(exec, best->words);
  }
  best->lent = true;
  slot_ = to_size(best - slots.begin());
  ref_.memory = best->words.ref().memory;
}

scratch::~scratch() {
  if (memory() == nullptr) return;
  workspace::slot& borrowed = exec_.workspace().slots_[slot_];
  borrowed.lent = false;
  if (borrowed.released) borrowed = {};
}

}  // namespace clsolve::detail
