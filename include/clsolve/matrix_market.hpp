#pragma once

#include <clsolve/host_matrix.hpp>

#include <filesystem>
#include <memory>
#include <optional>

namespace clsolve {

enum class matrix_field { real, integer, complex, pattern };
enum class matrix_symmetry { general, symmetric, skew_symmetric, hermitian };

/// An open Matrix Market file, plain or gzipped, whose banner has been read. It lets the caller
/// choose the scalar type from the banner while reading the file only once, so pipes work.
/// A bad file throws `error` with `error_code::bad_file`, its name, the line and the cause.
class matrix_market_reader {
 public:
  CLSOLVE_API explicit matrix_market_reader(const std::filesystem::path& path);
  CLSOLVE_API matrix_market_reader(matrix_market_reader&&) noexcept;
  CLSOLVE_API matrix_market_reader& operator=(matrix_market_reader&&) noexcept;
  CLSOLVE_API ~matrix_market_reader();

  CLSOLVE_API matrix_field field() const noexcept;
  CLSOLVE_API matrix_symmetry symmetry() const noexcept;

  /// Reads the entries, once. An array file gives a dense matrix and a coordinate file a sparse
  /// one, with symmetries expanded. A complex file needs a complex `T`.
  template <class T>
  CLSOLVE_API host_matrix<T> read();

 private:
  class state;
  std::unique_ptr<state> state_;
};

/// Reads a whole Matrix Market file. See `matrix_market_reader`.
template <class T>
host_matrix<T> read_matrix_market(const std::filesystem::path& path) {
  return matrix_market_reader(path).read<T>();
}

struct matrix_market_options {
  /// By default `real` or `complex`, as the scalar type is.
  std::optional<matrix_field> field = std::nullopt;
  matrix_symmetry symmetry = matrix_symmetry::general;
};

/// Writes a dense matrix as an array file and a sparse one as a coordinate file, with enough digits
/// to read back the same bits, gzipped if the name ends in `.gz`. An existing file is replaced only
/// once the new one is complete. Throws `error` if the matrix lacks the given field or symmetry.
template <class T>
CLSOLVE_API void write_matrix_market(const std::filesystem::path& path,
                                     const host_matrix<T>& matrix,
                                     const matrix_market_options& options = {});

}  // namespace clsolve
