#pragma once

#include <clsolve/csr.hpp>

#include "codegen/sparse_families.hpp"
#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>

namespace clsolve::detail {

inline extent base_of(const csr_ref& a) { return first_index(a.base); }

/// The key of a program that reads the arrays of `a`.
inline program_key csr_key(const family& kernels, const csr_ref& a) {
  return {kernels, a.values.type, {{"index", a.offsets.type}}};
}

/// Launches a kernel whose first parameters are the `csr_rows` of csr.cl.
template <class... More>
void launch_on_rows(const executor& exec, const program_key& key, std::string_view kernel,
                    const grid& groups, const csr_ref& a, const More&... more) {
  launch(exec, key, kernel, groups, {argument::array(a.offsets), a.rows, base_of(a), more...});
}

void require_square(const csr_ref& a);

/// Throws unless this context's kernels may read the arrays of `a`.
void check_arrays(const executor& exec, const csr_ref& a);

/// Reads an array of any index type, and waits. Each index must fit in `Index`.
template <class Index>
std::vector<Index> read_indices(const executor& exec, const matrix_ref& array) {
  const auto convert = [&]<class Stored>() {
    std::vector<Stored> stored = download<Stored>(exec, array);
    if constexpr (std::is_same_v<Stored, Index>) {
      return stored;
    } else {
      std::vector<Index> indices(stored.size());
      std::ranges::transform(stored, indices.begin(),
                             [](Stored i) { return static_cast<Index>(i); });
      return indices;
    }
  };
  if (array.type == element_type::int32) return convert.template operator()<std::int32_t>();
  if (array.type == element_type::uint32) return convert.template operator()<std::uint32_t>();
  return convert.template operator()<std::int64_t>();
}

}  // namespace clsolve::detail
