#include "command/commands.hpp"
#include "command/console.hpp"
#include "command/input.hpp"
#include "command/json.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

using std::int64_t;

std::size_t at(int64_t index) { return static_cast<std::size_t>(index); }

template <class T>
const char* symmetry_of(const host_matrix<T>& a) {
  if (a.rows() != a.cols()) return "general";
  bool symmetric = true;
  bool hermitian = true;
  bool skew = true;
  a.for_each([&](int64_t i, int64_t j, const T& value) {
    if (!symmetric && !hermitian && !skew) return;
    const T mirror = entry(a, j, i);
    symmetric = symmetric && mirror == value;
    hermitian = hermitian && std::conj(mirror) == value;
    skew = skew && mirror == -value;
  });
  if (symmetric) return "symmetric";
  if (hermitian) return "hermitian";
  return skew ? "skew-symmetric" : "general";
}

struct row_facts {
  int64_t nonzeros = 0;
  double diagonal = 0;
  double others = 0;
};

struct matrix_facts {
  std::complex<long double> sum;
  int64_t lower_bandwidth = 0;
  int64_t upper_bandwidth = 0;
  int64_t not_finite = 0;
  int64_t longest_row = 0;
  int64_t empty_rows = 0;
  int64_t zero_diagonals = 0;
  int64_t dominant_rows = 0;
};

template <class T>
matrix_facts facts_of(const host_matrix<T>& a) {
  matrix_facts f;
  std::vector<row_facts> rows(at(a.rows()));
  a.for_each([&](int64_t i, int64_t j, const T& value) {
    if (value == T()) return;
    f.sum += problems::wide<T>(value);
    f.not_finite += is_finite(value) ? 0 : 1;
    f.lower_bandwidth = std::max(f.lower_bandwidth, i - j);
    f.upper_bandwidth = std::max(f.upper_bandwidth, j - i);
    row_facts& row = rows[at(i)];
    ++row.nonzeros;
    (i == j ? row.diagonal : row.others) += std::abs(value);
  });
  for (int64_t i = 0; i < a.rows(); ++i) {
    const row_facts& row = rows[at(i)];
    f.longest_row = std::max(f.longest_row, row.nonzeros);
    f.empty_rows += row.nonzeros == 0 ? 1 : 0;
    f.zero_diagonals += i < a.cols() && row.diagonal == 0 ? 1 : 0;
    // The slack forgives the rounding of a row that sums to zero.
    f.dominant_rows += row.diagonal > 0 && row.diagonal >= row.others * (1 - 1e-12) ? 1 : 0;
  }
  return f;
}

const char* suggestion(const matrix_facts& f, bool square) {
  if (!square) return "none: it is not square";
  if (f.not_finite > 0) return "none: it holds NaN or infinity";
  if (f.empty_rows > 0) return "none: a row is zero, so it is singular";
  if (f.upper_bandwidth == 0) return "--triangle lower";
  if (f.lower_bandwidth == 0) return "--triangle upper";
  return "--method auto";
}

/// Each character stands for a block, and is darker the more non-zeros that block has.
template <class T>
void print_pattern(const host_matrix<T>& a) {
  const auto longest = std::max<int64_t>({a.rows(), a.cols(), 20});
  const int64_t height = (a.rows() * 20 + longest - 1) / longest;
  const int64_t width = (a.cols() * 20 + longest - 1) / longest;
  std::vector<int64_t> counts(at(height * width));
  if (counts.empty()) return;
  a.for_each([&](int64_t i, int64_t j, const T& value) {
    if (value != T()) ++counts[at(i * height / a.rows() * width + j * width / a.cols())];
  });
  const int64_t most = std::max<int64_t>(std::ranges::max(counts), 1);
  const std::array shades{"  ", "░░", "▒▒", "▓▓", "██"};
  std::string rule;
  for (int64_t j = 0; j < width; ++j) rule += "──";
  fmt::print("┌{}┐\n", rule);
  for (int64_t i = 0; i < height; ++i) {
    std::string line;
    for (int64_t j = 0; j < width; ++j)
      line += shades.at(at((4 * counts[at(i * width + j)] + most - 1) / most));
    fmt::print("│{}│\n", line);
  }
  fmt::print("└{}┘\n", rule);
}

template <class T>
void describe(const host_matrix<T>& a, bool as_json) {
  const matrix_facts f = facts_of(a);
  const json report{{"rows", a.rows()},
                    {"cols", a.cols()},
                    {"entries", a.values().size()},
                    {"storage", a.is_dense() ? "dense" : "sparse"},
                    {"field", std::is_same_v<T, double> ? "real" : "complex"},
                    {"symmetry", symmetry_of(a)},
                    {"sum", {static_cast<double>(f.sum.real()), static_cast<double>(f.sum.imag())}},
                    {"frobenius_norm", static_cast<double>(problems::two_norm(a.values()))},
                    {"lower_bandwidth", f.lower_bandwidth},
                    {"upper_bandwidth", f.upper_bandwidth},
                    {"longest_row", f.longest_row},
                    {"empty_rows", f.empty_rows},
                    {"zero_diagonals", f.zero_diagonals},
                    {"dominant_rows", f.dominant_rows},
                    {"not_finite", f.not_finite},
                    {"suggestion", suggestion(f, a.rows() == a.cols())}};
  if (as_json) return print_json(report);
  for (const auto& item : report.items()) {
    std::string label = item.key();
    std::ranges::replace(label, '_', ' ');
    const json& value = item.value();
    print_field(label, "{}", value.is_string() ? value.template get<std::string>() : value.dump());
  }
  if (is_terminal(stdout)) print_pattern(a);
}

}  // namespace

void run_info(const std::string& matrix, bool as_json) {
  std::visit([&](const auto& a) { describe(a, as_json); }, load_matrix(matrix));
}

}  // namespace clsolve::command
