#pragma once

#include <clsolve/buffer.hpp>

#include "core/view.hpp"

#include <array>
#include <cstring>

namespace clsolve::detail {

/// One operand of a kernel, which is one or more of its parameters: some pointers, then some
/// values.
class argument {
 public:
  /// Every integer is a `long`.
  template <std::integral Integer>
  argument(Integer number) {
    store(std::array{static_cast<extent>(number)});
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
  /// A matrix or a batch of them: the buffer, the table and the `long8` of matrix.cl.
  argument(const matrix_ref& a) : argument(a, std::array<long8, 1>{view_of(a)}) {
    pointers_[pointer_count_++] = a.table != nullptr ? a.table->on_device.memory : nullptr;
  }
  /// A `scalar` of the given type.
  argument(element_type type, std::complex<double> value) {
    if (is_double(type)) {
      store(std::array{value});
    } else {
      store(std::array{std::complex<float>(value)});
    }
    value_size_ = to_size(size_of(type));
  }

  /// Several in a row, as an array.
  static argument buffers(const std::array<device_array, 8>& all) {
    argument made(all[0]);
    for (; made.pointer_count_ < all.size(); ++made.pointer_count_)
      made.pointers_.at(made.pointer_count_) = all.at(made.pointer_count_).ref().memory;
    return made;
  }
  /// A contiguous array: its buffer and its offset.
  static argument array(const matrix_ref& x) { return {x, std::array{x.offset}}; }
  /// A sparse matrix: the buffers of its offsets, columns and values, and the values' offset.
  static argument rows(const matrix_ref& offsets, const matrix_ref& columns,
                       const matrix_ref& values) {
    argument made = array(values);
    made.pointers_ = {offsets.memory, columns.memory, values.memory};
    made.pointer_count_ = 3;
    made.elements_ = std::max(made.elements_, columns.rows);
    return made;
  }
  /// A vector: its buffer, its offset and its increment.
  static argument vector(const matrix_ref& x) { return {x, std::array{x.offset, x.row_stride}}; }
  /// A contiguous array for each member: the buffer, the offset and the distance between members.
  static argument batch(const matrix_ref& x) {
    return {x, std::array{x.offset, x.count > 1 ? x.member_stride : 0}};
  }

  /// Calls `set(size, address)` for each parameter.
  template <class Setter>
  void for_each_parameter(Setter set) const {
    for (std::size_t i = 0; i < pointer_count_; ++i)
      set(sizeof(cl_mem), static_cast<const void*>(&pointers_[i]));
    for (std::size_t i = 0; i < value_count_; ++i) set(value_size_, &bytes_[i * value_size_]);
  }
  extent elements() const { return elements_; }
  extent members() const { return members_; }

 private:
  using long8 = std::array<extent, 8>;

  template <class Value, std::size_t Count>
  argument(const matrix_ref& a, const std::array<Value, Count>& values)
      : pointers_{a.memory},
        pointer_count_(1),
        members_(a.count),
        elements_(a.rows * a.cols * a.count) {
    store(values);
  }

  static long8 view_of(const matrix_ref& a) {
    return {a.offset,        a.row_stride, a.col_stride,     a.conjugated ? 1 : 0,
            a.member_stride, a.count - 1,  a.first_in_table, is_varied(a) ? 1 : 0};
  }

  template <class Value, std::size_t Count>
  void store(const std::array<Value, Count>& values) {
    std::memcpy(bytes_.data(), values.data(), sizeof values);
    value_size_ = sizeof(Value);
    value_count_ = Count;
  }

  std::array<cl_mem, 8> pointers_{};
  std::size_t pointer_count_ = 0;
  extent members_ = 1;
  extent elements_ = 0;
  std::array<std::byte, 64> bytes_{};
  std::size_t value_size_ = 0;
  std::size_t value_count_ = 0;
};

}  // namespace clsolve::detail
