#include "solver/pace.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

constexpr extent least_patience = 300;
/// With fewer iterations, a plateau may only be the start.
constexpr std::size_t fewest_to_stall = 50;
/// A residual that has grown by this much has lost the digits that it would need to come back.
constexpr double hopeless_growth = 1e10;

}  // namespace

extent patience_for(extent size) {
  return least_patience + 2 * static_cast<extent>(std::sqrt(static_cast<double>(size)));
}

void pace::note(double residual) {
  latest_ = residual;
  least_.push_back(least_.empty() ? residual : std::min(least_.back(), residual));
}

bool pace::has_stalled() const {
  return least_.size() >= fewest_to_stall && least_.back() > least_[least_.size() / 2] / 2;
}

/// From a tenth of the patience on, the gain of the latter half of the iterations is extrapolated.
bool pace::is_hopeless() const {
  if (latest_ > hopeless_growth * least_.front()) return true;
  const extent done = std::ssize(least_);
  if (done < std::max<extent>(patience_ / 10, 10) || least_.back() <= tolerance_) return false;
  const extent half = done / 2;
  const double gained = std::log(least_[to_size(half) - 1] / least_.back());
  const double needed = std::log(least_.back() / tolerance_);
  return needed * static_cast<double>(done - half) > gained * static_cast<double>(patience_);
}

}  // namespace clsolve::detail
