#include <clsolve/properties.hpp>

#include "command/commands.hpp"
#include "command/console.hpp"
#include "command/input.hpp"
#include "command/json.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

using std::int64_t;

std::size_t at(int64_t index) { return static_cast<std::size_t>(index); }

const char* symmetry_of(const matrix_properties& p) {
  if (p.is_symmetric()) return "symmetric";
  if (p.is_hermitian()) return "hermitian";
  return p.is_skew_symmetric() ? "skew-symmetric" : "general";
}

const char* suggestion(const matrix_properties& p, bool square) {
  if (!square) return "--method qr";
  if (p.not_finite() > 0) return "none: it holds NaN or infinity";
  if (p.empty_rows() > 0) return "none: a row is zero, so it is singular";
  if (p.upper_bandwidth() == 0) return "--triangle lower";
  if (p.lower_bandwidth() == 0) return "--triangle upper";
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
  const matrix_properties p(a);
  std::complex<long double> sum;
  for (const T& value : a.values()) sum += problems::wide<T>(value);
  const json report{{"rows", a.rows()},
                    {"cols", a.cols()},
                    {"entries", a.values().size()},
                    {"storage", a.is_dense() ? "dense" : "sparse"},
                    {"field", std::is_same_v<T, double> ? "real" : "complex"},
                    {"symmetry", symmetry_of(p)},
                    {"sum", {static_cast<double>(sum.real()), static_cast<double>(sum.imag())}},
                    {"frobenius_norm", static_cast<double>(problems::two_norm(a.values()))},
                    {"lower_bandwidth", p.lower_bandwidth()},
                    {"upper_bandwidth", p.upper_bandwidth()},
                    {"longest_row", p.longest_row()},
                    {"empty_rows", p.empty_rows()},
                    {"zero_diagonals", p.zero_diagonals()},
                    {"dominant_rows", p.dominant_rows()},
                    {"not_finite", p.not_finite()},
                    {"suggestion", suggestion(p, a.rows() == a.cols())}};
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

void run_info(const std::string& matrix, const files::request& wanted, bool as_json) {
  std::visit([&](const auto& a) { describe(a, as_json); },
             matrix_file(matrix, wanted).take_matrix());
}

}  // namespace clsolve::command
