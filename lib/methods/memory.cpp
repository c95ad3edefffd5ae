#include "methods/memory.hpp"

#include "core/fail.hpp"
#include "methods/registry.hpp"

namespace clsolve::detail {

extent spend(extent bytes, extent needed, std::string_view what) {
  if (needed > bytes)
    fail(error_code::out_of_memory, "{} would take {} bytes, but the memory limit leaves {}", what,
         needed, bytes);
  return bytes - needed;
}

extent bytes_for_vectors(element_type type, extent size, solver_method method, extent restart) {
  // b, two solutions and the weights of a proof; and the iterates of the solve and of the probe.
  constexpr extent of_solver = 4;
  constexpr extent of_iterates = 9;
  constexpr extent most_padding = 16;
  const extent vectors =
      entry_of(method).vectors(std::min(restart, size)) + of_solver + of_iterates;
  return vectors * (size + most_padding) * size_of(type);
}

extent bytes_for_dense_factors(element_type type, extent size) {
  // The workspace is within a quarter of the matrix.
  const auto n = static_cast<double>(size);
  return static_cast<extent>(std::min(1.25 * n * n * size_of(type), 0x1p62));
}

extent bytes_for_coarsening(element_type type, extent size, extent entries) {
  return 3 * (entries + size) * (size_of(element_type::int32) + size_of(type));
}

extent bytes_for_maps(element_type type, extent size) {
  return size * 3 * (size_of(element_type::int32) + size_of(type));
}

}  // namespace clsolve::detail
