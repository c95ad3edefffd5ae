#include "solver/pace.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

constexpr extent least_patience = 300;
constexpr extent fewest_to_judge = 10;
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

bool pace::has_blown_up() const { return latest_ > hopeless_growth * least_.front(); }

double pace::remaining() const {
  const extent done = std::ssize(least_);
  if (done < fewest_to_judge || least_.back() <= tolerance_) return 0;
  const extent half = done / 2;
  const double gained = std::log(least_[to_size(half) - 1] / least_.back());
  const double needed = std::log(least_.back() / tolerance_) * static_cast<double>(done - half);
  const double most = most_per_iteration_ * static_cast<double>(done);
  return needed < most * gained ? needed / gained : most;
}

}  // namespace clsolve::detail
