#pragma once

#include "core/huge_pages.hpp"
#include "core/numbers.hpp"

#include <numeric>
#include <span>
#include <vector>

namespace clsolve::detail {

/// A vector that takes signed positions, as rows and entries are.
template <class T>
struct list : std::vector<T> {
  using std::vector<T>::vector;
  list() = default;
  list(std::vector<T> values) : std::vector<T>(std::move(values)) {}

  static list filled(extent count, const T& value = {}) {
    list made = with_room_for<T>(to_size(count));
    made.resize(to_size(count), value);
    return made;
  }

  std::int32_t count() const { return static_cast<std::int32_t>(this->size()); }
  T& operator[](extent at) { return this->data()[at]; }
  const T& operator[](extent at) const { return this->data()[at]; }
  /// Positions `first` to `last`.
  std::span<const T> range(extent first, extent last) const {
    return {this->data() + first, this->data() + last};
  }
};

/// Positions `first` to `last` of a longer list, whose other elements are zero.
template <class T>
class window {
 public:
  window() = default;
  window(extent first, extent last) : first_(first), values_(list<T>::filled(last - first)) {}

  T& operator[](extent at) { return values_[at - first_]; }
  /// At any position.
  T value_at(extent at) const {
    return to_size(at - first_) < values_.size() ? values_[at - first_] : T();
  }

 private:
  extent first_ = 0;
  list<T> values_;
};

using index_list = list<std::int32_t>;

/// 0 to `count - 1`.
inline index_list counting_up(std::int32_t count) {
  index_list all(to_size(count));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// The positions 0 to `count - 1` in order of `key(position)`, which is from 0 to `keys - 1`.
/// Those with equal keys keep their order.
template <class Key>
index_list order_by(std::int32_t count, extent keys, Key key) {
  auto next = index_list::filled(keys + 1);
  for (std::int32_t i = 0; i < count; ++i) ++next[key(i) + 1];
  for (extent k = 0; k < keys; ++k) next[k + 1] += next[k];
  auto order = index_list::filled(count);
  for (std::int32_t i = 0; i < count; ++i) order[next[key(i)]++] = i;
  return order;
}

inline list<double> reciprocals(list<double> values) {
  for (double& value : values) value = 1 / value;
  return values;
}

/// The position of each number in a permutation.
inline index_list inverse_of(std::span<const std::int32_t> order) {
  index_list positions(order.size());
  for (std::int32_t i = 0; i < positions.count(); ++i) positions[order[to_size(i)]] = i;
  return positions;
}

}  // namespace clsolve::detail
