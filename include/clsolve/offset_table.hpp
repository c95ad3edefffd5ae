#pragma once

#include <clsolve/context.hpp>
#include <clsolve/views.hpp>

#include <vector>

namespace clsolve {

/// Where each member of a batch starts, in elements, for `matrix_view::batched`. It keeps its own
/// copy of the offsets on the device, and must outlive the views made with it.
class offset_table {
 public:
  CLSOLVE_API offset_table(const context& ctx, const std::vector<std::int64_t>& offsets);
  /// From a contiguous vector on the device. Waits.
  CLSOLVE_API offset_table(const context& ctx, const vector_view<const std::int64_t>& offsets);

  CLSOLVE_API std::int64_t size() const noexcept;

  /// Not part of the API.
  const detail::member_offsets& offsets() const noexcept { return *offsets_; }

 private:
  std::shared_ptr<const detail::member_offsets> offsets_;
};

template <class T>
matrix_view<T> matrix_view<T>::batched(const offset_table& offsets) const {
  return matrix_view(ref_.batched(offsets.offsets()));
}

}  // namespace clsolve
