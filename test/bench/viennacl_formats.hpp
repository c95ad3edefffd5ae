#pragma once

#include "bench/sparse_work.hpp"

#include <viennacl/compressed_compressed_matrix.hpp>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/coordinate_matrix.hpp>
#include <viennacl/ell_matrix.hpp>
#include <viennacl/hyb_matrix.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/sliced_ell_matrix.hpp>

#include <chrono>
#include <functional>
#include <map>

// ViennaCL's sparse formats behind one type, so that each of its solvers is compiled once.

namespace clsolve::bench {

/// What ViennaCL's solvers take as a matrix-free operator.
struct viennacl_matrix {
  using vector = viennacl::vector_base<double>;

  std::size_t size1() const { return rows; }

  std::size_t rows;
  std::function<void(const vector& x, vector& y)> apply;
};

struct viennacl_format {
  const char* name;
  viennacl_matrix (*store)(const host_matrix<double>& a);
};

template <class Matrix>
viennacl_matrix stored_as(const host_matrix<double>& a) {
  std::vector<std::map<unsigned, double>> rows(a.rows());
  a.for_each([&](int64_t i, int64_t j, double value) { rows[i].emplace(j, value); });
  const auto matrix = std::make_shared<Matrix>();
  viennacl::copy(rows, *matrix);
  return {rows.size(), [=](const viennacl_matrix::vector& x, viennacl_matrix::vector& y) {
            y = viennacl::linalg::prod(*matrix, x);
          }};
}

/// Plain CSR comes first.
inline std::span<const viennacl_format> viennacl_formats() {
  using namespace viennacl;
  static constexpr auto all = std::to_array<viennacl_format>(
      {{"CSR", stored_as<compressed_matrix<double>>},
       {"CSR padded to 4", stored_as<compressed_matrix<double, 4>>},
       {"CSR padded to 8", stored_as<compressed_matrix<double, 8>>},
       {"compressed CSR", stored_as<compressed_compressed_matrix<double>>},
       {"COO", stored_as<coordinate_matrix<double>>},
       {"ELL", stored_as<ell_matrix<double>>},
       {"sliced ELL", stored_as<sliced_ell_matrix<double>>},
       {"HYB", stored_as<hyb_matrix<double>>}});
  return all;
}

/// The format whose product with `a` is right in the least time.
inline const viennacl_format& fastest_viennacl_format(const host_matrix<double>& a) {
  const operator_work work(a, false);
  viennacl::vector<double> x(work.b.size());
  viennacl::fast_copy(work.b, x);
  const viennacl_format* best = &viennacl_formats().front();
  auto least = std::chrono::steady_clock::duration::max();
  for (const viennacl_format& format : viennacl_formats()) {
    const viennacl_matrix stored = format.store(a);
    viennacl::vector<double> y = x;
    auto time = std::chrono::steady_clock::duration::max();
    for (int run = 0; run < 10; ++run) {
      const auto start = std::chrono::steady_clock::now();
      stored.apply(x, y);
      viennacl::backend::finish();
      time = std::min(time, std::chrono::steady_clock::now() - start);
    }
    std::vector<double> result(y.size());
    viennacl::fast_copy(y, result);
    if (time >= least || !work.gives(result)) continue;
    best = &format;
    least = time;
  }
  return *best;
}

}  // namespace clsolve::bench
