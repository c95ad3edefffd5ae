#pragma once

#include "codegen/family.hpp"

// The families of cl/multigrid, and those of cl/sparse that work on the library's own matrices.

namespace clsolve::detail {

namespace families {
/// These three read no values, so their programs for `float32` serve all types.
extern const family patterns;
extern const family aggregates;
extern const family nodes;
extern const family transfers;
extern const family spgemm;
extern const family packed;
extern const family multigrid;
}  // namespace families

/// A work-item of a sparse product takes so many consecutive columns, or half, as the modes of
/// rigid bodies come.
inline constexpr int longest_run = 6;

/// A connection's grade is at most this, and a strong one has `strong_grade` added.
inline constexpr int top_grade = 127;
inline constexpr int strong_grade = 128;

}  // namespace clsolve::detail
