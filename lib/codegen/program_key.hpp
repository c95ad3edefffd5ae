#pragma once

#include "core/view.hpp"

#include <array>
#include <compare>

namespace clsolve::detail {

/// A group of kernels that are built together. `families.cpp` says what each is made of.
enum class family : std::uint8_t {
  copy,
  check_diagonal,
  find_pivot,
  swap_rows,
  pack,
  update,
  update_vector,
  substitute,
  solve_strip,
  solve_vector,
  lu_panel,
  cholesky_block,
  small_batch,
  column_sizes,
  condition,
  convert,
  check_csr,
  sort_rows,
  multiply,
  multiply_moduli,
  gather,
  sparse_solve,
  ilu,
  vector,
  cg,
  bicgstab,
  gmres
};

/// Whether its kernels run over a sparse triangle's schedule.
constexpr bool is_scheduled(family kind) {
  return kind == family::sparse_solve || kind == family::ilu;
}

/// With a device profile, everything that a program's text depends on.
struct program_key {
  family kind{};
  element_type scalar = element_type::float32;
  /// Of the operands that the family names, in its order.
  std::array<operand_layout, 2> layouts{};
  /// Of the caller's CSR arrays.
  element_type index = element_type::int32;
  /// Of a batch of small systems: the bucket that their order is in.
  int order = 0;
  /// Whether that is their order exactly. See `has_exact_program`.
  bool exact = false;

  friend auto operator<=>(const program_key&, const program_key&) = default;
};

}  // namespace clsolve::detail
