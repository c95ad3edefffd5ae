#include <clsolve/detail/distributed.hpp>

#include "core/fail.hpp"
#include "distributed/ghost_rows.hpp"
#include "operator/operator.hpp"
#include "runtime/validation.hpp"
#include "sparse/bsr.hpp"

namespace clsolve::detail {
namespace {

/// The product with a rank's rows, which have columns for its ghosts.
class ghosted_product : public operator_base {
 public:
  ghosted_product(executor& exec, extent size, halo unknowns = {}, operator_ref rows = nullptr)
      : operator_base(size, size, exec.shared_from_this()),
        unknowns_(std::move(unknowns)),
        own_rows_(std::move(rows)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    if (unknowns_.ranks().is_alone()) return own_rows_->apply(exec, b, x);
    for (extent j = 0; j < b.cols; ++j)
      own_rows_->apply(exec, ghosted_vector(exec, unknowns_, b.column(j)).ref(), x.column(j));
  }
  halo ghosts() const override { return unknowns_; }
  operator_ref for_iterations(executor& exec) override {
    return std::make_shared<ghosted_product>(exec, rows(), unknowns_,
                                             own_rows_->for_iterations(exec));
  }

 protected:
  void take_rows(halo unknowns, operator_ref rows) {
    unknowns_ = std::move(unknowns);
    own_rows_ = std::move(rows);
  }

 private:
  halo unknowns_;
  operator_ref own_rows_;
};

std::span<const std::int32_t> columns_in(const host_rows& a, extent row) {
  if (a.offsets == nullptr) return {};
  return {a.columns + a.offsets[row], a.columns + a.offsets[row + 1]};
}

/// The most consecutive rows that mostly have the same columns, on every rank.
extent find_node_size(const rank_group& ranks, const split_rows& a) {
  constexpr extent samples = 64;
  for (extent size = largest_block; size > 1; --size) {
    const extent nodes = a.rows / size;
    extent balance = 0;
    for (extent node = 0; node < nodes; node += ceil_div(nodes, samples)) {
      bool is_alike = true;
      for (extent i = node * size + 1; i < (node + 1) * size; ++i)
        is_alike = is_alike && std::ranges::equal(columns_in(a.own, i), columns_in(a.own, i - 1));
      balance += is_alike ? 1 : -1;
    }
    if (ranks.total(balance) > 0 && !ranks.any(a.rows % size != 0)) return size;
  }
  return 1;
}

/// Writes an array of elements of this size, in which each row has those of its two parts in turn.
void join_rows(const split_rows& a, const void* own, const void* others, extent size, void* to) {
  auto* next = static_cast<std::byte*>(to);
  const auto append = [&](const host_rows& part, const void* from, extent i) {
    if (part.offsets == nullptr) return;
    const auto* bytes = static_cast<const std::byte*>(from);
    next = std::copy(bytes + part.offsets[i] * size, bytes + part.offsets[i + 1] * size, next);
  };
  for (extent i = 0; i < a.rows; ++i) {
    append(a.own, own, i);
    append(a.others, others, i);
  }
}

/// Its ghosts are whole nodes. It also has their rows, as far as it has the columns, since
/// multigrid and the verdict look at the entries that mirror its own.
class distributed_product final : public ghosted_product {
 public:
  distributed_product(executor& exec, const rank_group& ranks, const split_rows& a)
      : ghosted_product(exec, a.rows) {
    const passing_workspace temporaries(exec);
    const extent size = ranks.is_alone() ? 1 : node_size(ranks, a);
    ghost_numbering nodes(ranks, a.rows / size);
    index_list numbers;
    for (const remote_index& ghost : a.ghosts) {
      const extent node =
          nodes.number_of({ghost.rank, static_cast<std::int32_t>(ghost.index / size)});
      numbers.push_back(static_cast<std::int32_t>(node * size + ghost.index % size));
    }
    const halo unknowns = nodes.close(exec).widened(size);
    ghost_numbering columns = ghost_numbering::of(unknowns, a.rows);

    plain_csr pattern = own_pattern(exec, a, numbers);
    entries_ = add_ghost_rows(exec, pattern, unknowns, columns);
    offsets_ = kept_copy(exec, pattern.offsets);
    columns_ = kept_copy(exec, pattern.columns);
    values_ = {exec, a.type, pattern.entries};
    ask_for_huge_pages(exec, values_);
    all_ = {pattern.rows,  pattern.rows,     offsets_.ref(),  columns_.ref(),
            values_.ref(), index_base::zero, pattern.entries, pattern.longest_row};
    take_rows(unknowns, csr_operator(unknowns.own_rows(exec, all_)));
    write_values(a);
  }

  stored_entries stored() const override { return bsr_ref{all_, 1}; }

  void write_values(const split_rows& a) {
    fill_on_host(*owner(), entries_.own_part(values_.ref()), [&](void* to) {
      join_rows(a, a.own.values, a.others.values, size_of(a.type), to);
    });
    entries_.share(*owner(), values_.ref());
  }

 private:
  static extent node_size(const rank_group& ranks, const split_rows& a) {
    const extent size = a.block_size.value_or(0);
    require(!ranks.any(static_cast<double>(size) != ranks.largest(static_cast<double>(size))),
            "the ranks have different block sizes");
    if (!a.block_size) return find_node_size(ranks, a);
    check_block_size(size, 1,
                     {.rows = a.rows, .cols = a.rows, .offsets = {}, .columns = {}, .values = {}});
    return size;
  }

  /// `numbers` has that of each of the given ghosts.
  static plain_csr own_pattern(executor& exec, const split_rows& a, const index_list& numbers) {
    plain_csr made(exec, a.rows, a.rows);
    auto offsets = index_list::filled(a.rows + 1);
    index_list renumbered;
    for (extent i = 0; i < a.rows; ++i) {
      for (const std::int32_t j : columns_in(a.others, i)) renumbered.push_back(numbers[j]);
      made.entries = extent{a.own.offsets[i + 1]} + renumbered.count();
      if (made.entries > max_index)
        fail(error_code::unsupported, "a rank's rows are limited to {} entries", max_index);
      offsets[i + 1] = static_cast<std::int32_t>(made.entries);
      made.longest_row = std::max<extent>(made.longest_row, offsets[i + 1] - offsets[i]);
    }
    upload(exec, offsets.data(), made.offsets);
    made.borrow_columns(exec);
    fill_on_host(exec, made.columns, [&](void* to) {
      join_rows(a, a.own.columns, renumbered.data(), size_of(element_type::int32), to);
    });
    return made;
  }

  device_array offsets_;
  device_array columns_;
  device_array values_;
  csr_ref all_;
  halo entries_;
};

}  // namespace

operator_ref distributed_matrix(executor& exec, const rank_group& ranks, const split_rows& rows) {
  check_type(exec, rows.type);
  return std::make_shared<distributed_product>(exec, ranks, rows);
}

void write_values(const operator_ref& a, const split_rows& rows) {
  dynamic_cast<distributed_product&>(*a).write_values(rows);
}

matrix_ref values_of(const operator_ref& a) { return std::get<bsr_ref>(a->stored()).blocks.values; }

}  // namespace clsolve::detail
