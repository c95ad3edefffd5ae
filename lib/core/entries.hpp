#pragma once

#include <clsolve/host_matrix.hpp>

#include "core/parallel.hpp"

#include <algorithm>
#include <array>

// Looking up the entries of a square host matrix. One that is not stored is zero.

namespace clsolve::detail {

inline element_type type_of(const any_host_matrix& a) {
  return static_cast<element_type>(a.index());
}

inline extent order_of(const any_host_matrix& a) {
  return std::visit([](const auto& m) { return m.rows(); }, a);
}

/// Those of its copy on the device.
inline extent bytes_of(const any_host_matrix& a) {
  return std::visit(
      [&](const auto& m) {
        return 4 * (std::ssize(m.offsets()) + std::ssize(m.columns())) +
               size_of(type_of(a)) * std::ssize(m.values());
      },
      a);
}

/// What lies across the diagonal from an entry of a Hermitian matrix, or of a symmetric one.
template <class T>
T mirror_image(T value, bool hermitian) {
  if constexpr (!std::is_floating_point_v<T>) {
    if (hermitian) return std::conj(value);
  }
  return value;
}

/// Within a factor of sqrt(2) of the modulus, and much quicker for a complex number.
template <class T>
double size_of_entry(T value) {
  return std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
}

/// Some whole rows of a matrix, or all of a dense one. Calling it is like the matrix's `for_each`.
template <class T>
class some_rows {
 public:
  some_rows(const host_matrix<T>& a, extent first, extent last)
      : a_(a), first_(first), last_(last) {}

  template <class Visit>
  void operator()(Visit visit) const {
    if (a_.is_dense()) return a_.for_each(visit);
    const std::int32_t* offsets = a_.offsets().data();
    const std::int32_t* columns = a_.columns().data();
    const T* values = a_.values().data();
    for (extent i = first_; i < last_; ++i)
      for (extent e = offsets[i], end = offsets[i + 1]; e < end; ++e)
        visit(i, extent{columns[e]}, values[e]);
  }

  /// Zeros for these rows and for the columns that they reach. On a mesh those are a small part.
  template <class Value>
  window<Value> reach() const {
    if (a_.is_dense()) return {0, a_.rows()};
    extent low = first_;
    extent high = last_;
    for (std::size_t i = to_size(first_); i < to_size(last_); ++i) {
      if (a_.offsets()[i] == a_.offsets()[i + 1]) continue;
      low = std::min<extent>(low, a_.columns()[to_size(a_.offsets()[i])]);
      high = std::max<extent>(high, a_.columns()[to_size(a_.offsets()[i + 1] - 1)] + 1);
    }
    return {low, high};
  }

 private:
  const host_matrix<T>& a_;
  extent first_;
  extent last_;
};

/// Shares the entries among threads, and gives what `work(some_rows)` returns on each.
template <class T, class Work>
auto over_entries(const host_matrix<T>& a, const Work& work) {
  const std::array<std::int32_t, 2> one_stretch{};
  return over_stretches(a.is_dense() ? std::span<const std::int32_t>(one_stretch) : a.offsets(),
                        [&](extent first, extent last) { return work(some_rows(a, first, last)); });
}

template <class T>
T diagonal_entry(const host_matrix<T>& a, extent i) {
  if (a.is_dense()) return a.values()[to_size(i + i * a.rows())];
  const auto begin = a.columns().begin();
  const auto last = begin + a.offsets()[to_size(i) + 1];
  const auto found = std::lower_bound(begin + a.offsets()[to_size(i)], last, i);
  return found != last && *found == i ? a.values().begin()[found - begin] : T();
}

template <class T>
list<double> diagonal_sizes(const host_matrix<T>& a) {
  auto sizes = list<double>::filled(a.rows());
  over_ranges(a.rows(), [&](extent first, extent last) {
    for (extent i = first; i < last; ++i) sizes[i] = size_of_entry(diagonal_entry(a, i));
  });
  return sizes;
}

constexpr double mirror_noise(element_type type) { return std::max(1e-10, 64 * epsilon_of(type)); }

/// Rows or columns whose largest entries span such a range make a matrix badly scaled.
constexpr bool is_uneven(double least, double greatest) { return greatest > 1000 * least; }

/// Whether entry (i, j) and its mirror image differ only as assembling them or printing them would
/// make them. Terms that cancel leave noise of the size of the diagonal's rounding, not their own.
/// `diagonal` is from `diagonal_sizes`.
template <class T>
bool mirrors(const list<double>& diagonal, extent i, extent j, T value, T other,
             bool hermitian = true) {
  const double difference = size_of_entry(std::complex<double>(value) -
                                          std::complex<double>(mirror_image(other, hermitian)));
  if (difference == 0) return true;
  const double noise = mirror_noise(element_type_of<T>());
  return difference <= noise * size_of_entry(value) ||
         difference <= noise * std::sqrt(diagonal[i]) * std::sqrt(diagonal[j]);
}

/// Gives the mirror image of each entry, if they are asked for in the order of `for_each`.
template <class T>
class mirror {
 public:
  explicit mirror(const host_matrix<T>& a) : a_(a), next_(a.offsets()) {}

  T operator()(extent i, extent j) {
    if (a_.is_dense()) return a_.values()[to_size(j + i * a_.rows())];
    const std::int32_t end = a_.offsets()[to_size(j) + 1];
    std::int32_t& e = next_[j];
    while (e < end && a_.columns()[to_size(e)] < i) ++e;
    return e < end && a_.columns()[to_size(e)] == i ? a_.values()[to_size(e)] : T();
  }

 private:
  const host_matrix<T>& a_;
  index_list next_;
};

}  // namespace clsolve::detail
