#pragma once

#include "support/operand.hpp"

namespace clsolve::test {

enum class batching {
  packed,       ///< Column-major members, one after another.
  padded_rows,  ///< Row-major members with gaps.
  interleaved,  ///< The members' first elements, then their second, and so on.
  by_table      ///< Column-major members with gaps, in reverse order, found by an offset table.
};

inline batching nth_batching(extent position) { return static_cast<batching>(position % 4); }

/// A batch on the device, with NaN round it and in all its gaps.
template <class T>
class batch_operand {
 public:
  batch_operand(const context& ctx, const std::vector<table>& members, batching how)
      : rows_(members.front().rows()),
        cols_(members.front().cols()),
        count_(std::ssize(members)),
        steps_(steps(how)),
        initial_(lay_out(members)),
        buffer_(ctx, initial_) {
    if (how != batching::by_table) return;
    std::vector<extent> offsets(count_);
    for (extent k = 0; k < count_; ++k) offsets[k] = k * steps_[2];
    table_.emplace(ctx, offsets);
  }

  matrix_view<T> view() const {
    const auto first = matrix_view<T>::strided(buffer_.handle(), rows_, cols_, steps_[0], steps_[1],
                                               static_cast<extent>(at(0, 0, 0)));
    return table_ ? first.batched(*table_) : first.batched(count_, steps_[2]);
  }

  /// The members now. Checks that nothing round them has changed.
  std::vector<table> read() const {
    std::vector<T> now = buffer_.read();
    std::vector<table> members(count_, table(rows_, cols_));
    for_each([&](extent i, extent j, extent k) {
      members[k](i, j) = number(std::exchange(now[at(i, j, k)], initial_[at(i, j, k)]));
    });
    BOOST_TEST(same_bits(now, initial_), "memory outside the batch was written");
    return members;
  }

 private:
  std::array<extent, 3> steps(batching how) const {
    switch (how) {
      case batching::packed: return {1, rows_, rows_ * cols_};
      case batching::padded_rows: return {cols_ + 1, 1, rows_ * (cols_ + 1) + 5};
      case batching::interleaved: return {count_, count_ * rows_, 1};
      default: return {1, rows_ + 2, -(rows_ + 2) * cols_};
    }
  }
  std::size_t at(extent i, extent j, extent k) const {
    const extent first = 17 - std::min<extent>(steps_[2], 0) * count_;
    return static_cast<std::size_t>(first + i * steps_[0] + j * steps_[1] + k * steps_[2]);
  }
  void for_each(const auto& visit) const {
    for (extent k = 0; k < count_; ++k)
      for (extent j = 0; j < cols_; ++j)
        for (extent i = 0; i < rows_; ++i) visit(i, j, k);
  }
  std::vector<T> lay_out(const std::vector<table>& members) const {
    std::vector<T> memory(at(rows_, cols_, steps_[2] < 0 ? 0 : count_) + 17, canary<T>());
    for_each(
        [&](extent i, extent j, extent k) { memory[at(i, j, k)] = narrow<T>(members[k](i, j)); });
    return memory;
  }

  extent rows_;
  extent cols_;
  extent count_;
  std::array<extent, 3> steps_;
  std::vector<T> initial_;
  buffer<T> buffer_;
  std::optional<offset_table> table_;
};

}  // namespace clsolve::test
