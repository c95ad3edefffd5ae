#include "direct/whole_matrix.hpp"

#include "blas/vector.hpp"
#include "codegen/direct_families.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "graph/adjacency.hpp"
#include "operator/operator.hpp"
#include "runtime/transfer.hpp"
#include "sparse/pattern.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

struct pattern_facts {
  bool has_lower = false;
  bool has_upper = false;
  /// Whether each row's columns rise.
  bool is_clean = true;

  explicit pattern_facts(const read_entries& a) {
    a.for_each([&](std::int32_t i, std::int32_t j, std::int32_t e) {
      has_lower = has_lower || j < i;
      has_upper = has_upper || j > i;
      is_clean = is_clean && (e == a.offsets[to_size(i)] || a.columns[to_size(e - 1)] < j);
    });
  }
  bool is_mirrored_for(given_part part) const {
    return part == given_part::lower || (part != given_part::all && has_lower != has_upper);
  }
};

/// An entry of a row: its column and its source.
using sourced = std::pair<std::int32_t, std::int32_t>;

/// The entries row by row, sorted. `ends` gets where each row ends.
list<sourced> sorted_entries(const read_entries& a, bool mirrored, index_list& ends) {
  const auto for_each_entry = [&](auto visit) {
    a.for_each([&](std::int32_t i, std::int32_t j, std::int32_t e) {
      visit(i, sourced{j, e});
      if (mirrored && i != j) visit(j, sourced{i, conjugate_of_row(e)});
    });
  };
  if ((mirrored ? 2 : 1) * std::ssize(a.columns) >= max_index)
    fail(error_code::unsupported, "the whole matrix is limited to {} entries", max_index - 1);
  ends = index_list::filled(a.size() + 1);
  for_each_entry([&](std::int32_t row, sourced /*entry*/) { ++ends[row + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  auto entries = list<sourced>::filled(ends.back());
  for_each_entry([&](std::int32_t row, sourced entry) { entries[ends[row]++] = entry; });
  for (std::int32_t row = 0; row < a.size(); ++row) {
    const std::span own(entries.begin() + (row == 0 ? 0 : ends[row - 1]),
                        entries.begin() + ends[row]);
    if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
  }
  return entries;
}

template <class T>
whole_matrix rebuilt(const read_entries& a, const std::vector<T>& given, bool mirrored,
                     bool hermitian) {
  index_list ends;
  const list<sourced> entries = sorted_entries(a, mirrored, ends);
  whole_matrix made{{}, std::ssize(a.columns)};
  index_list offsets{0};
  index_list columns;
  std::vector<T> values;
  for (index_list* one : {&columns, &made.starts, &made.sources}) one->reserve(entries.size() + 1);
  values.reserve(entries.size());
  for (std::int32_t row = 0, k = 0; row < a.size(); ++row) {
    for (; k < ends[row]; ++k) {
      const auto [column, source] = entries[k];
      if (columns.count() == offsets.back() || columns.back() != column) {
        columns.push_back(column);
        values.emplace_back();
        made.starts.push_back(k);
      }
      const T& value = given[to_size(source < 0 ? conjugate_of_row(source) : source)];
      values.back() += source < 0 ? mirror_image(value, hermitian) : value;
      made.sources.push_back(source);
    }
    offsets.push_back(columns.count());
  }
  made.starts.push_back(entries.count());
  if (columns.size() == entries.size()) made.starts = index_list();
  made.matrix = host_matrix<T>::csr(a.size(), a.size(), std::move(offsets), std::move(columns),
                                    std::move(values));
  return made;
}

}  // namespace

whole_matrix whole_of(any_host_matrix a, given_part part, bool hermitian) {
  return std::visit(
      [&]<class T>(host_matrix<T>& m) {
        require(m.rows() == m.cols(), "the matrix is {} by {}, but it must be square", m.rows(),
                m.cols());
        if (m.is_dense()) m = m.to_sparse();
        const read_entries stored{m.offsets(), m.columns(), part == given_part::lower};
        if (part != given_part::all && pattern_facts(stored).is_mirrored_for(part))
          return rebuilt(stored, m.values(), true, hermitian);
        const extent entries = std::ssize(m.values());
        return whole_matrix{std::move(m), entries};
      },
      a);
}

whole_matrix whole_of(executor& exec, const csr_ref& a, given_part part, bool hermitian) {
  stored_pattern read = read_stored_pattern(exec, a);
  check_values(exec, a.values, a.entries);
  const read_entries stored{read.offsets, read.columns, part == given_part::lower};
  const pattern_facts facts(stored);
  return with_scalar_type(a.values.type, [&]<class T>(T) {
    std::vector<T> values = download<T>(exec, row_range(a.values, 0, a.entries));
    if (!facts.is_clean || facts.is_mirrored_for(part))
      return rebuilt(stored, values, facts.is_mirrored_for(part), hermitian);
    return whole_matrix{host_matrix<T>::csr(a.rows, a.cols, std::move(read.offsets),
                                            std::move(read.columns), std::move(values)),
                        a.entries};
  });
}

void store_diagonal(whole_matrix& a, const index_list& rows) {
  std::visit(
      [&]<class T>(host_matrix<T>& m) {
        const read_entries old{m.offsets(), m.columns()};
        auto lacks = list<char>::filled(old.size());
        for (const std::int32_t i : rows)
          lacks[i] = std::ranges::binary_search(old.of(i), i) ? 0 : 1;
        if (std::ranges::count(lacks, 1) == 0) return;
        const auto count = static_cast<std::int32_t>(m.values().size());
        if (a.sources.empty()) a.sources = counting_up(count);
        if (a.starts.empty()) a.starts = counting_up(count + 1);
        index_list offsets{0};
        index_list columns;
        index_list starts;
        std::vector<T> values;
        const auto add = [&](std::int32_t column, T value, std::int32_t e) {
          columns.push_back(column);
          values.push_back(value);
          starts.push_back(a.starts[e]);
        };
        for (std::int32_t i = 0, e = 0; i < old.size(); ++i) {
          for (const std::int32_t j : old.of(i)) {
            if (j > i && std::exchange(lacks[i], 0) != 0) add(i, T(), e);
            add(j, m.values()[to_size(e)], e);
            ++e;
          }
          if (lacks[i] != 0) add(i, T(), e);
          offsets.push_back(columns.count());
        }
        starts.push_back(a.starts.back());
        a.starts = std::move(starts);
        m = host_matrix<T>::csr(m.rows(), m.cols(), std::move(offsets), std::move(columns),
                                std::move(values));
      },
      a.matrix);
}

extent whole_matrix::device_bytes() const {
  return bytes_of(matrix) +
         (std::ssize(starts) + std::ssize(sources)) * size_of(element_type::int32);
}

value_collector::value_collector(executor& exec, const whole_matrix& a, bool hermitian)
    : given_entries_(a.given_entries),
      hermitian_(hermitian),
      starts_(device_copy(exec, a.starts)),
      sources_(device_copy(exec, a.sources)) {}

void value_collector::collect(executor& exec, const matrix_ref& given,
                              const matrix_ref& values) const {
  check_values(exec, given, given_entries_);
  if (values.empty()) return;
  if (sources_.ref().empty() && starts_.ref().empty())
    return assign(exec, row_range(given, 0, values.rows), values);
  launch_loop(exec, {families::front_values, values.type}, "collect_values", values.rows,
              {values.rows,
               starts_,
               sources_,
               argument::array(given),
               hermitian_,
               {values.memory, values.rows}});
}

index_list value_collector::places_of_given(const executor& exec) const {
  index_list places = counting_up(static_cast<std::int32_t>(given_entries_));
  const index_list sources = download<std::int32_t>(exec, sources_.ref());
  const index_list starts = download<std::int32_t>(exec, starts_.ref());
  for (std::int32_t k = 0, e = 0; k < sources.count(); ++k) {
    while (starts.empty() ? e < k : starts[e + 1] <= k) ++e;
    if (sources[k] >= 0) places[sources[k]] = e;
  }
  return places;
}

extent value_collector::bytes() const { return bytes_of(starts_) + bytes_of(sources_); }

}  // namespace clsolve::detail
