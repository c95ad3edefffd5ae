#include "solver/survey.hpp"

#include "core/entries.hpp"

#include <numbers>
#include <utility>

namespace clsolve::detail {
namespace {

constexpr extent most_sampled = 1000;

/// A search of this many vertices costs little beside any method.
extent most_searched(extent size) { return std::clamp<extent>(size / 6, 2000, 30000); }

/// The sizes of the levels round `root`, up to the one that passes `most_searched` vertices.
template <class T>
index_list levels_from(const host_matrix<T>& a, std::int32_t root, list<char>& seen) {
  // An ordering puts such a row last, where it adds little fill.
  const double dense = std::max(16.0, 10 * std::sqrt(static_cast<double>(a.rows())));
  const std::int32_t* offsets = a.offsets().data();
  index_list reached{root};
  index_list sizes;
  seen[root] = 1;
  for (std::int32_t next = 0; next < reached.count();) {
    const std::int32_t end = reached.count();
    sizes.push_back(end - next);
    if (end > most_searched(a.rows())) break;
    for (; next < end; ++next) {
      const std::int32_t row = reached[next];
      if (offsets[row + 1] - offsets[row] > dense) continue;
      for (std::int32_t e = offsets[row]; e < offsets[row + 1]; ++e) {
        const std::int32_t j = a.columns()[to_size(e)];
        if (std::exchange(seen[j], 1) == 0) reached.push_back(j);
      }
    }
  }
  return sizes;
}

extent total_of_levels(const index_list& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

/// The level that holds the vertex which is reached as number `count`, and the vertices before its
/// middle.
std::pair<double, double> level_at(const index_list& sizes, double count) {
  double before = 0;
  for (const double size : sizes) {
    if (before + size >= count) return {size, before + size / 2};
    before += size;
  }
  return {1, 1};
}

template <class T>
void survey_graph(const host_matrix<T>& a, matrix_survey& found) {
  auto seen = list<char>::filled(a.rows());
  index_list sizes;
  extent searched = 0;
  for (std::int32_t root = 0; root < a.rows() && searched <= most_searched(a.rows()); ++root) {
    if (seen[root] != 0) continue;
    index_list part = levels_from(a, root, seen);
    searched += total_of_levels(part);
    if (total_of_levels(part) > total_of_levels(sizes)) sizes = std::move(part);
  }
  if (sizes.empty()) return;
  // The levels widen until half of the vertices have been reached.
  const auto reached = static_cast<double>(total_of_levels(sizes));
  const bool cut_short = total_of_levels(sizes) > most_searched(a.rows());
  const double half = (cut_short ? static_cast<double>(a.rows()) : reached) / 2;
  const auto [late, before_late] = level_at(sizes, std::min(reached, half));
  const auto [early, before_early] = level_at(sizes, before_late / 16);
  if (before_late > before_early)
    found.growth =
        std::clamp(std::log(late / early) / std::log(before_late / before_early), 0.0, 1.0);
  found.widest_level =
      std::max<double>(std::ranges::max(sizes), late * std::pow(half / before_late, found.growth));
  // In a small network the levels have stopped growing by the time that they are measured.
  if (found.widest_level > static_cast<double>(a.rows()) / 5) found.growth = 1;
}

/// Rows in steps of an irrational length, which falls in with no numbering of a grid.
index_list sample_of_rows(extent size) {
  index_list rows = counting_up(static_cast<std::int32_t>(std::min(size, most_sampled)));
  if (size <= most_sampled) return rows;
  for (std::int32_t& row : rows)
    row = static_cast<std::int32_t>(std::fmod(row * std::numbers::phi, 1) *
                                    static_cast<double>(size));
  return rows;
}

template <class T>
std::span<const std::int32_t> columns_in_row(const host_matrix<T>& a, extent row) {
  return {a.columns().data() + a.offsets()[to_size(row)],
          a.columns().data() + a.offsets()[to_size(row) + 1]};
}

template <class T>
int sign_of_diagonal(const host_matrix<T>& a, extent row) {
  const T diagonal = diagonal_entry(a, row);
  if (diagonal == T()) return 0;
  return std::real(diagonal) < 0 ? -1 : 1;
}

/// The unknowns in a row, up to a node's, that have the same columns.
struct node_figures {
  double size = 1;
  /// Its largest entry for one of those, over the geometric mean of their diagonal entries.
  double coupling = 0;
};

template <class T>
node_figures node_in_row(const host_matrix<T>& a, extent row) {
  constexpr double largest_node = 8;
  constexpr std::size_t longest_row = 512;
  const std::span<const std::int32_t> own = columns_in_row(a, row);
  node_figures found;
  if (own.size() > longest_row) return found;
  const auto root = [&](extent i) { return std::sqrt(size_of_entry(diagonal_entry(a, i))); };
  const T* value = a.values().data() + a.offsets()[to_size(row)];
  for (const std::int32_t j : own) {
    const double entry = size_of_entry(*value++);
    if (j == row || found.size == largest_node || !std::ranges::equal(own, columns_in_row(a, j)))
      continue;
    ++found.size;
    found.coupling = std::max(found.coupling, entry / root(row) / root(j));
  }
  return found;
}

/// Of a row's entries off the diagonal, over the one on it.
struct row_balance {
  double sum = 0;
  double weight = 0;
};

/// With `own_block`, it leaves out the unknowns whose diagonal entries have another sign.
template <class T>
row_balance balance_of(const host_matrix<T>& a, extent row, bool own_block) {
  const int sign = sign_of_diagonal(a, row);
  const T diagonal = diagonal_entry(a, row);
  const T* value = a.values().data() + a.offsets()[to_size(row)];
  row_balance found;
  for (const std::int32_t j : columns_in_row(a, row)) {
    const T entry = *value++ / diagonal;
    if (j == row || (own_block && sign_of_diagonal(a, j) != sign)) continue;
    found.sum += double{std::real(entry)};
    found.weight += double{std::abs(entry)};
  }
  return found;
}

template <class T>
void survey_rows(const host_matrix<T>& a, matrix_survey& found) {
  index_list rows = sample_of_rows(a.rows());
  const double sampled = rows.count();
  int signs = 0;
  for (const std::int32_t row : rows) signs += sign_of_diagonal(a, row);
  std::erase_if(rows, [&](extent row) { return sign_of_diagonal(a, row) != (signs < 0 ? -1 : 1); });
  if (rows.empty()) return;
  const double count = rows.count();
  found.constraints = 1 - count / sampled;

  // Values that were printed with few digits do not sum to zero exactly.
  constexpr double noise = 1e-5;
  double falling = 0;
  double waving = 0;
  double nodes = 0;
  double entries = 0;
  double falling_entries = 0;
  list<double> sums;
  for (const std::int32_t row : rows) {
    const auto [sum, weight] = balance_of(a, row, count < sampled);
    const bool falls = 1 + sum < -noise * weight;
    falling += falls ? 1 : 0;
    waving += falls && weight < 2 ? 1 : 0;
    sums.push_back(std::isfinite(sum) ? 1 + sum : 0);
    const auto length = static_cast<double>(columns_in_row(a, row).size());
    entries += length;
    falling_entries += falls ? length : 0;
    const node_figures node = node_in_row(a, row);
    nodes += 1 / node.size;
    // In an isotropic solid the coupling is at most 1 / (3 - 4 v), where v is Poisson's ratio.
    found.locks = found.locks || node.coupling > 0.75;
  }
  const bool are_vertices =
      falling <= count / 3 && falling_entries * count > 1.5 * entries * falling;
  found.diffusive = falling <= count / 8 || are_vertices;
  found.oscillatory = waving > 0.75 * count;
  std::ranges::sort(sums);
  if (found.diffusive && count == sampled) found.mass = std::max(sums[sums.count() / 2], 0.0);
  found.node_size = count / nodes;
}

template <class T>
matrix_survey surveyed(const host_matrix<T>& a) {
  if (a.is_dense()) return surveyed(a.to_sparse());
  matrix_survey found;
  survey_graph(a, found);
  survey_rows(a, found);
  return found;
}

}  // namespace

matrix_survey survey_of(const any_host_matrix& a) {
  return std::visit([](const auto& m) { return surveyed(m); }, a);
}

}  // namespace clsolve::detail
