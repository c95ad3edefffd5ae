#pragma once

// What keeps the command's output from destroying a file, or from misleading by its name.

#include "command/commands.hpp"

namespace clsolve::command {

/// Refuses to go on if the two paths lead to one file.
void require_apart(const std::string& output, std::string_view what, const std::string& input,
                   std::string_view what_input);

/// The one that was asked for, or else the one that the name stands for. It refuses a name that
/// stands for a format that the command does not write.
files::output_format solution_format(const solve_options& o);

/// All that can be refused before a long read or solve.
void check_outputs(const solve_options& o);

}  // namespace clsolve::command
