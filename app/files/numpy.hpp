#pragma once

#include "files/builder.hpp"

#include <map>

namespace clsolve::files {

/// What an .npy file holds.
struct numpy_array {
  /// Such as `<f8`.
  std::string type;
  std::vector<int64_t> shape;
  layout order = layout::row_major;
  /// Nothing if the type is not one of the numbers that can be read.
  std::optional<numbers> values;
  /// The start of a string, without its zero bytes.
  std::string text;
};

numpy_array read_npy(input_stream& in);
/// Why it is no matrix or vector of numbers. Empty if it is one.
std::string fault_in(const numpy_array& array);
/// Throws if it has a fault.
stored_matrix matrix_of(const input_stream& in, const numpy_array& array);

/// The matrix that `scipy.sparse.save_npz` saved as these arrays, or else those that are matrices.
std::vector<item> items_of(const input_stream& in,
                           const std::map<std::string, numpy_array>& arrays);

}  // namespace clsolve::files
