#pragma once

#include <clsolve/buffer.hpp>

#include "core/view.hpp"

#include <array>
#include <cstring>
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
  /// A `global` pointer, which is null for an empty array. `elements` are those that are all used.
  argument(cl_mem memory, extent elements = 0)
      : pointers_{memory}, pointer_count_(1), elements_(elements) {}
  argument(const device_array& array) : argument(array.ref().memory) {}
  /// Several in a row.
  template <std::same_as<device_array>... More>
  argument(const device_array& first, const device_array& second, const More&... more)
      : pointers_{first.ref().memory, second.ref().memory, more.ref().memory...},
        pointer_count_(2 + sizeof...(more)) {}
  /// A `MATRIX` or an `ARRAY` of matrix.cl.
  argument(const matrix_ref& view)
      : pointers_{view.memory, view.table != nullptr ? view.table->on_device.memory : nullptr},
        pointer_count_(2),
        members_(view.count),
        elements_(view.rows * view.cols * view.count) {
    store(std::array<extent, 8>{view.offset, view.row_stride, view.col_stride,
                                view.conjugated ? 1 : 0, view.member_stride, view.count - 1,
                                view.first_in_table, 0});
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

  std::span<const cl_mem> pointers() const { return {pointers_.data(), pointer_count_}; }
  extent elements() const { return elements_; }
  extent members() const { return members_; }
  std::span<const std::byte> value() const { return {bytes_.data(), size_}; }

 private:
  template <class Value>
  void store(const Value& value) {
    std::memcpy(bytes_.data(), &value, sizeof value);
    size_ = sizeof value;
  }

  std::array<std::byte, 64> bytes_{};
  std::array<cl_mem, 5> pointers_{};
  std::size_t pointer_count_ = 0;
  extent members_ = 1;
  extent elements_ = 0;
  std::size_t size_ = 0;
};

}  // namespace clsolve::detail
