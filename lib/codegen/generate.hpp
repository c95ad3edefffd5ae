#pragma once

#include "codegen/program_writer.hpp"

namespace clsolve::detail {

/// Assembles one program: its types, the files that all programs have, and its family's part.
generated_program generate(const program_key& key, const device_profile& profile);

/// Every program that a family has for a target.
std::vector<std::pair<program_key, program_source>> programs_of(const family& kernels,
                                                                const kernel_target& target);

/// Where the name of the first kernel in a program's text begins, or `npos`.
std::size_t next_kernel(std::string_view source);

}  // namespace clsolve::detail
