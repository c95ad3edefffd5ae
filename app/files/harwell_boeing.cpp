// Harwell-Boeing and Rutherford-Boeing files: four or five lines of header, then compressed columns
// or finite elements in Fortran's formats, then any right-hand sides.

#include "files/formats.hpp"
#include "files/fortran.hpp"

#include <algorithm>

namespace clsolve::files {
namespace {

/// A line of counts. All but the first have three letters in front.
struct header_line {
  int64_t operator[](std::size_t k) const { return k < counts.size() ? counts[k] : 0; }

  std::string letters;
  std::vector<int64_t> counts;
};

std::string_view required_line(input_stream& in) {
  const std::optional<std::string_view> line = in.next_line();
  if (!line) fail(in, "the file ends in its Harwell-Boeing header");
  return *line;
}

header_line read_header_line(input_stream& in, bool has_letters) {
  std::string_view line = required_line(in);
  header_line found;
  if (has_letters)
    found.letters = lower_case(line.substr(0, line.find_first_of("0123456789")).substr(0, 3));
  line.remove_prefix(found.letters.size());
  found.letters.resize(3, ' ');
  for (const std::string_view word : words_of(line)) {
    const std::optional<double> value = number_in(word);
    if (!value) fail(in, "{} in the Harwell-Boeing header is not a number", excerpt(word));
    found.counts.push_back(count_of(in, *value, "count in the header"));
  }
  return found;
}

/// Each outermost pair of parentheses.
std::vector<fortran_format> read_formats(input_stream& in) {
  const std::string_view line = required_line(in);
  std::vector<fortran_format> formats;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (line[k] == '(') {
      if (depth == 0) start = k;
      ++depth;
    } else if (line[k] == ')' && depth > 0) {
      --depth;
      if (depth == 0) formats.emplace_back(in, line.substr(start, k + 1 - start));
    }
  }
  return formats;
}

matrix_symmetry symmetry_of(char letter) {
  switch (letter) {
    case 's': return matrix_symmetry::symmetric;
    case 'h': return matrix_symmetry::hermitian;
    case 'z': return matrix_symmetry::skew_symmetric;
    default: return matrix_symmetry::general;
  }
}

class harwell_boeing_reader {
 public:
  explicit harwell_boeing_reader(input_stream& in) : in_(in) {
    required_line(in);
    const bool has_vectors = read_header_line(in, false)[4] > 0;
    matrix_ = read_header_line(in, true);
    check_claim(in, {matrix_[0], matrix_[1]}, matrix_[2]);
    formats_ = read_formats(in);
    if (formats_.size() < (is_pattern() ? 2U : 3U) + (has_vectors ? 1U : 0U))
      fail(in, "the line should have a format for each array, but has {}", formats_.size());
    if (has_vectors) vectors_ = read_header_line(in, true);
  }

  std::vector<item> read() {
    std::vector<item> items;
    const numbers offsets{formats_[0].read(in_, matrix_[1] + 1, "pointers")};
    indices_ = {formats_[1].read(in_, matrix_[2], "indices")};
    items.push_back({"A", role::matrix, is_elemental() ? elements(offsets) : columns(offsets)});
    if (vectors_[0] == 0) return items;
    items.push_back({"b", role::right_hand_side,
                     vectors_.letters[0] == 'm' ? sparse_vectors() : dense_vectors()});
    if (vectors_.letters[1] == 'g') items.push_back({"guess", role::guess, dense_vectors()});
    return items;
  }

 private:
  bool is_pattern() const { return matrix_.letters[0] == 'p' || matrix_.letters[0] == 'q'; }
  bool is_complex() const { return matrix_.letters[0] == 'c'; }
  bool is_elemental() const { return matrix_.letters[2] == 'e'; }
  matrix_symmetry symmetry() const { return symmetry_of(matrix_.letters[1]); }

  numbers values(const fortran_format& format, int64_t count) {
    return {format.read(in_, is_complex() ? 2 * count : count, "values"), is_complex()};
  }

  stored_matrix columns(const numbers& offsets) {
    sparse_builder a(in_, {matrix_[0], matrix_[1]}, matrix_[2], is_complex(), 1, symmetry());
    const numbers given = is_pattern() ? numbers() : values(formats_[2], matrix_[2]);
    a.add_compressed(layout::column_major, offsets, indices_, is_pattern() ? nullptr : &given);
    return a.finish();
  }

  /// Sums the elements. Each lists its unknowns, and has a dense matrix or its lower triangle.
  stored_matrix elements(const numbers& offsets) {
    if (is_pattern() || matrix_.letters[1] == 'r')
      fail_at(in_, 3, "a matrix of finite elements must be square and have values");
    sparse_builder a(in_, {matrix_[0], matrix_[0]}, matrix_[2], is_complex(), 1, symmetry());
    const numbers given = values(formats_[2], matrix_[3]);
    const bool whole = symmetry() == matrix_symmetry::general;
    const int64_t below = symmetry() == matrix_symmetry::skew_symmetric ? 1 : 0;
    int64_t used = 0;
    a.for_each_run(offsets, indices_.size(), [&](int64_t, int64_t first, int64_t end) {
      for (int64_t j = first; j < end; ++j)
        for (int64_t i = whole ? first : j + below; i < end; ++i) {
          if (used == given.size()) fail_at(in_, 3, "the elements need more than {} values", used);
          a.add(indices_.real(i), indices_.real(j), given[used++]);
        }
    });
    if (used < given.size()) fail_at(in_, 3, "the elements need only {} values", used);
    return a.finish();
  }

  stored_matrix dense_vectors() {
    const matrix_size size{matrix_[0], vectors_[0]};
    check_claim(in_, size, size.rows * size.cols);
    return dense_matrix(in_, size, values(formats_.back(), size.rows * size.cols),
                        layout::column_major);
  }

  /// These are stored as the matrix is.
  stored_matrix sparse_vectors() {
    const int64_t count = is_elemental() ? indices_.size() * vectors_[0] : vectors_[1];
    check_claim(in_, {0, vectors_[0]}, count);
    sparse_builder b(in_, {matrix_[0], vectors_[0]}, count + matrix_[2], is_complex(), 1);
    if (is_elemental()) {
      const numbers given = values(formats_.back(), count);
      for (int64_t k = 0; k < count; ++k) {
        const int64_t column = k / indices_.size() + 1;
        b.add(indices_.real(k % indices_.size()), static_cast<double>(column), given[k]);
      }
      return b.finish();
    }
    const numbers offsets{formats_[0].read(in_, vectors_[0] + 1, "pointers")};
    const numbers rows{formats_[1].read(in_, count, "indices")};
    const numbers given = values(formats_.back(), count);
    b.add_compressed(layout::column_major, offsets, rows, &given);
    return b.finish();
  }

  input_stream& in_;
  /// The type; then the rows, the columns or elements, the indices and the elements' values.
  header_line matrix_;
  /// Their kind; then their number and, if they are sparse, their entries.
  header_line vectors_;
  /// For the pointers, the indices, any values and any right-hand sides.
  std::vector<fortran_format> formats_;
  numbers indices_;
};

}  // namespace

bool is_harwell_boeing(std::string_view start) {
  std::string top = lower_case(start.substr(0, 1024));
  if (top.find('\n') == std::string::npos) std::ranges::replace(top, '\r', '\n');
  std::string_view rest = top;
  const auto skip_line = [&] {
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  };
  const auto starts_with_one_of = [&](std::size_t place, std::string_view letters) {
    return place < rest.size() && letters.find(rest[place]) != std::string_view::npos;
  };
  skip_line();
  skip_line();
  if (!starts_with_one_of(0, "rcipq") || !starts_with_one_of(1, "suhzr") ||
      !starts_with_one_of(2, "ae") || !starts_with_one_of(3, " \t"))
    return false;
  skip_line();
  return trimmed(rest).starts_with('(');
}

std::vector<item> read_harwell_boeing(input_stream& in) { return harwell_boeing_reader(in).read(); }

}  // namespace clsolve::files
