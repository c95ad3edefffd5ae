#pragma once

#include <clsolve/csr.hpp>

#include "runtime/executor.hpp"

#include <algorithm>

namespace clsolve::detail {

inline extent base_of(const csr_ref& a) { return first_index(a.base); }

/// The key of a program that reads the arrays of `a`.
inline program_key csr_key(family kind, const csr_ref& a, operand_layout vectors = {}) {
  return {kind, a.values.type, {vectors}, a.offsets.type};
}

/// Throws unless this context's kernels may read the arrays of `a`.
void check_arrays(const executor& exec, const csr_ref& a);

/// Reads an array of any index type, and waits. Each index must fit in `Index`.
template <class Index>
std::vector<Index> read_indices(const executor& exec, const matrix_ref& array) {
  const auto convert = [&]<class Stored>() {
    std::vector<Stored> stored = exec.read<Stored>(array);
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
