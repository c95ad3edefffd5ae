// From what a file lists to the matrix that it stands for.

#include <clsolve/error.hpp>

#include "files/builder.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace clsolve::files {
namespace {

/// Empty rows take memory and time, but no room in a file.
constexpr int64_t most_empty_rows = 1 << 18;

class settler {
 public:
  settler(const item& chosen, const request& wanted, std::string_view file)
      : chosen_(chosen), wanted_(wanted), file_(file) {}

  template <class T>
  any_matrix operator()(host_matrix<T>& a) const {
    if (wanted_.role != role::matrix) return placed(std::move(a));
    return is_to_be_mirrored() ? mirrored(a.to_sparse()).to_dense() : std::move(a);
  }

  template <class T>
  any_matrix operator()(entry_list<T>& a) const {
    if (std::max(a.rows, a.cols) > most_empty_rows + wanted_.rows + 2 * std::ssize(a.entries))
      refuse("a {} by {} matrix with {} entries is past the limit of {} empty rows or columns",
             a.rows, a.cols, a.entries.size(), most_empty_rows);
    // Vectors are stored whole.
    if (const int64_t empty = std::min(a.rows, a.cols) - std::ssize(a.entries);
        wanted_.role != role::matrix && empty > 1 &&
        empty * std::max(a.rows, a.cols) > 8 * most_empty_rows)
      refuse("{} of its columns are empty, which is past the limit of {} values in such columns",
             empty, 8 * most_empty_rows);
    if (wanted_.role == role::matrix && chosen_.may_be_one_triangle) {
      if (!wanted_.options.symmetry) require_both_triangles(a);
      // The triangle of a saddle point may reach its last rows, but not its last columns.
      if (is_to_be_mirrored()) a.rows = a.cols = std::max(a.rows, a.cols);
    }
    auto whole = host_matrix<T>::sparse(a.rows, a.cols, std::exchange(a.entries, {}));
    return is_to_be_mirrored() ? mirrored(whole) : std::move(whole);
  }

 private:
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    throw error(error_code::bad_file,
                fmt::format("{}: {}", file_, fmt::format(cause, std::forward<Args>(args)...)));
  }

  matrix_symmetry symmetry() const {
    return wanted_.options.symmetry.value_or(matrix_symmetry::general);
  }
  bool is_to_be_mirrored() const {
    return wanted_.role == role::matrix && symmetry() != matrix_symmetry::general;
  }

  template <class T>
  void require_both_triangles(const entry_list<T>& a) const {
    const bool has_lower = std::ranges::any_of(a.entries, [](auto& e) { return e.row > e.col; });
    const bool has_upper = std::ranges::any_of(a.entries, [](auto& e) { return e.row < e.col; });
    if (has_lower != has_upper)
      refuse(
          "it has only {} triangle, which may be half of a symmetric matrix; mirror it with "
          "--symmetry symmetric{}, or keep it with --symmetry general",
          has_lower ? "a lower" : "an upper", std::is_same_v<T, complex> ? " or hermitian" : "");
  }

  template <class T>
  T image_of(T value) const {
    if constexpr (std::is_same_v<T, complex>) {
      if (symmetry() == matrix_symmetry::hermitian) return std::conj(value);
    }
    return symmetry() == matrix_symmetry::skew_symmetric ? -value : value;
  }

  /// Each pair of entries may be given in either triangle, or in both if they agree.
  template <class T>
  host_matrix<T> mirrored(const host_matrix<T>& a) const {
    if (a.rows() != a.cols())
      refuse("--symmetry needs a square matrix, but this is {} by {}", a.rows(), a.cols());
    std::vector<triplet<T>> entries;
    a.for_each([&](int64_t i, int64_t j, const T& value) {
      const T across = entry(a, j, i);
      if (value != T() && across != T() &&
          std::abs(across - image_of(value)) > 1e-10 * std::abs(value))
        refuse("entry ({0}, {1}) does not mirror ({1}, {0}) as --symmetry says", i + 1, j + 1);
      const auto row = static_cast<std::int32_t>(i);
      const auto col = static_cast<std::int32_t>(j);
      entries.push_back({row, col, value});
      if (across == T()) entries.push_back({col, row, image_of(value)});
    });
    return host_matrix<T>::sparse(a.rows(), a.cols(), entries);
  }

  template <class T>
  host_matrix<T> placed(host_matrix<T> b) const {
    if (chosen_.labels.texts.empty() || wanted_.role == role::other) return b;
    std::vector<int64_t> places = places_by_label();
    if (places.empty()) places = places_by_number();
    if (places.empty()) return b;
    std::vector<triplet<T>> entries;
    b.for_each([&](int64_t i, int64_t j, const T& value) {
      entries.push_back(
          {static_cast<std::int32_t>(places.begin()[i]), static_cast<std::int32_t>(j), value});
    });
    return host_matrix<T>::sparse(wanted_.rows, b.cols(), entries);
  }

  /// None if the matrix has no such labels.
  std::vector<int64_t> places_by_label() const {
    const std::vector<std::string>& labels = chosen_.labels.texts;
    std::unordered_map<std::string_view, int64_t> row_of;
    for (const std::string& label : wanted_.labels) row_of.emplace(label, std::ssize(row_of));
    const auto is_known = [&](const std::string& label) { return row_of.contains(label); };
    if (row_of.size() < wanted_.labels.size() || std::ranges::none_of(labels, is_known)) return {};
    if (const auto odd = std::ranges::find_if_not(labels, is_known); odd != labels.end()) {
      if (is_permutation(numbers_from(0)) || is_permutation(numbers_from(1))) return {};
      refuse("the matrix has no row with the label {}", excerpt(*odd));
    }
    std::vector<int64_t> places(labels.size());
    std::ranges::transform(labels, places.begin(), [&](auto& label) { return row_of.at(label); });
    if (chosen_.labels.are == row_labels::kind::names && !is_permutation(places))
      refuse("it should have one row for each of the matrix's {} labels", wanted_.rows);
    return places;
  }

  /// None unless the labels are the numbers of rows.
  std::vector<int64_t> places_by_number() const {
    std::vector<int64_t> from_zero = numbers_from(0);
    std::vector<int64_t> from_one = numbers_from(1);
    if (is_permutation(from_zero)) return from_zero;
    if (is_permutation(from_one)) return from_one;
    if (chosen_.labels.are != row_labels::kind::numbers) return {};
    if (from_zero.empty() && from_one.empty())
      refuse("its rows should be numbered from 1 to {}, or from 0", wanted_.rows);
    if (from_zero.empty() || from_one.empty()) return from_zero.empty() ? from_one : from_zero;
    if (!wanted_.options.base)
      refuse("its rows may count from 0 or from 1; give --index-base 0 or --index-base 1");
    return wanted_.options.base == index_base::zero ? from_zero : from_one;
  }

  /// None unless each label is the number of a row.
  std::vector<int64_t> numbers_from(double base) const {
    std::vector<int64_t> places;
    for (const std::string& label : chosen_.labels.texts) {
      const double place = number_in(label).value_or(-1) - base;
      if (!is_count(place) || place >= static_cast<double>(wanted_.rows)) return {};
      places.push_back(static_cast<int64_t>(place));
    }
    return places;
  }

  bool is_permutation(std::vector<int64_t> places) const {
    std::ranges::sort(places);
    return std::ssize(places) == wanted_.rows && std::ranges::adjacent_find(places) == places.end();
  }

  const item& chosen_;
  const request& wanted_;
  std::string_view file_;
};

}  // namespace

any_matrix settle(item chosen, const request& wanted, std::string_view file) {
  return std::visit(settler(chosen, wanted, file), chosen.value);
}

}  // namespace clsolve::files
