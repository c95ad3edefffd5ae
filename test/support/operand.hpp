#pragma once

#include "support/reference.hpp"

#include <cstring>

namespace clsolve::test {

enum class placing { columns, rows, strided, backwards };

/// Every placing in turn, as `number` counts up.
inline placing nth_placing(extent position) { return static_cast<placing>(position % 4); }

inline const char* name_of(placing how) {
  return std::array{"columns", "rows", "strided", "backwards"}.at(static_cast<int>(how));
}
inline std::ostream& operator<<(std::ostream& out, placing how) { return out << name_of(how); }

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

/// A signalling NaN. Arithmetic leaves the bits of a quiet one alone, which would hide a stray
/// `-=`.
template <class T>
T canary() {
  const auto part = std::numeric_limits<real_of<T>>::signaling_NaN();
  if constexpr (is_complex<T>) return {part, part};
  return part;
}

/// A matrix on the device, at an offset, with NaN before it, after it and in all its padding.
template <class T>
class operand {
 public:
  operand(const context& ctx, const table& contents, placing how = placing::columns)
      : rows_(contents.rows()),
        cols_(contents.cols()),
        down_(strides(how).first),
        across_(strides(how).second),
        offset_(margin + (how == placing::backwards ? reach() : 0)),
        initial_(lay_out(contents)),
        buffer_(ctx, initial_) {}

  matrix_view<T> view() const {
    return matrix_view<T>::strided(buffer_.handle(), rows_, cols_, down_, across_, offset_);
  }
  vector_view<T> vector() const { return view().column(0); }

  /// The contents now. Checks that nothing round them has changed.
  table read() const {
    std::vector<T> now = buffer_.read();
    table contents(rows_, cols_);
    for (extent j = 0; j < cols_; ++j)
      for (extent i = 0; i < rows_; ++i)
        contents(i, j) = number(std::exchange(now[at(i, j)], initial_[at(i, j)]));
    BOOST_TEST(same_bits(now, initial_), "memory outside the view was written");
    return contents;
  }

  bool is_unchanged() const { return same_bits(buffer_.read(), initial_); }

 private:
  static constexpr extent margin = 19;

  std::pair<extent, extent> strides(placing how) const {
    switch (how) {
      case placing::columns: return {1, rows_ + 3};
      case placing::rows: return {cols_ + 1, 1};
      case placing::strided: return {3, 3 * rows_ + 2};
      default: return {-1, -rows_ - 2};
    }
  }
  extent reach() const { return rows_ * std::abs(down_) + cols_ * std::abs(across_); }
  std::size_t at(extent i, extent j) const {
    return static_cast<std::size_t>(offset_ + i * down_ + j * across_);
  }
  std::vector<T> lay_out(const table& contents) const {
    std::vector<T> memory(static_cast<std::size_t>(reach() + 2 * margin), canary<T>());
    for (extent j = 0; j < cols_; ++j)
      for (extent i = 0; i < rows_; ++i) memory[at(i, j)] = narrow<T>(contents(i, j));
    return memory;
  }

  extent rows_;
  extent cols_;
  extent down_;
  extent across_;
  extent offset_;
  std::vector<T> initial_;
  buffer<T> buffer_;
};

/// A contiguous array between canaries. For indices they are far out of range.
template <class T>
class fenced {
 public:
  fenced(const context& ctx, std::vector<T> values)
      : buffer_(ctx, with_fences(std::move(values))) {}

  vector_view<T> view() const {
    return vector_view<T>::strided(buffer_.handle(), buffer_.size() - 2 * margin, 1, margin);
  }
  bool is_intact() const {
    const std::vector<T> now = buffer_.read();
    return same_bits(now, with_fences({now.begin() + margin, now.end() - margin}));
  }

 private:
  static constexpr extent margin = 19;

  static std::vector<T> with_fences(std::vector<T> values) {
    T post{1 << 30};
    if constexpr (!std::is_integral_v<T>) post = canary<T>();
    values.insert(values.begin(), margin, post);
    values.insert(values.end(), margin, post);
    return values;
  }

  buffer<T> buffer_;
};

/// One of the four triangles of a dense or sparse view.
template <class View>
auto triangle_of(const View& a, bool upper, bool unit) {
  if (upper) return unit ? a.unit_upper() : a.upper();
  return unit ? a.unit_lower() : a.lower();
}

template <class View>
View operated(operation op, const View& a) {
  if (op == operation::plain) return a;
  return op == operation::adjoint ? a.adjoint() : a.transposed();
}

}  // namespace clsolve::test
