#include "sparse/check_csr.hpp"

#include "core/fail.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {
namespace {

std::vector<extent> offsets_at(const executor& exec, const csr_ref& a, extent row, extent count) {
  return read_indices<extent>(exec, row_range(a.offsets, row, count));
}

[[noreturn]] void refuse_offsets(const executor& exec, const csr_ref& a, extent row) {
  const std::vector<extent> ends = offsets_at(exec, a, row, 2);
  const std::string where =
      fmt::format("row {} runs from offset {} to {}", row + base_of(a), ends[0], ends[1]);
  require(ends[1] >= ends[0], "{}, but offsets may not fall", where);
  require(ends[1] - ends[0] <= max_index, "{}, but a row is limited to {} entries", where,
          max_index);
  fail(error_code::invalid_argument, "{}, but there are only {} columns and {} values", where,
       a.columns.rows, a.values.rows);
}

[[noreturn]] void refuse_columns(const executor& exec, const csr_ref& a, extent row) {
  const extent base = base_of(a);
  const std::vector<extent> ends = offsets_at(exec, a, row, 2);
  const auto columns =
      read_indices<extent>(exec, row_range(a.columns, ends[0] - base, ends[1] - ends[0]));
  const auto [lowest, highest] = std::ranges::minmax(columns);
  fail(error_code::invalid_argument,
       "row {} has an entry in column {}, but the columns are numbered from {} to {}", row + base,
       lowest < base ? lowest : highest, base, a.cols - 1 + base);
}

void check_description(const csr_ref& a) {
  require(std::min(a.rows, a.cols) >= 0 && std::max(a.rows, a.cols) <= max_index,
          "a sparse matrix cannot be {} by {}; each extent is from 0 to {}", a.rows, a.cols,
          max_index);
  require(is_scalar(a.values.type), "the values must be real or complex");
  require(!is_scalar(a.offsets.type) && a.offsets.type == a.columns.type,
          "the offsets and the columns must have the same index type");
  require(is_contiguous(a.offsets) && is_contiguous(a.columns) && is_contiguous(a.values),
          "the offsets, columns and values must each be contiguous");
  require(a.rows == 0 || a.offsets.rows > a.rows, "{} rows need {} offsets, but there are {}",
          a.rows, a.rows + 1, a.offsets.rows);
}

}  // namespace

void require_square(const csr_ref& a) {
  require(a.rows == a.cols, "the matrix is {} by {}, but it must be square", a.rows, a.cols);
}

void check_arrays(const executor& exec, const csr_ref& a) {
  check_input(exec, a.offsets, "the array of offsets");
  check_input(exec, a.columns, "the array of columns");
  check_input(exec, a.values, "the array of values");
}

csr_ref checked(executor& exec, csr_ref a) {
  check_description(a);
  check_arrays(exec, a);
  if (a.rows > 0) {
    const extent base = base_of(a);
    const extent first = offsets_at(exec, a, 0, 1)[0];
    require(first == base, "row {0} starts at offset {1}, but with index base {0} it must be {0}",
            base, first);

    const program_key key = csr_key(families::check_csr, a);
    const device_array found = device_copy(exec, {max_index, 0});
    launch_on_rows(exec, key, "check_offsets", {groups_for(exec, families::check_csr, a.rows)}, a,
                   std::min(a.columns.rows, a.values.rows), found);
    const auto findings = download<std::int32_t>(exec, found.ref());
    if (findings[0] != max_index) refuse_offsets(exec, a, findings[0]);
    a.longest_row = findings[1];
    a.entries = offsets_at(exec, a, a.rows, 1)[0] - base;

    launch_on_rows(exec, key, "check_columns", {groups_for(exec, families::check_csr, a.entries)},
                   a, argument::array(a.columns), a.cols, found);
    const extent bad_row = download<std::int32_t>(exec, found.ref())[0];
    if (bad_row != max_index) refuse_columns(exec, a, bad_row);
  }
  a.offsets = row_range(a.offsets, 0, a.rows > 0 ? a.rows + 1 : 0);
  a.columns = row_range(a.columns, 0, a.entries);
  a.values = row_range(a.values, 0, a.entries);
  return a;
}

bool has_sorted_rows(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  if (a.longest_row <= 1) return true;
  const device_array falls = device_copy(exec, {0});
  launch_on_rows(exec, csr_key(families::check_csr, a), "count_falls",
                 {groups_for(exec, families::check_csr, a.entries)}, a, argument::array(a.columns),
                 falls);
  return download<std::int32_t>(exec, falls.ref())[0] == 0;
}

}  // namespace clsolve::detail
