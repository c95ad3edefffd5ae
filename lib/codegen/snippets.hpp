#pragma once

#include "codegen/program_writer.hpp"
#include "core/view.hpp"

// The generated pieces that several families use. Each writes ordinary types and inline functions.

namespace clsolve::detail {

/// Declares the layout of a matrix operand as a parameter. For "A" it writes the constant
/// `A_LAYOUT` and the accessor `open_a`. matrix.cl must have been included.
operand_layout write_operand(program_writer& out, std::string_view name);
/// The same for a vector, or a matrix that its launcher transposes if it is row-major.
operand_layout write_column_operand(program_writer& out, std::string_view name);
/// The same for a kernel that gains nothing from knowing it, and so has one program.
operand_layout write_any_operand(program_writer& out, std::string_view name);

/// Includes what reductions across a group need: sub-groups, if the profile and the device allow.
void write_sub_groups(program_writer& out);
/// Includes team.cl.
void write_teams(program_writer& out);
/// The barriers of its `team_sum`.
constexpr extent team_sum_barriers(extent team) {
  constexpr extent finalists = 16;
  return team == 1 ? 0 : 2 + (team > finalists ? 1 : 0);
}

/// Declares the parameter `strided`, and writes `increment`, which is 1 unless it is on.
void write_increment(program_writer& out);

/// Writes `leading_bits`, an `int` that orders sizes so that an atomic can find their maximum, and
/// the way back.
void write_leading_bits(program_writer& out);

/// Declares the parameter `index`, and writes `csr_index`, the type of the caller's CSR arrays.
void write_csr_index(program_writer& out);

/// Writes the type `stored`, which is `scalar` or with `single` its counterpart in single
/// precision, and the conversions `to_stored` and `from_stored`.
void write_stored(program_writer& out, bool single);

/// Writes the vector type `reals` and its rearrangements, and includes `lanes` on top of them.
/// By default there are as many as the target has.
void write_lanes(program_writer& out, std::optional<int> count = std::nullopt);

/// Writes `sort_keys`, with Batcher's networks that sort 8 keys and merge up to `longest`.
void write_sorting_networks(program_writer& out, int longest);

}  // namespace clsolve::detail
