#include <clsolve/csr_matrix.hpp>

#include "core/fail.hpp"
#include "sparse/check_csr.hpp"
#include "sparse/plain_csr.hpp"
#include "sparse/scan.hpp"

namespace clsolve::detail {

owned_csr owned_csr::transpose_of(executor& exec, const csr_ref& a, bool conjugated) {
  check_arrays(exec, a);
  require(a.entries <= max_index, "the matrix has {} entries, but a transpose is limited to {}",
          a.entries, max_index);
  owned_csr t;
  t.rows_ = a.cols;
  t.cols_ = a.rows;
  t.offsets_ = {exec, element_type::int32, a.cols + 1};
  t.columns_ = {exec, element_type::int32, a.entries};
  t.values_ = {exec, a.values.type, a.entries};

  const program_key key = csr_key(families::transpose, a);
  const argument columns = argument::array(a.columns);
  clear(exec, key, t.offsets_.ref());
  if (a.entries == 0) return t;
  launch_loop(exec, key, "count_columns", a.entries, {columns, base_of(a), a.entries, t.offsets_});
  scan(exec, key, t.offsets_.ref());
  const device_array places = kept_copy(exec, t.offsets_.ref());
  launch_loop(exec, key, "deal_entries", a.entries,
              {columns, base_of(a), a.entries, argument::array(a.values), conjugated, places,
               t.columns_, t.values_});

  csr_ref numbered = t.ref();
  numbered.cols = a.entries;
  numbered = checked(exec, numbered);
  t.longest_row_ = numbered.longest_row;
  sort_rows(exec, numbered, std::nullopt);

  const device_array ends(exec, element_type::int32, a.entries + 1);
  clear(exec, key, ends.ref());
  launch_loop(exec, key, "count_ends", a.rows,
              {argument::array(a.offsets), base_of(a), a.rows, ends});
  scan(exec, key, ends.ref());
  launch_loop(exec, key, "name_rows", a.entries, {a.entries, ends, t.columns_});
  return t;
}

}  // namespace clsolve::detail
