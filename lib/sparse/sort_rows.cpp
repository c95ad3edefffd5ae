#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

struct entry_arrays {
  matrix_ref columns;
  matrix_ref values;
};

void sort_gpu(executor& exec, const csr_ref& a, entry_arrays spare) {
  entry_arrays current{a.columns, a.values};
  const auto pass = [&](extent width) {
    exec.launch(csr_key(family::sort_rows, a), "sort_pass", {exec.groups_for(a.entries)},
                {a.offsets, a.rows, base_of(a), width, current.columns, current.values,
                 spare.columns, spare.values});
    std::swap(current, spare);
  };
  pass(0);
  // A pass over sorted rows only copies them, which brings the result back to the caller's arrays.
  for (extent width = exec.tiles(a.values.type).sort_run;
       width < a.longest_row || current.columns.memory != a.columns.memory; width *= 2)
    pass(width);
}

}  // namespace

void sort_rows(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  exec.check_output(a.columns, "the array of columns");
  exec.check_output(a.values, "the array of values");
  if (a.longest_row <= 1) return;

  const tiles& t = exec.tiles(a.values.type);
  const extent spare_size = t.cpu && a.longest_row <= t.sort_run ? 0 : a.entries;
  const scratch columns(exec, a.columns.type, spare_size);
  const scratch values(exec, a.values.type, spare_size);
  if (!t.cpu) return sort_gpu(exec, a, {columns.ref(), values.ref()});
  exec.launch(
      csr_key(family::sort_rows, a), "sort_rows", {exec.groups_for(a.entries)},
      {a.offsets, a.rows, base_of(a), a.columns, a.values, columns.memory(), values.memory()});
}

}  // namespace clsolve::detail
