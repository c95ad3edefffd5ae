#pragma once

#include "sparse/plain_csr.hpp"

// The product of two sparse matrices, and what is built on it. All operands are `plain_csr`s.

namespace clsolve::detail {

/// How the rows of a product's pattern have to come.
enum class row_order : std::uint8_t {
  sorted,
  /// In whatever order suits the right operand of `multiply_values`.
  for_a_product
};

/// The pattern of A B, or nothing if it has more than `most_entries`. Waits.
std::optional<plain_csr> product_pattern(executor& exec, const csr_ref& a, const csr_ref& b,
                                         row_order order, extent most_entries = max_index);

/// The lengths of the runs of consecutive columns that make up each row. Those of C are runs of B.
struct column_runs {
  extent in_b = 1;
  extent in_c = 1;
};

/// Sets the entries that `c` has to those of A B. Unless there is a word from `find_disorder` for B
/// and C, their rows must rise or be `for_a_product`. Only enqueues.
void multiply_values(executor& exec, const csr_ref& a, const csr_ref& b, const csr_ref& c,
                     column_runs runs = {}, cl_mem disorder = nullptr);

/// The same for rows in any order.
void multiply_any_rows(executor& exec, const csr_ref& a, const csr_ref& b, const csr_ref& c);

/// The sorted pattern of A's blocks of this size, which divides its extents. Waits.
plain_csr block_pattern(executor& exec, const csr_ref& a, extent size);

/// Gives those blocks A's values. Only enqueues.
void fill_blocks(const executor& exec, const csr_ref& a, const csr_ref& blocks, extent size);

}  // namespace clsolve::detail
