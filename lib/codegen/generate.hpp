#pragma once

#include <clsolve/source.hpp>

#include "codegen/program_key.hpp"

namespace clsolve::detail {

/// Assembles one program: its types and constants, then the files of its family.
program_source generate(const program_key& key, const device_profile& profile);

}  // namespace clsolve::detail
