#pragma once

#include "codegen/lapack_families.hpp"
#include "runtime/launch.hpp"

#include <algorithm>

namespace clsolve::detail {

/// Whether a batch of `count` matrices like `a` goes to the kernels that hold each member whole.
bool is_small_batch(const executor& exec, const matrix_ref& a, extent count);

/// Launches one of those kernels. `width` is the number of right-hand sides.
void launch_small_batch(executor& exec, std::string_view kernel, const matrix_ref& a, extent count,
                        extent width, std::initializer_list<argument> arguments);

/// Takes the `small_steps` with the triangles of `a`.
void small_getrs(executor& exec, const matrix_ref& a, const matrix_ref& swaps, unsigned steps,
                 const matrix_ref& b);
void small_trsm(executor& exec, const matrix_ref& a, triangle part, const matrix_ref& b);

/// Calls `visit(first, count)` on stretches of a batch whose members have `elements` each. The
/// blocked algorithms run on a stretch at a time, which bounds their workspace and, on a CPU, keeps
/// the stretch in cache from launch to launch. Even the largest members share their launches.
template <class Visitor>
void for_each_stretch(const executor& exec, extent members, extent elements, Visitor visit) {
  const extent most = exec.profile().shape == kernel_shape::cpu ? 1 << 20 : 1 << 25;
  const extent length = std::max<extent>(most / elements, 16);
  for (extent first = 0; first < members; first += length)
    visit(first, std::min(length, members - first));
}

}  // namespace clsolve::detail
