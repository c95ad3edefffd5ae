// Matrices that are spelled out as MATLAB's statements, as in PETSc's format ascii_matlab.

#include "files/cells.hpp"
#include "files/formats.hpp"

#include <algorithm>

namespace clsolve::files {
namespace {

std::string_view without_comment(std::string_view line) {
  return trimmed(line.substr(0, line.find_first_of("%#")));
}

struct assignment {
  std::string_view name;
  std::string_view value;
};

std::optional<assignment> assignment_in(std::string_view statement) {
  const std::size_t equals = statement.find('=');
  const std::string_view name = trimmed(statement.substr(0, equals));
  if (equals == absent || name.empty() || name.find_first_of(" \t,;") != absent) return {};
  return assignment{name, trimmed(statement.substr(equals + 1))};
}

class script_reader {
 public:
  explicit script_reader(input_stream& in) : in_(in) {}

  std::vector<item> read() && {
    while (const auto line = in_.next_line()) {
      const std::string_view statement = without_comment(*line);
      if (!statement.empty()) run(statement);
    }
    keep_table();
    return std::move(items_);
  }

 private:
  void run(std::string_view statement) {
    const assignment given = assignment_in(statement).value_or(assignment());
    if (given.value.starts_with("zeros(")) return;
    if (given.value.starts_with('[')) {
      keep_table();
      name_ = given.name;
      return read_table(given.value.substr(1));
    }
    const std::string conversion = fmt::format("spconvert({})", name_);
    if (name_.empty() || (given.value != conversion && given.value != conversion + ';'))
      fail(in_,
           "{} is not NAME = [...] or NAME = spconvert(...); run the script, and save the "
           "matrix with -v7",
           excerpt(statement));
    items_.push_back(variable_item(std::string(given.name), converted()));
    name_.clear();
  }

  /// From after the opening bracket.
  void read_table(std::string_view text) {
    size_ = {};
    cells_ = {};
    for (std::size_t end = 0; (end = text.find_first_of(";]")) == absent || text[end] == ';';) {
      add_row(text.substr(0, end));
      const auto next = end == absent ? in_.next_line() : text.substr(end + 1);
      if (!next) fail(in_, "the file is cut short: {} has no closing bracket", excerpt(name_));
      text = end == absent ? without_comment(*next) : *next;
    }
    add_row(text.substr(0, text.find(']')));
    if (const std::string_view rest = trimmed(text.substr(text.find(']') + 1));
        !rest.empty() && rest != ";")
      fail(in_, "{} follows the closing bracket; write the matrix out in full", excerpt(rest));
  }

  void add_row(std::string_view text) {
    std::string row = with_complex_joined(text);
    std::ranges::replace(row, ',', ' ');
    const std::vector<std::string_view> words = words_of(row);
    if (words.empty()) return;
    if (size_.rows > 0 && std::ssize(words) != size_.cols)
      fail(in_, "the row has {} numbers, but the first has {}", words.size(), size_.cols);
    size_ = {size_.rows + 1, std::ssize(words)};
    for (const std::string_view word : words) append_number(in_, word, cells_);
  }

  stored_matrix converted() const {
    if (size_.cols < 3 || size_.cols > 4)
      fail(in_, "spconvert needs 3 or 4 columns, not {}", size_.cols);
    matrix_size size;
    for (int64_t k = 0; k < cells_.size(); k += size_.cols)
      size = {std::max(size.rows, count_of(in_, cells_.real(k), "row")),
              std::max(size.cols, count_of(in_, cells_.real(k + 1), "column"))};
    return sparse_of_triplets(in_, cells_, size_.cols, size);
  }

  /// A table that was not converted is a dense matrix.
  void keep_table() {
    if (name_.empty() || size_.rows == 0) return;
    items_.push_back(variable_item(name_, dense_matrix(in_, size_, cells_, layout::row_major)));
  }

  input_stream& in_;
  std::vector<item> items_;
  /// The last table, unless its name is empty.
  std::string name_;
  matrix_size size_;
  numbers cells_;
};

}  // namespace

bool is_matlab_script(std::string_view start) {
  std::string_view statement;
  while (statement.empty() && !start.empty()) {
    const std::size_t end = std::min(start.find_first_of("\r\n"), start.size() - 1);
    statement = without_comment(start.substr(0, end));
    start.remove_prefix(end + 1);
  }
  const std::string_view value = assignment_in(statement).value_or(assignment()).value;
  return value.starts_with('[') || value.starts_with("zeros(");
}

std::vector<item> read_matlab_script(input_stream& in) { return script_reader(in).read(); }

}  // namespace clsolve::files
