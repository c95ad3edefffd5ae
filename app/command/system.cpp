#include "command/system.hpp"

#include "command/console.hpp"
#include "command/outputs.hpp"
#include "problems/problems.hpp"
#include "problems/residual.hpp"

#include <set>

namespace clsolve::command {
namespace {

template <class T>
host_matrix<T> take_as(any_matrix& a) {
  if (auto* same = std::get_if<host_matrix<T>>(&a)) return std::move(*same);
  return transform<T>(std::get<host_matrix<double>>(a),
                      [](std::int64_t, std::int64_t, double value) { return T(value); });
}

template <class T>
host_matrix<T> triangle_of(const host_matrix<T>& a, bool upper, bool unit) {
  std::vector<triplet<T>> entries;
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    if (i == j ? !unit : (j > i) == upper)
      entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
  });
  for (std::int32_t i = 0; unit && i < a.rows(); ++i) entries.push_back({i, i, T(1)});
  const auto kept = host_matrix<T>::sparse(a.rows(), a.cols(), entries);
  return a.is_dense() ? kept.to_dense() : kept;
}

template <class T>
void require_finite(const host_matrix<T>& a, const std::string& name) {
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    if (!is_finite(value))
      refuse("{}: the entry in row {}, column {} is NaN or infinite", name, i + 1, j + 1);
  });
}

/// Only least squares takes a matrix that is not square.
template <class T>
void require_least_squares(const host_matrix<T>& a, const solve_options& o, bool has_b) {
  const std::string shape = fmt::format("{}: the matrix is {} by {}", o.matrix, a.rows(), a.cols());
  const bool unnamed = o.method.empty() || o.method == "auto";
  const bool plain = o.triangle.empty() && option_for_a_solver(o).empty();
  if (o.method != "qr" && !(unnamed && plain))
    refuse("{}, but a solve with these options needs a square one; --method qr fits it", shape);
  if (!has_b)
    refuse(
        "{}, and no b is given; give one with -b for a least-squares fit. If the matrix should "
        "be square, 'clsolve info' shows how it was read, and --layout changes that",
        shape);
}

/// A single row of the right length is taken as a column.
template <class T>
columns<T> columns_of(const host_matrix<T>& b, std::int64_t n, const std::string& name,
                      std::string_view what) {
  constexpr std::int64_t most_values = std::int64_t{1} << 30;
  const bool one_row = b.rows() == 1 && b.cols() == n;
  if (!one_row && (b.rows() != n || (b.cols() == 0 && n > 0)))
    refuse(
        "{}: the {} is {} by {}, but the matrix needs columns of {}{}", name, what, b.rows(),
        b.cols(), n,
        std::abs(b.rows() - n) == 1
            ? fmt::format("; if the first line of the longer labels its columns, give {} columns",
                          b.rows() > n ? "--rhs-labels" : "--labels")
            : "");
  if (b.rows() * b.cols() > most_values)
    refuse("{}: the {} is {} by {}, but the limit is {} values", name, what, b.rows(), b.cols(),
           most_values);
  require_finite(b, name);
  return split(b.to_dense().values(), one_row || n == 0 ? 1 : b.cols());
}

template <class T>
void make_up_right_hand_side(linear_system<T>& s, const std::string& name) {
  s.known_solution = problems::random_source(2).vector<T>(s.a.cols(), 0.5, 1.5);
  s.b = {convert<T>(problems::product(s.a, s.known_solution))};
  if (!std::ranges::all_of(s.b[0], is_finite<T>))
    refuse(
        "{}: its entries are so large that a made-up right-hand side overflows; give one with -b",
        name);
}

/// Nothing if there is no path. If there is a `length`, a single row that long is taken as a
/// column.
std::optional<host_matrix<double>> load_table(const matrix_file& file, const std::string& path,
                                              std::string_view what,
                                              std::optional<std::int64_t> length = std::nullopt) {
  if (path.empty()) return std::nullopt;
  any_matrix loaded = file.load(path, files::role::other).value;
  auto* table = std::get_if<host_matrix<double>>(&loaded);
  if (table == nullptr) refuse("{}: the {} must be real", path, what);
  require_finite(*table, path);
  if (table->rows() == 1 && table->cols() == length)
    return host_matrix<double>::dense(table->cols(), 1, table->to_dense().values());
  return std::move(*table);
}

struct input_files {
  const matrix_file& file;
  any_matrix a = {};
  std::optional<any_matrix> b = std::nullopt;
  std::optional<any_matrix> guess = std::nullopt;
};

template <class T>
linear_system<T> assemble(input_files& given, const solve_options& options) {
  linear_system<T> s{take_as<T>(given.a), {}, {}, {}};
  const std::int64_t n = s.a.rows();
  if (s.a.cols() != n) require_least_squares(s.a, options, given.b.has_value());
  if (!options.triangle.empty()) s.a = triangle_of(s.a, is_upper(options), is_unit(options));
  require_finite(s.a, options.matrix);

  s.near_null = load_table(given.file, options.value_of("near_null"), "near-null vectors", n);
  s.coordinates = load_table(given.file, options.value_of("coordinates"), "coordinates");
  s.null_space = load_table(given.file, options.value_of("null_space"), "null space", n);
  s.gradient = load_table(given.file, options.value_of("gradient"), "gradient");

  if (given.b) {
    s.b = columns_of(take_as<T>(*given.b), n, options.right_hand_side, "right-hand side");
  } else {
    make_up_right_hand_side(s, options.matrix);
  }
  if (!given.guess) return s;
  s.initial_guess = columns_of(take_as<T>(*given.guess), n, options.initial_guess, "initial guess");
  if (s.initial_guess.size() != s.b.size())
    refuse("{}: the initial guess and the right-hand side have {} and {} columns",
           options.initial_guess, s.initial_guess.size(), s.b.size());
  return s;
}

}  // namespace

std::string option_for_a_solver(const solve_options& o) {
  const std::set<std::string> for_all{"device", "cache_folder", "profile_file", "tolerance",
                                      "max_iterations"};
  for (const auto& [name, value] : o.given)
    if (!for_all.contains(name) && (name != "memory_limit" || o.method == "mixed") &&
        (name != "preconditioner" || value != "none"))
      return flag_for(name);
  if (!o.initial_guess.empty() || !o.guess_variable.empty()) return "--initial-guess";
  return o.plot.empty() ? "" : "--plot";
}

any_system load_system(solve_options& options, std::vector<std::string>& warnings) {
  const bool shares_file =
      options.right_hand_side.empty() || options.right_hand_side == options.matrix;
  files::request wanted{.variable = options.variable, .options = options.reading};
  // One who asks for a triangular solve does not mean the triangle to be mirrored.
  if (!options.triangle.empty() && !wanted.options.symmetry)
    wanted.options.symmetry = matrix_symmetry::general;
  matrix_file file(options.matrix, wanted, shares_file ? options.right_hand_side_variable : "");
  const auto is_given = [&](std::string& path, const std::string& variable, bool is_in_file) {
    if (path.empty() && (is_in_file || !variable.empty())) path = options.matrix;
    return !path.empty();
  };
  input_files given{file};
  if (is_given(options.right_hand_side, options.right_hand_side_variable,
               file.has_right_hand_side()))
    given.b = file.load(options.right_hand_side, files::role::right_hand_side,
                        options.right_hand_side_variable)
                  .value;
  if (is_given(options.initial_guess, options.guess_variable, false)) {
    auto [guess, is_whole_file] =
        file.load(options.initial_guess, files::role::guess, options.guess_variable);
    if (!is_whole_file)
      require_apart(options.solution, "solution", options.initial_guess,
                    "guess's file, which holds more than the guess");
    given.guess = std::move(guess);
  }
  if (const std::string spare = file.spare_vector(); !given.b && !spare.empty())
    warnings.push_back(fmt::format(
        "b is made up, though the file holds a vector {}; choose b with --rhs-variable NAME",
        detail::excerpt(spare)));
  given.a = file.take_matrix();
  const auto is_real = [](const any_matrix& a) { return a.index() == 0; };
  if (is_real(given.a) && (!given.b || is_real(*given.b)) &&
      (!given.guess || is_real(*given.guess)))
    return assemble<double>(given, options);
  return assemble<complex>(given, options);
}

}  // namespace clsolve::command
