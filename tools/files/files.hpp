#pragma once

// Matrices in the files of other programs. docs/files.md describes each format.

#include <clsolve/detail/input.hpp>

namespace clsolve::files {

using complex = std::complex<double>;
using any_matrix = detail::double_matrix;

struct matrix_size {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
};

matrix_size size_of(const any_matrix& a);

/// What a matrix is to the system.
enum class role { matrix, right_hand_side, guess, other };

/// One of the matrices or vectors in a file.
struct item {
  std::string name;
  /// `other` unless the file says.
  files::role role;
  any_matrix value;
  /// Why it could not be read, if it may be a matrix but has no `value`.
  std::string fault = {};
};

enum class text_layout { triplets, dense };

/// What the file is read for, and what the user has said about it.
struct request {
  files::role role = role::matrix;
  /// The item's name. If it is empty, only one may fit the role.
  std::string variable = {};
  /// These two are only for the system's matrix.
  std::optional<index_base> base = std::nullopt;
  std::optional<text_layout> layout = std::nullopt;
};

/// At least one. The format is known by the content. A bad file throws `error_code::bad_file`.
std::vector<item> read_items(const std::filesystem::path& path, const request& wanted);

/// The item that is wanted. If that is unclear it throws, and names the option that settles it.
const item& choose(const std::vector<item>& items, const request& wanted, std::string_view file);

enum class output_format { matrix_market, npy, text, csv };

/// Replaces the file with a dense matrix, or leaves it as it was.
template <class T>
void write(const std::filesystem::path& path, const host_matrix<T>& x, output_format format);

}  // namespace clsolve::files
