#include "bench/peers.hpp"

namespace clsolve::bench {

host_ilu::host_ilu(const host_matrix<double>& a)
    : a_(a), diagonals_(a.rows()), places_(a.rows(), -1), lu_(a.values().size()) {
  const auto columns = a.columns().begin();
  for (int i = 0; i < a.rows(); ++i)
    diagonals_[i] =
        static_cast<int>(std::find(columns + a.offsets()[i], a.columns().end(), i) - columns);
  factor(a.values());
}

void host_ilu::factor(const std::vector<double>& values) {
  const int* offsets = a_.offsets().data();
  const int* columns = a_.columns().data();
  for (int i = 0; i < a_.rows(); ++i) {
    for (int e = offsets[i]; e < offsets[i + 1]; ++e) {
      lu_[e] = values[e];
      places_[columns[e]] = e;
    }
    for (int e = offsets[i]; e < diagonals_[i]; ++e) {
      const int k = columns[e];
      const double multiple = lu_[e] *= lu_[diagonals_[k]];
      for (int f = diagonals_[k] + 1; f < offsets[k + 1]; ++f)
        if (const int at = places_[columns[f]]; at >= 0) lu_[at] -= multiple * lu_[f];
    }
    lu_[diagonals_[i]] = 1 / lu_[diagonals_[i]];
    for (int e = offsets[i]; e < offsets[i + 1]; ++e) places_[columns[e]] = -1;
  }
}

void host_ilu::solve(const std::vector<double>& b, std::vector<double>& x) const {
  const int* offsets = a_.offsets().data();
  const int* columns = a_.columns().data();
  const int n = static_cast<int>(a_.rows());
  for (int i = 0; i < n; ++i) {
    double sum = b[i];
    for (int e = offsets[i]; e < diagonals_[i]; ++e) sum -= lu_[e] * x[columns[e]];
    x[i] = sum;
  }
  for (int i = n - 1; i >= 0; --i) {
    double sum = x[i];
    for (int e = offsets[i + 1] - 1; e > diagonals_[i]; --e) sum -= lu_[e] * x[columns[e]];
    x[i] = sum * lu_[diagonals_[i]];
  }
}

peer host_ilu0(const shared<operator_work>& work, ilu_step step) {
  const auto m = std::make_shared<host_ilu>(work->a);
  const auto x = std::make_shared<std::vector<double>>(work->b);
  const auto solve = [=] { m->solve(work->b, *x); };
  const auto is_right = [=] {
    if (step != ilu_step::apply) solve();
    return work->gives(*x);
  };
  const auto prepare = [=] {
    if (step != ilu_step::apply) m->factor(work->earlier_values());
    *x = work->b;
  };
  if (step == ilu_step::apply) return {"host", {{"serial", prepare, solve, is_right}}};
  return {"host", {{"serial", prepare, [=] { m->factor(work->a.values()); }, is_right}}};
}

peer host_sort(const shared<sort_work>& work) {
  const auto columns = std::make_shared<std::vector<int>>();
  const auto values = std::make_shared<std::vector<double>>();
  const auto prepare = [=] {
    *columns = work->columns;
    *values = work->values;
  };
  const auto run = [=] {
#pragma omp parallel
    {
      std::vector<std::pair<int, double>> entries;
#pragma omp for schedule(dynamic, 256)
      for (int row = 0; row < work->n; ++row) {
        const int start = work->offsets[row];
        entries.resize(work->offsets[row + 1] - start);
        for (int k = 0; k < std::ssize(entries); ++k)
          entries[k] = {(*columns)[start + k], (*values)[start + k]};
        std::ranges::sort(entries, {}, &std::pair<int, double>::first);
        for (int k = 0; k < std::ssize(entries); ++k)
          std::tie((*columns)[start + k], (*values)[start + k]) = entries[k];
      }
    }
  };
  return {"host",
          {{"all cores", prepare, run, [=] { return work->is_sorted_by(*columns, *values); }}}};
}

}  // namespace clsolve::bench
