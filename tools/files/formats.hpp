#pragma once

// The reader of each format, and what tells them apart.

#include "files/builder.hpp"

namespace clsolve::files {

enum class format { matrix_market, harwell_boeing, npy, petsc, matlab, archive, text };

/// By the first bytes of a file. Whatever is none of the others is text.
format format_of(std::string_view start);
/// Any format but MATLAB's, which needs a path.
std::vector<item> read_stream(input_stream& in, const request& wanted);

bool is_harwell_boeing(std::string_view start);
std::vector<item> read_harwell_boeing(input_stream& in);
bool is_petsc_binary(std::string_view start);
std::vector<item> read_petsc_binary(input_stream& in);
any_matrix read_text(input_stream& in, const request& wanted);
std::vector<item> read_matlab(const input_stream& in, const std::filesystem::path& path);
std::vector<item> read_archive(input_stream& in, const request& wanted);

/// Takes a variable that is called `b` or `rhs` for the right-hand side.
role role_by_name(std::string_view name);

}  // namespace clsolve::files
