#pragma once

#include <clsolve/csr_matrix.hpp>
#include <clsolve/krylov.hpp>

#include "bench/work.hpp"

// The inputs of the sparse cases, and the checks of their results.

namespace clsolve::bench {

/// A x = b for a sparse A.
struct sparse_work {
  static constexpr double tolerance = 1e-8;

  /// With b all ones.
  explicit sparse_work(host_matrix<double> matrix) : a(std::move(matrix)), b(a.rows(), 1) {}
  sparse_work(host_matrix<double> matrix, std::vector<double> right)
      : a(std::move(matrix)), b(std::move(right)) {}

  bool is_solved_by(const std::vector<double>& x) const {
    return x.size() == b.size() && problems::accuracy_of(a, x, b).relative_residual <=
                                       tolerance + (most_rounding > 0 ? rounding_of(x) : 0);
  }
  /// About the relative residual that rounding leaves, in any method.
  double rounding_of(const std::vector<double>& x) const {
    std::vector<double> terms(b.size());
    a.for_each([&](int64_t i, int64_t j, double value) { terms[i] += std::abs(value * x[j]); });
    const auto ratio = static_cast<double>(problems::two_norm(terms) / problems::two_norm(b));
    return std::min(2 * std::numeric_limits<double>::epsilon() * ratio, most_rounding);
  }

  host_matrix<double> a;
  std::vector<double> b;
  /// For a system so badly scaled that no method can reach the tolerance: by how much it may miss.
  double most_rounding = 0;
};

/// The test that the peers make: of the residual alone.
inline const krylov_options plain_test{.relative_tolerance = sparse_work::tolerance,
                                       .componentwise = false};

struct device_system {
  device_system(const context& ctx, const sparse_work& work)
      : a(ctx, work.a), b(ctx, work.b), x(ctx, work.b) {}

  csr_matrix<double> a;
  buffer<double> b;
  buffer<double> x;
};

/// Systems with one pattern and one b, whose diagonal grows a little from each to the next.
struct time_step_work {
  time_step_work(int side, int count) {
    const auto grid = problems::convection3d<double>(side);
    for (int step = 0; step < count; ++step) {
      std::vector<triplet<double>> entries;
      grid.for_each([&](int64_t i, int64_t j, double value) {
        entries.push_back(
            {static_cast<int>(i), static_cast<int>(j), i == j ? value + 1e-3 * step : value});
      });
      steps.emplace_back(host_matrix<double>::sparse(grid.rows(), grid.cols(), entries));
    }
  }

  std::vector<sparse_work> steps;
};

/// ILU0 as a textbook has it, in the place of A's values, for sorted rows.
class host_ilu {
 public:
  explicit host_ilu(const host_matrix<double>& a);

  void factor(const std::vector<double>& values);
  /// Solves L U x = b.
  void solve(const std::vector<double>& b, std::vector<double>& x) const;

 private:
  const host_matrix<double>& a_;
  std::vector<int> diagonals_;
  /// Where each column is in the row being factored, or -1.
  std::vector<int> places_;
  /// With the reciprocals of the pivots.
  std::vector<double> lu_;
};

/// An operation on b whose result is known: the product with A, or the solve with its ILU0.
struct operator_work : sparse_work {
  operator_work(host_matrix<double> matrix, bool solves) : sparse_work(std::move(matrix)) {
    b = problems::random_source(2).vector<double>(a.rows());
    std::vector<double> x(b.size());
    if (solves) host_ilu(a).solve(b, x);
    expected = solves ? std::vector<long double>(x.begin(), x.end()) : problems::product(a, b);
  }

  bool gives(const std::vector<double>& x) const {
    return agree<double>(std::vector<long double>(x.begin(), x.end()), expected);
  }

  /// What factors hold before a refresh: A's values, each changed by a different amount.
  std::vector<double> earlier_values() const {
    problems::random_source random(3);
    std::vector<double> values;
    a.for_each([&](int64_t i, int64_t j, double value) {
      values.push_back(value * (i == j ? random.uniform(1.1, 1.5) : random.uniform(0.5, 0.9)));
    });
    return values;
  }

  std::vector<long double> expected;
};

/// Which of ILU0's steps a case times.
enum class ilu_step { setup, refresh, apply };

/// Square, with random columns in each row. A value is its column plus a fraction for its row.
struct sort_work {
  explicit sort_work(const std::vector<int>& lengths) : n(static_cast<int>(lengths.size())) {
    problems::random_source random(1);
    for (int row = 0; row < n; ++row) {
      for (int k = 0; k < lengths[row]; ++k) {
        columns.push_back(static_cast<int>(random.below(n)));
        values.push_back(value_at(row, columns.back()));
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
    sorted = columns;
    for (int row = 0; row < n; ++row)
      std::sort(sorted.begin() + offsets[row], sorted.begin() + offsets[row + 1]);
  }

  double value_at(int row, int column) const { return column + static_cast<double>(row) / n; }

  bool is_sorted_by(const std::vector<int>& new_columns, const std::vector<double>& moved) const {
    for (int row = 0; row < n; ++row)
      for (int e = offsets[row]; e < offsets[row + 1]; ++e)
        if (moved[e] != value_at(row, sorted[e])) return false;
    return new_columns == sorted;
  }

  int n;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<int> sorted;
};

}  // namespace clsolve::bench
