// The arrays of an .npz file, which may together be one of SciPy's sparse matrices.

#include "files/formats.hpp"
#include "files/numpy.hpp"

namespace clsolve::files {
namespace {

class scipy_matrix {
 public:
  scipy_matrix(const input_stream& in, const std::map<std::string, numpy_array>& arrays)
      : in_(in), arrays_(arrays), data_(array("data")), size_(size()) {}

  stored_matrix read(std::string_view format) const {
    sparse_builder a(in_, size_, data_.size(), data_.is_complex);
    if (format == "csr" || format == "csc") {
      // An array of one dimension is stored as one line, which becomes the column.
      const bool by_rows = format == "csr" && array("shape").size() == 2;
      a.add_compressed(by_rows ? layout::row_major : layout::column_major, array("indptr"),
                       array("indices"), &data_);
    } else if (format == "coo") {
      add_coordinates(a);
    } else if (format == "dia") {
      add_diagonals(a);
    } else if (format == "bsr") {
      add_blocks(a);
    } else {
      fail(in_, "SciPy's format {} is not one of csr, csc, coo, dia and bsr", excerpt(format));
    }
    return a.finish();
  }

 private:
  const numbers& array(const std::string& name) const {
    if (const auto found = arrays_.find(name); found != arrays_.end())
      if (const std::optional<numbers>& values = found->second.values) return *values;
    fail(in_, "SciPy's sparse matrix lacks its array '{}' of numbers", name);
  }

  matrix_size size() const {
    const numbers& shape = array("shape");
    if (shape.size() != 1 && shape.size() != 2)
      fail(in_, "the sparse array has {} dimensions, but a matrix has 2", shape.size());
    return {count_of(in_, shape.real(0), "number of rows"),
            shape.size() == 1 ? 1 : count_of(in_, shape.real(1), "number of columns")};
  }

  /// The shape of `data`, whose first length is that of another array.
  const std::vector<int64_t>& data_shape(std::size_t dimensions, const numbers& other) const {
    const std::vector<int64_t>& shape = arrays_.at("data").shape;
    if (shape.size() != dimensions || shape[0] != other.size())
      fail(in_, "the arrays of SciPy's sparse matrix differ in length");
    return shape;
  }

  /// Element (k, i, j) of `data`, which is taken to have that shape.
  complex element(matrix_size each, int64_t k, int64_t i, int64_t j) const {
    const numpy_array& data = arrays_.at("data");
    return data_[data.order == layout::row_major ? (k * each.rows + i) * each.cols + j
                                                 : k + data.shape[0] * (i + each.rows * j)];
  }

  void add_coordinates(sparse_builder& a) const {
    if (arrays_.contains("coords")) return add_stacked_coordinates(a);
    const numbers& rows = array("row");
    const numbers& cols = array("col");
    data_shape(1, rows);
    data_shape(1, cols);
    for (int64_t k = 0; k < data_.size(); ++k) a.add(rows.real(k), cols.real(k), data_[k]);
  }

  /// `coords` has a row of indices for each dimension.
  void add_stacked_coordinates(sparse_builder& a) const {
    const numbers& indices = array("coords");
    const int64_t dimensions = array("shape").size();
    const int64_t count = data_.size();
    if (arrays_.at("coords").shape != std::vector{dimensions, count})
      fail(in_, "the arrays of SciPy's sparse matrix differ in length");
    const bool by_rows = arrays_.at("coords").order == layout::row_major;
    const auto index = [&](int64_t d, int64_t k) {
      return d < dimensions ? indices.real(by_rows ? d * count + k : d + dimensions * k) : 0;
    };
    for (int64_t k = 0; k < count; ++k) a.add(index(0, k), index(1, k), data_[k]);
  }

  /// Each diagonal has a place for every column. Its zeros are padding.
  void add_diagonals(sparse_builder& a) const {
    const numbers& offsets = array("offsets");
    const int64_t length = data_shape(2, offsets)[1];
    for (int64_t k = 0; k < offsets.size(); ++k)
      for (int64_t j = 0; j < std::min(length, size_.cols); ++j) {
        const double i = static_cast<double>(j) - offsets.real(k);
        const complex value = element({1, length}, k, 0, j);
        if (i >= 0 && i < static_cast<double>(size_.rows) && value != 0.0)
          a.add(i, static_cast<double>(j), value);
      }
  }

  void add_blocks(sparse_builder& a) const {
    const numbers& columns = array("indices");
    const numbers& offsets = array("indptr");
    const std::vector<int64_t>& shape = data_shape(3, columns);
    const matrix_size block{shape[1], shape[2]};
    if (block.cols == 0 || (offsets.size() - 1) * block.rows != size_.rows)
      fail(in_, "blocks of {} by {} do not fill the matrix's rows", block.rows, block.cols);
    a.for_each_run(offsets, columns.size(), [&](int64_t row, int64_t first, int64_t end) {
      for (int64_t k = first; k < end; ++k)
        for (int64_t i = 0; i < block.rows; ++i)
          for (int64_t j = 0; j < block.cols; ++j)
            a.add(static_cast<double>(row * block.rows + i),
                  columns.real(k) * static_cast<double>(block.cols) + static_cast<double>(j),
                  element(block, k, i, j));
    });
  }

  const input_stream& in_;
  const std::map<std::string, numpy_array>& arrays_;
  const numbers& data_;
  matrix_size size_;
};

}  // namespace

std::vector<item> items_of(const input_stream& in,
                           const std::map<std::string, numpy_array>& arrays) {
  std::vector<item> items;
  if (const auto format = arrays.find("format");
      format != arrays.end() && !format->second.values && arrays.contains("shape")) {
    items.push_back({"A", role::other, scipy_matrix(in, arrays).read(format->second.text)});
    return items;
  }
  for (const auto& [name, array] : arrays) {
    if (array.type.find_first_of("SU") == 1) continue;
    const std::string fault = fault_in(array);
    items.push_back(
        {name, role_by_name(name), fault.empty() ? matrix_of(in, array) : stored_matrix(), fault});
  }
  return items;
}

}  // namespace clsolve::files
