#pragma once

#include "support/operand.hpp"

namespace clsolve::test {

/// A sparse matrix as a caller might store it: rows in any order, and with duplicates.
template <class T>
using stored_rows = std::vector<std::vector<std::pair<extent, T>>>;

/// `rows` on the device, in buffers of exactly the size needed.
template <class T, class Index = std::int32_t>
struct csr_operand {
  csr_operand(const context& ctx, const stored_rows<T>& rows, extent cols,
              index_base base = index_base::zero)
      : csr_operand(ctx, flatten(rows, base == index_base::one ? 1 : 0), cols, base) {}

  buffer<Index> offsets;
  buffer<Index> columns;
  buffer<T> values;
  csr_view<T> view;

 private:
  using arrays = std::tuple<std::vector<Index>, std::vector<Index>, std::vector<T>>;

  csr_operand(const context& ctx, const arrays& a, extent cols, index_base base)
      : offsets(ctx, std::get<0>(a)),
        columns(ctx, std::get<1>(a)),
        values(ctx, std::get<2>(a)),
        view(csr_view<T>::wrap(ctx, offsets.size() - 1, cols, offsets, columns, values, base)) {}

  static arrays flatten(const stored_rows<T>& rows, extent base) {
    arrays a;
    auto& [starts, indices, entries] = a;
    starts.push_back(static_cast<Index>(base));
    for (const auto& row : rows) {
      for (const auto& [column, value] : row) {
        indices.push_back(static_cast<Index>(column + base));
        entries.push_back(value);
      }
      starts.push_back(static_cast<Index>(std::ssize(indices) + base));
    }
    return a;
  }
};

/// An index type for each scalar type, so that the four cases of a test cover all three.
template <class T>
using index_for =
    std::tuple_element_t<type_number<T>,
                         std::tuple<std::uint32_t, std::int32_t, std::int32_t, std::int64_t>>;
template <class T>
constexpr index_base base_for = is_complex<T> ? index_base::one : index_base::zero;

template <class T>
table to_table(const stored_rows<T>& rows, extent cols) {
  table a(std::ssize(rows), cols);
  for (extent i = 0; i < a.rows(); ++i)
    for (const auto& [column, value] : rows[i]) a(i, column) += number(value);
  return a;
}

/// Up to `most` entries in each row, unsorted. Values are multiples of 1/64, so that the sum of
/// duplicates is exact. With `dominant`, a diagonal entry is added that outweighs the others.
template <class T>
stored_rows<T> random_rows(random_source& random, extent rows, extent cols, extent most,
                           bool dominant) {
  const auto part = [&] { return static_cast<long double>(random.below(127) - 63) / 64; };
  stored_rows<T> a(rows);
  for (extent i = 0; i < rows; ++i) {
    for (extent k = random.below(most + 1); k > 0; --k)
      a[i].emplace_back(random.below(cols), narrow<T>({part(), part()}));
    if (dominant)
      a[i].emplace(a[i].begin() + random.below(std::ssize(a[i]) + 1), i,
                   narrow<T>({2.0L * most + 1 + part(), part()}));
  }
  return a;
}

/// Hermitian and diagonally dominant, and so positive definite. Rows are unsorted.
template <class T>
stored_rows<T> random_hermitian(random_source& random, extent n, extent most) {
  stored_rows<T> a(n);
  const stored_rows<T> half = random_rows<T>(random, n, n, most / 2, false);
  for (extent i = 0; i < n; ++i) {
    for (const auto& [j, value] : half[i]) {
      a[i].emplace_back(j, value);
      a[j].emplace_back(i, narrow<T>(std::conj(number(value))));
    }
  }
  for (extent i = 0; i < n; ++i) a[i].emplace_back(i, narrow<T>(2.0L * a[i].size() + 1));
  return a;
}

template <class T>
host_matrix<T> to_host_matrix(const stored_rows<T>& rows) {
  std::vector<triplet<T>> entries;
  for (std::int32_t i = 0; i < std::ssize(rows); ++i)
    for (const auto& [j, value] : rows[i])
      entries.push_back({i, static_cast<std::int32_t>(j), value});
  return host_matrix<T>::sparse(std::ssize(rows), std::ssize(rows), entries);
}

template <class T>
host_matrix<T> sparse(const table& a) {
  std::vector<T> values;
  for (extent j = 0; j < a.cols(); ++j)
    for (extent i = 0; i < a.rows(); ++i) values.push_back(narrow<T>(a(i, j)));
  return host_matrix<T>::dense(a.rows(), a.cols(), values).to_sparse();
}

/// A context on which a small matrix has many tasks.
inline context with_small_tasks(device_profile profile = shared_context().profile()) {
  profile.task_size = 16;
  profile.compute_units = 3;
  return with_profile(profile);
}

template <class T>
stored_rows<T> rows_of(const host_matrix<T>& a) {
  stored_rows<T> rows(a.rows());
  a.for_each([&](extent i, extent j, const T& value) { rows[i].emplace_back(j, value); });
  return rows;
}

}  // namespace clsolve::test
