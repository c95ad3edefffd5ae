#pragma once

#include "files/builder.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace clsolve::files {

/// How a binary file stores a real number.
struct number_type {
  /// As in NumPy: `f` for floating point, `i` for signed and `u` for unsigned.
  char kind;
  std::size_t bytes;
  std::endian order;
};

template <class T>
void append_as(std::string_view bytes, std::endian order, std::vector<double>& to) {
  std::array<char, sizeof(T)> one{};
  for (; bytes.size() >= sizeof(T); bytes.remove_prefix(sizeof(T))) {
    bytes.copy(one.data(), sizeof(T));
    if (order != std::endian::native) std::ranges::reverse(one);
    to.push_back(static_cast<double>(std::bit_cast<T>(one)));
  }
}

/// Appends the numbers in `bytes`. False if the type is unknown.
inline bool append_numbers(std::string_view bytes, number_type type, std::vector<double>& to) {
  const auto as = [&]<class T>(char kind, T) {
    if (type.kind != kind || type.bytes != sizeof(T)) return false;
    append_as<T>(bytes, type.order, to);
    return true;
  };
  return as('f', double()) || as('f', float()) || as('i', std::int64_t()) ||
         as('i', std::int32_t()) || as('i', std::int16_t()) || as('i', std::int8_t()) ||
         as('u', std::uint64_t()) || as('u', std::uint32_t()) || as('u', std::uint16_t()) ||
         as('u', std::uint8_t());
}

/// Reads `count` numbers of a known type. Storage grows only with those that are really there.
inline std::vector<double> read_numbers(input_stream& in, int64_t count, number_type type) {
  constexpr int64_t at_a_time = 1 << 16;
  std::vector<double> all;
  while (std::ssize(all) < count) {
    const auto wanted = static_cast<std::size_t>(std::min(count - std::ssize(all), at_a_time));
    const std::string_view bytes = in.next_bytes(wanted * type.bytes);
    append_numbers(bytes, type, all);
    if (bytes.size() < wanted * type.bytes)
      fail(in, "the file is cut short: it ends after {} of an array's {} numbers", all.size(),
           count);
    in.check_unpacked(8 * std::ssize(all));
  }
  return all;
}

}  // namespace clsolve::files
