#pragma once

// The reader of each format, and what tells them apart.

#include "files/builder.hpp"

namespace clsolve::files {

enum class format {
  matrix_market,
  harwell_boeing,
  npy,
  petsc,
  matlab_4,
  matlab_5,
  matlab_7_3,
  matlab_script,
  octave,
  archive,
  text
};

/// By the first bytes of a file. Whatever is none of the others is text.
format format_of(std::string_view start);
/// Any format but MATLAB's 7.3, which needs a path.
std::vector<item> read_stream(input_stream& in, const request& wanted);

bool is_harwell_boeing(std::string_view start);
std::vector<item> read_harwell_boeing(input_stream& in);
bool is_petsc_binary(std::string_view start);
std::vector<item> read_petsc_binary(input_stream& in, std::optional<scalar_type> scalar);
bool is_matlab_4(std::string_view start);
std::vector<item> read_matlab_4(input_stream& in);
/// MATLAB's versions 6 and 7 have this format too.
bool is_matlab_5(std::string_view start);
std::vector<item> read_matlab_5(input_stream& in);
std::vector<item> read_matlab_7_3(const input_stream& in, const std::filesystem::path& path);
bool is_matlab_script(std::string_view start);
std::vector<item> read_matlab_script(input_stream& in);
bool is_octave_text(std::string_view start);
std::vector<item> read_octave_text(input_stream& in);
item read_text(input_stream& in, const request& wanted);
std::vector<item> read_archive(input_stream& in, const request& wanted);

/// Takes a variable that is called `b` or `rhs` for the right-hand side.
role role_by_name(std::string_view name);
/// One of MATLAB's or Octave's variables. The fields of a struct are called NAME.FIELD.
item variable_item(const std::string& name, stored_matrix value);
item array_of_many_dimensions(const std::string& name, std::size_t dimensions);

}  // namespace clsolve::files
