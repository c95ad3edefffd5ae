#include "accuracy/pace.hpp"

#include <algorithm>

namespace clsolve::detail {

void pace::note(double shortfall) {
  least_.push_back(least_.empty() ? shortfall : std::min(least_.back(), shortfall));
}

double pace::remaining() const {
  constexpr extent fewest_to_judge = 10;
  if (iterations() < fewest_to_judge || least_.back() <= 1) return 0;
  const extent half = iterations() / 2;
  const double gained = std::log(least_[to_size(half) - 1] / least_.back());
  return std::log(least_.back()) * static_cast<double>(iterations() - half) / gained;
}

double pace::remaining_at_best() const {
  constexpr extent foretold_by_each = 4;
  return std::min(remaining(), static_cast<double>(foretold_by_each * iterations()));
}

}  // namespace clsolve::detail
