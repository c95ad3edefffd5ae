#pragma once

#include "codegen/program_writer.hpp"

namespace clsolve::detail {

/// Assembles one program: its types, the files that all programs have, and its family's part.
generated_program generate(const program_key& key, const device_profile& profile);

}  // namespace clsolve::detail
