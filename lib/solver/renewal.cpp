#include "solver/renewal.hpp"

#include <algorithm>

namespace clsolve::detail {

bool renewal_policy::keeps(bool has_new_values, extent allowed) {
  if (pause_ > 0) {
    --pause_;
    return false;
  }
  if (has_new_values) waste_on_these_values_ = 0;
  // A failure must leave most of the iterations for the solve after it.
  const bool has_room =
      4 * (static_cast<double>(when_new_.on_x) + set_up_) <= static_cast<double>(allowed);
  is_behind_ = solves_ > 0 && has_room && waste_on_these_values_ < set_up_ &&
               last_waste_ * solves_ < set_up_ + waste_;
  return is_behind_;
}

void renewal_policy::note_solved(solve_effort effort) {
  if (is_behind_) {
    last_waste_ = waste_of(effort);
    waste_ += last_waste_;
    waste_on_these_values_ += last_waste_;
    next_pause_ = 1;
  } else if (solves_ == 0) {
    when_new_ = effort;
  }
  if (is_behind_ || solves_ == 0) ++solves_;
}

void renewal_policy::note_failed() {
  constexpr extent longest_pause = 64;
  pause_ = next_pause_;
  next_pause_ = std::min(2 * next_pause_, longest_pause);
}

void renewal_policy::note_renewed() {
  is_behind_ = false;
  solves_ = waste_ = last_waste_ = 0;
}

double renewal_policy::waste_of(solve_effort effort) const {
  return static_cast<double>(std::max<extent>(effort.on_x - when_new_.on_x, 0) +
                             std::max<extent>(effort.on_probe - when_new_.on_probe, 0));
}

}  // namespace clsolve::detail
