#pragma once

#include <clsolve/csr.hpp>
#include <clsolve/host_matrix.hpp>

namespace clsolve::problems {

/// A sparse host matrix, copied to the device.
template <class T>
struct device_csr {
  device_csr(const context& ctx, const host_matrix<T>& a)
      : offsets(ctx, a.offsets()),
        columns(ctx, a.columns()),
        values(ctx, a.values()),
        view(csr_view<T>::wrap(ctx, a.rows(), a.cols(), offsets, columns, values)) {}

  buffer<std::int32_t> offsets;
  buffer<std::int32_t> columns;
  buffer<T> values;
  csr_view<T> view;
};

}  // namespace clsolve::problems
