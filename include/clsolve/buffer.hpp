#pragma once

#include <clsolve/context.hpp>
#include <clsolve/views.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace clsolve {
namespace detail {

/// An owned array on the device. It has no `cl_mem` while it is empty.
class device_array {
 public:
  device_array() = default;
  /// Copies `size` elements from `data`, unless that is null.
  CLSOLVE_API device_array(executor& exec, element_type type, std::int64_t size,
                           const void* data = nullptr);
  /// On a processor, it is `data` itself if that is aligned. Otherwise the copy may still be under
  /// way. So `data` must outlast the queue's work, and may change only while there is none.
  static device_array borrowing(executor& exec, element_type type, std::int64_t size, void* data);
  device_array(device_array&& other) noexcept : ref_(std::exchange(other.ref_, {})) {}
  device_array& operator=(device_array&& other) noexcept {
    std::swap(ref_, other.ref_);
    return *this;
  }
  CLSOLVE_API ~device_array();

  const matrix_ref& ref() const noexcept { return ref_; }

 private:
  matrix_ref ref_;
};

/// These return their first argument, or that part of it, and throw if it lacks the elements.
CLSOLVE_API const void* non_null(const void* values, std::int64_t count);
CLSOLVE_API matrix_ref part_of(const matrix_ref& array, std::int64_t first, std::int64_t count);

CLSOLVE_API void upload(executor& exec, const void* data, std::int64_t size, const matrix_ref& to);
CLSOLVE_API void download(executor& exec, const matrix_ref& from, void* data, std::int64_t size);

}  // namespace detail

/// An array that owns its device memory. It can be moved but not copied, and converts to a view.
/// `read` and `write` use the queue of the context that made it, so work of another must be
/// finished. Allocating throws `error_code::out_of_memory` if the device cannot hold it.
template <class T>
class buffer {
 public:
  /// `size` elements that are not initialised.
  buffer(context ctx, std::int64_t size)
      : context_(std::move(ctx)), array_(context_.executor(), detail::element_type_of<T>(), size) {}
  /// A copy of `values`.
  buffer(context ctx, const std::vector<T>& values)
      : context_(std::move(ctx)),
        array_(context_.executor(), detail::element_type_of<T>(),
               static_cast<std::int64_t>(values.size()), values.data()) {}
  /// A copy of the `count` elements at `values`.
  buffer(context ctx, const T* values, std::int64_t count)
      : context_(std::move(ctx)),
        array_(context_.executor(), detail::element_type_of<T>(), count,
               detail::non_null(values, count)) {}
  buffer(context ctx, std::initializer_list<T> values)
      : buffer(std::move(ctx), std::vector<T>(values)) {}

  /// Null if the buffer is empty.
  cl_mem handle() const noexcept { return array_.ref().memory; }
  std::int64_t size() const noexcept { return array_.ref().rows; }

  vector_view<T> view() & { return vector_view<T>(array_.ref()); }
  vector_view<const T> view() const& { return vector_view<const T>(array_.ref()); }
  void view() const&& = delete;
  /// The start of the buffer as a matrix with no padding.
  matrix_view<T> matrix(std::int64_t rows, std::int64_t cols, layout order) & {
    return matrix_view<T>::wrap(handle(), rows, cols, order);
  }
  matrix_view<const T> matrix(std::int64_t rows, std::int64_t cols, layout order) const& {
    return matrix_view<const T>::wrap(handle(), rows, cols, order);
  }
  void matrix(std::int64_t rows, std::int64_t cols, layout order) const&& = delete;

  /// Replaces the contents with as many `values`. Waits for the context's earlier work.
  void write(const T* values, std::int64_t count) {
    detail::upload(context_.executor(), values, count, array_.ref());
  }
  void write(const std::vector<T>& values) {
    write(values.data(), static_cast<std::int64_t>(values.size()));
  }
  /// The contents, all `count` of them. Waits for the context's earlier work.
  void read(T* values, std::int64_t count) const {
    detail::download(context_.executor(), array_.ref(), values, count);
  }
  std::vector<T> read() const {
    std::vector<T> values(static_cast<std::size_t>(size()));
    read(values.data(), size());
    return values;
  }

  /// The same for the `count` elements from `first` on. They throw unless those lie inside.
  void write_part(std::int64_t first, const T* values, std::int64_t count) {
    detail::upload(context_.executor(), detail::non_null(values, count), count,
                   detail::part_of(array_.ref(), first, count));
  }
  void write_part(std::int64_t first, const std::vector<T>& values) {
    write_part(first, values.data(), static_cast<std::int64_t>(values.size()));
  }
  void read_part(std::int64_t first, T* values, std::int64_t count) const {
    detail::non_null(values, count);
    detail::download(context_.executor(), detail::part_of(array_.ref(), first, count), values,
                     count);
  }
  std::vector<T> read_part(std::int64_t first, std::int64_t count) const {
    std::vector<T> values(
        static_cast<std::size_t>(detail::part_of(array_.ref(), first, count).rows));
    read_part(first, values.data(), count);
    return values;
  }

 private:
  context context_;
  detail::device_array array_;
};

}  // namespace clsolve
