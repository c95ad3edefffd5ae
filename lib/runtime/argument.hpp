#pragma once

#include <clsolve/buffer.hpp>

#include "core/numbers.hpp"

#include <array>
#include <cstring>
#include <optional>
#include <span>

namespace clsolve::detail {

/// One argument of a kernel, as the kernel's source sees it.
class argument {
 public:
  /// Every integer is a `long`.
  template <std::integral Integer>
  argument(Integer number) {
    store(static_cast<extent>(number));
  }
  /// A `global` pointer, which is null for an empty array.
  argument(cl_mem memory) : memory_(memory) {}
  argument(const device_array& array) : argument(array.ref().memory) {}
  /// A `MATRIX` or an `ARRAY`: a pointer and a `long4` that places the view in it.
  argument(const matrix_ref& view) : memory_(view.memory) {
    store(std::array<extent, 4>{view.offset, view.row_stride, view.col_stride,
                                view.conjugated ? 1 : 0});
  }
  /// A `scalar` of the given type.
  argument(element_type type, std::complex<double> value) {
    if (is_double(type)) {
      store(value);
    } else {
      store(std::complex<float>(value));
    }
    size_ = to_size(size_of(type));
  }

  const std::optional<cl_mem>& memory() const { return memory_; }
  std::span<const std::byte> value() const { return {bytes_.data(), size_}; }

 private:
  template <class Value>
  void store(const Value& value) {
    std::memcpy(bytes_.data(), &value, sizeof value);
    size_ = sizeof value;
  }

  std::optional<cl_mem> memory_;
  alignas(32) std::array<std::byte, 32> bytes_{};
  std::size_t size_ = 0;
};

}  // namespace clsolve::detail
