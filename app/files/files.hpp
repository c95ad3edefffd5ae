#pragma once

// Matrices in the files of other programs. docs/files.md describes each format.

#include <clsolve/detail/input.hpp>
#include <clsolve/matrix_market.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace clsolve::files {

using complex = std::complex<double>;
using any_matrix = std::variant<host_matrix<double>, host_matrix<complex>>;
using detail::stored_matrix;

struct matrix_size {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
};

matrix_size size_of(const stored_matrix& a);

/// Zero if it is not stored.
template <class T>
T entry(const host_matrix<T>& a, std::int64_t i, std::int64_t j) {
  if (a.is_dense()) return a.values().begin()[i + j * a.rows()];
  const auto begin = a.columns().begin();
  const auto last = begin + a.offsets().begin()[i + 1];
  const auto found = std::lower_bound(begin + a.offsets().begin()[i], last, j);
  return found != last && *found == j ? a.values().begin()[found - begin] : T();
}

/// What a matrix is to the system.
enum class role { matrix, right_hand_side, guess, other };
enum class text_layout { triplets, dense, abaqus };
/// What has labels in a table: the columns, in its first line, and the rows, in its first column.
enum class labelling { none, columns, rows, both };
enum class decimal_mark { point, comma };
/// Those that PETSc can be built with.
enum class scalar_type {
  real_single,
  real_double,
  real_quadruple,
  complex_single,
  complex_double,
  complex_quadruple
};
inline constexpr std::array scalar_type_names{"float",         "double",         "quad",
                                              "complex-float", "complex-double", "complex-quad"};

/// What a file calls the rows of a matrix or a vector.
struct row_labels {
  /// Names cover all the rows. With keys or numbers, a vector's other rows are zero.
  enum class kind { names, keys, numbers };

  std::vector<std::string> texts = {};
  kind are = kind::names;
};

/// One of the matrices or vectors in a file.
struct item {
  std::string name = "A";
  /// `other` unless the file says.
  files::role role = role::other;
  stored_matrix value = {};
  /// Why it could not be read, if it may be a matrix but has no `value`.
  std::string fault = {};
  row_labels labels = {};
  /// Whether its format is one in which programs write one triangle and do not say so.
  bool may_be_one_triangle = false;
  /// Whether the file holds nothing but its values.
  bool is_whole_file = false;
  /// The type that it was found to have, if a file of that type can look like one of another.
  std::optional<scalar_type> rare_scalar = std::nullopt;
};

/// What the user has said, to settle a file that is ambiguous.
struct reading_options {
  /// These three are only for the system's matrix.
  std::optional<text_layout> layout = std::nullopt;
  std::optional<matrix_symmetry> symmetry = std::nullopt;
  std::optional<labelling> labels = std::nullopt;
  /// For all other tables.
  std::optional<labelling> vector_labels = std::nullopt;
  std::optional<index_base> base = std::nullopt;
  std::optional<decimal_mark> decimal = std::nullopt;
  std::optional<scalar_type> scalar = std::nullopt;
  /// The bytes that any file may unpack to, whatever its size.
  std::int64_t most_unpacked = 0;
};

/// What a file is read for.
struct request {
  std::optional<labelling> labelled() const {
    return role == role::matrix ? options.labels : options.vector_labels;
  }

  files::role role = role::matrix;
  /// The item's name. If it is empty, only one may fit the role.
  std::string variable = {};
  reading_options options = {};
  /// For a vector: the number of the matrix's rows, and any labels that they have.
  std::int64_t rows = 0;
  std::span<const std::string> labels = {};
};

/// At least one. The format is known by the content. A bad file throws `error_code::bad_file`.
std::vector<item> read_items(const std::filesystem::path& path, const request& wanted);

/// The item that is wanted. If that is unclear it throws, and names the option that settles it.
const item& choose(const std::vector<item>& items, const request& wanted, std::string_view file);

/// The matrix that an item stands for: with one triangle mirrored, or with its rows put where
/// their labels say. It throws as `choose` does.
any_matrix settle(item chosen, const request& wanted, std::string_view file);

enum class output_format { matrix_market, npy, text, csv };

/// Replaces the file with a dense matrix, or leaves it as it was.
template <class T>
void write(const std::filesystem::path& path, const host_matrix<T>& x, output_format format);

}  // namespace clsolve::files
