#include "runtime/workspace.hpp"

#include "runtime/executor.hpp"

#include <algorithm>

namespace clsolve::detail {

scratch::scratch(executor& exec, element_type type, extent size) : exec_(exec) {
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
  }
  best->lent = true;
  slot_ = to_size(best - slots.begin());
  ref_ = {best->words.ref().memory, type, size, 1, 1, size};
}

scratch::~scratch() { exec_.workspace().slots_[slot_].lent = false; }

}  // namespace clsolve::detail
