// MATLAB's .mat files of version 4. Each variable has five integers, its name, and its columns.

#include "files/binary.hpp"
#include "files/formats.hpp"

namespace clsolve::files {
namespace {

constexpr std::size_t header_bytes = 20;

struct variable_header {
  enum class kind { dense, text, sparse };

  number_type type;
  kind is;
  matrix_size size;
  bool is_complex;
  std::size_t name_bytes;
};

/// The decimal digits of the first integer give the byte order, the type and the kind.
std::optional<variable_header> header_in(std::string_view bytes) {
  constexpr std::array<std::pair<char, std::size_t>, 6> types{
      {{'f', 8}, {'f', 4}, {'i', 4}, {'i', 2}, {'u', 2}, {'u', 1}}};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    std::vector<double> parts;
    append_numbers(bytes.substr(0, header_bytes), {'i', 4, order}, parts);
    if (parts.size() < 5) break;
    parts[0] -= order == std::endian::big ? 1000 : 0;
    if (!std::ranges::all_of(parts, is_count)) continue;
    const std::vector<int64_t> n(parts.begin(), parts.end());
    if (n[0] >= 60 || n[0] % 10 > 2 || n[3] > 1 || n[4] < 2 || n[4] > 4096) continue;
    const auto [letter, width] = types.at(static_cast<std::size_t>(n[0] / 10));
    return variable_header{{letter, width, order},
                           static_cast<variable_header::kind>(n[0] % 10),
                           {n[1], n[2]},
                           n[3] == 1,
                           static_cast<std::size_t>(n[4])};
  }
  return std::nullopt;
}

/// Its rows are triplets in any order, and then one with the matrix's size.
stored_matrix sparse_of_table(const input_stream& in, matrix_size table, const numbers& columns) {
  if (table.rows == 0 || table.cols < 3 || table.cols > 4)
    fail(in, "a sparse matrix in this MATLAB file is damaged");
  const int64_t last = table.rows - 1;
  numbers cells;
  for (int64_t i = 0; i < last; ++i)
    for (int64_t j = 0; j < table.cols; ++j)
      cells.append(columns[i + j * table.rows], columns.is_complex);
  return sparse_of_triplets(in, cells, table.cols,
                            {count_of(in, columns.real(last), "number of rows"),
                             count_of(in, columns.real(last + table.rows), "number of columns")});
}

}  // namespace

bool is_matlab_4(std::string_view start) {
  const std::optional<variable_header> header = header_in(start);
  return header && start.substr(header_bytes).find('\0') == header->name_bytes - 1;
}

std::vector<item> read_matlab_4(input_stream& in) {
  std::vector<item> items;
  for (std::string_view bytes; !(bytes = in.next_bytes(header_bytes)).empty();) {
    const std::optional<variable_header> header = header_in(bytes);
    if (!header) fail(in, "this MATLAB file is damaged or cut short");
    const std::string_view ended_name = in.next_bytes(header->name_bytes);
    const std::string name(ended_name.substr(0, ended_name.find('\0')));
    const int64_t count = header->size.rows * header->size.cols;
    check_claim(in, {}, count);
    numbers values{read_numbers(in, count, header->type)};
    if (header->is_complex) values = complex_of(values, {read_numbers(in, count, header->type)});
    if (header->is == variable_header::kind::text || count == 0) continue;
    items.push_back(
        variable_item(name, header->is == variable_header::kind::sparse
                                ? sparse_of_table(in, header->size, values)
                                : dense_matrix(in, header->size, values, layout::column_major)));
  }
  return items;
}

}  // namespace clsolve::files
