// Octave's own text format. A variable has lines such as `# rows: 3`, and then its numbers. The
// members of a struct or a cell follow it as variables of their own.

#include "files/cells.hpp"
#include "files/formats.hpp"

#include <cmath>
#include <map>
#include <numeric>

namespace clsolve::files {
namespace {

struct octave_variable {
  std::string_view field(const std::string& key) const {
    const auto found = fields.find(key);
    return found == fields.end() ? std::string_view() : found->second;
  }
  bool is(std::string_view word) const { return field("type").find(word) != absent; }
  bool is_numeric() const {
    return !is("struct") && (is("matrix") || is("scalar") || is("bool") || is("range"));
  }

  std::map<std::string, std::string> fields;
  /// With `ndims`, the first are its lengths.
  numbers values;
};

class octave_reader {
 public:
  explicit octave_reader(input_stream& in) : in_(in) {}

  std::vector<item> read() && {
    while (const auto line = in_.next_line()) {
      if (line->starts_with("# name:")) end_variable();
      if (line->starts_with('#')) {
        take_field(line->substr(1));
      } else if (v_.is_numeric() || v_.is("cell")) {
        for (const std::string_view word : words_of(*line)) append_number(in_, word, v_.values);
      }
    }
    end_variable();
    return std::move(items_);
  }

 private:
  /// A struct, a cell or a function, while its members follow.
  struct container {
    /// Empty unless the members are wanted, as those of one struct are.
    std::string name;
    double members_left;
  };

  void take_field(std::string_view text) {
    if (const std::size_t colon = text.find(':'); colon != absent)
      v_.fields.emplace(trimmed(text.substr(0, colon)), trimmed(text.substr(colon + 1, 100)));
  }

  void end_variable() {
    while (!open_.empty() && open_.back().members_left < 1) open_.pop_back();
    std::string name(v_.field("name"));
    if (!open_.empty()) {
      --open_.back().members_left;
      name = open_.back().name.empty() || open_.size() > 32 ? "" : open_.back().name + '.' + name;
    }
    if (v_.is_numeric()) {
      if (!name.empty()) add_item(name);
    } else if (v_.is("cell")) {
      const std::vector<double> all = lengths();
      open_.push_back({"", std::reduce(all.begin(), all.end(), 1.0, std::multiplies())});
    } else if (!v_.is("string")) {
      open_.push_back(
          {v_.is("scalar struct") ? name : "", number_in(v_.field("length")).value_or(0)});
    }
    v_ = {};
  }

  int64_t count(const std::string& key) const {
    const std::optional<double> value = number_in(v_.field(key));
    if (!value) fail(in_, "Octave's variable {} lacks its {}", excerpt(v_.field("name")), key);
    return count_of(in_, *value, key);
  }

  std::vector<double> lengths() const {
    if (!v_.fields.contains("ndims"))
      return {static_cast<double>(count("rows")), static_cast<double>(count("columns"))};
    std::vector<double> all;
    for (int64_t k = 0; k < std::min(count("ndims"), v_.values.size()); ++k)
      all.push_back(v_.values.real(k));
    return all;
  }

  void require_values(int64_t expected) const {
    if (v_.values.size() != expected)
      fail(in_, "Octave's variable {} should have {} numbers, but has {}; is the file cut short?",
           excerpt(v_.field("name")), expected, v_.values.size());
  }

  void add_item(const std::string& name) {
    if (v_.fields.contains("ndims") && count("ndims") != 2)
      return items_.push_back(array_of_many_dimensions(name, lengths().size()));
    if (v_.is("range")) return items_.push_back(range(name));
    stored_matrix value = value_of_variable();
    if (size_of(value).rows > 0 && size_of(value).cols > 0)
      items_.push_back(variable_item(name, std::move(value)));
  }

  stored_matrix value_of_variable() {
    if (v_.is("permutation")) return permutation();
    if (!v_.is("matrix")) return dense_matrix(in_, {1, 1}, v_.values, layout::row_major);
    if (v_.fields.contains("ndims")) return array();
    const matrix_size size{count("rows"), count("columns")};
    if (v_.is("diagonal")) return diagonal(size);
    require_values(v_.is("sparse") ? 3 * count("nnz") : size.rows * size.cols);
    return v_.is("sparse") ? sparse_of_triplets(in_, v_.values, 3, size)
                           : dense_matrix(in_, size, v_.values, layout::row_major);
  }

  stored_matrix array() {
    if (v_.values.size() < 2) require_values(2);
    const matrix_size size{count_of(in_, v_.values.real(0), "number of rows"),
                           count_of(in_, v_.values.real(1), "number of columns")};
    std::vector<double>& parts = v_.values.parts;
    parts.erase(parts.begin(), parts.begin() + (v_.values.is_complex ? 4 : 2));
    require_values(size.rows * size.cols);
    return dense_matrix(in_, size, v_.values, layout::column_major);
  }

  stored_matrix diagonal(matrix_size size) const {
    require_values(std::min(size.rows, size.cols));
    sparse_builder a(in_, size, v_.values.size(), v_.values.is_complex);
    for (int64_t k = 0; k < v_.values.size(); ++k)
      a.add(static_cast<double>(k), static_cast<double>(k), v_.values[k]);
    return a.finish();
  }

  stored_matrix permutation() const {
    const int64_t n = count("size");
    require_values(n);
    sparse_builder a(in_, {n, n}, n, false, 1);
    for (int64_t k = 0; k < n; ++k) {
      double i = v_.values.real(k);
      auto j = static_cast<double>(k + 1);
      if (v_.field("orient") == "r") std::swap(i, j);
      a.add(i, j, 1);
    }
    return a.finish();
  }

  /// It has its first value, its limit and its step.
  item range(const std::string& name) {
    if (v_.values.size() < 3) require_values(3);
    const double first = v_.values.real(0);
    const double step = v_.values.real(2);
    const double steps = std::floor((v_.values.real(1) - first) / step * (1 + 1e-15));
    const int64_t n = step == 0 ? 0 : count_of(in_, std::max(steps + 1, 0.0), "range's length");
    if (range_bytes_ + 8 * n > in_.unpacking_limit())
      return {name, role_by_name(name), {}, "the range is too long; give --max-unpacked SIZE"};
    range_bytes_ += 8 * n;
    numbers all;
    for (int64_t k = 0; k < n; ++k) all.parts.push_back(first + static_cast<double>(k) * step);
    return variable_item(name, dense_matrix(in_, {1, n}, all, layout::row_major));
  }

  input_stream& in_;
  std::vector<item> items_;
  octave_variable v_;
  std::vector<container> open_;
  int64_t range_bytes_ = 0;
};

}  // namespace

bool is_octave_text(std::string_view start) {
  const std::string_view top = start.substr(0, 4096);
  return top.find("# name: ") != absent && top.find("# type: ") != absent;
}

std::vector<item> read_octave_text(input_stream& in) { return octave_reader(in).read(); }

}  // namespace clsolve::files
