#include "command/system.hpp"

#include "command/console.hpp"
#include "problems/problems.hpp"
#include "problems/residual.hpp"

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

/// Differences at the level of rounding, such as assembly leaves, are let through.
template <class T>
void require_hermitian(const host_matrix<T>& a, const std::string& name) {
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    const double difference = std::abs(value - std::conj(entry(a, j, i)));
    if (difference == 0) return;
    if (difference >
        1e-10 * std::sqrt(std::abs(entry(a, i, i))) * std::sqrt(std::abs(entry(a, j, j))))
      refuse("{0}: Cholesky needs a {3} matrix, but entry ({1}, {2}) does not mirror ({2}, {1})",
             name, i + 1, j + 1, std::is_same_v<T, double> ? "symmetric" : "Hermitian");
  });
}

template <class T>
std::vector<T> right_hand_side(const host_matrix<T>& b, std::int64_t n, const std::string& name) {
  if (std::min(b.rows(), b.cols()) > 1 || b.rows() * b.cols() != n)
    refuse("{}: the right-hand side is {} by {}, but the matrix needs one column of {}", name,
           b.rows(), b.cols(), n);
  require_finite(b, name);
  return b.to_dense().values();
}

template <class T>
linear_system<T> assemble(any_matrix& a, std::optional<any_matrix>& b,
                          const solve_options& options) {
  linear_system<T> s{take_as<T>(a), {}, {}};
  const std::int64_t n = s.a.rows();
  if (s.a.cols() != n)
    refuse("{}: the matrix is {} by {}, but a solve needs a square one", options.matrix, n,
           s.a.cols());
  if (!options.triangle.empty()) s.a = triangle_of(s.a, is_upper(options), is_unit(options));
  require_finite(s.a, options.matrix);
  if (options.method == "cholesky") require_hermitian(s.a, options.matrix);

  if (b) {
    s.b = right_hand_side(take_as<T>(*b), n, options.right_hand_side);
    return s;
  }
  s.known_solution = problems::random_source(2).vector<T>(n, 0.5, 1.5);
  s.b = convert<T>(problems::product(s.a, s.known_solution));
  if (!std::ranges::all_of(s.b, is_finite<T>))
    refuse(
        "{}: its entries are so large that a made-up right-hand side overflows; give one with -b",
        options.matrix);
  return s;
}

}  // namespace

any_system load_system(const solve_options& options) {
  any_matrix a = load_matrix(options.matrix);
  std::optional<any_matrix> b;
  if (!options.right_hand_side.empty()) b = load_file(options.right_hand_side);
  const auto is_real = [](const any_matrix& m) {
    return std::holds_alternative<host_matrix<double>>(m);
  };
  if (is_real(a) && (!b || is_real(*b))) return assemble<double>(a, b, options);
  return assemble<complex>(a, b, options);
}

}  // namespace clsolve::command
