#include "direct/front_border.hpp"

#include "codegen/direct_families.hpp"
#include "core/entries.hpp"
#include "direct/front_factors.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

index_list selection_of(extent size, const index_list& kept) {
  index_list selection = counting_up(static_cast<std::int32_t>(size));
  for (std::int32_t k = 0; k < kept.count(); ++k) selection[kept[k]] = selection.count() + k;
  return selection;
}

}  // namespace

front_border::front_border(executor& exec, const any_host_matrix& whole,
                           const index_list& kept_unknowns)
    : values(std::visit(
          [&](const auto& m) {
            return device_array(exec, type_of(whole), std::ssize(m.values()), m.values().data());
          },
          whole)),
      kept(device_copy(exec, kept_unknowns)),
      selection(device_copy(exec, selection_of(order_of(whole), kept_unknowns))),
      complement(exec, type_of(whole), std::ssize(kept_unknowns) * std::ssize(kept_unknowns)) {}

void front_border::mask(executor& exec, const csr_ref& masked) const {
  launch_loop(exec, {families::front_border, masked.values.type}, "mask_kept", masked.entries,
              {masked.rows,
               masked.offsets.memory,
               masked.columns.memory,
               {selection, values},
               {masked.values.memory, masked.entries}});
}

extent front_border::bytes() const {
  return bytes_of(values) + bytes_of(kept) + bytes_of(selection) + bytes_of(complement);
}

void mask_kept(any_host_matrix& a, const index_list& kept) {
  const extent n = order_of(a);
  const index_list selection = selection_of(n, kept);
  std::visit(
      [&]<class T>(host_matrix<T>& m) {
        std::vector<T> masked = with_room_for<T>(m.values().size());
        m.for_each([&](extent i, extent j, const T& value) {
          const T of_identity = i == j ? T(1) : T();
          masked.push_back(selection[i] < n && selection[j] < n ? value : of_identity);
        });
        m.swap_values(masked);
      },
      a);
}

void front_factors::take_complement() const {
  const program_key key{families::front_border, outline_.type};
  const extent fronts = bytes_of(fronts_) / extent{sizeof(front_record)};
  const extent size = border_->complement.ref().rows;
  launch_loop(*exec_, key, "take_complement", size,
              {heap(),
               fronts_,
               fronts,
               outline_.sides(),
               outline_.hermitian,
               {border_->kept, lists_.column_places, scales_},
               {border_->complement.ref().memory, size}});
  const extent entries = outline_.figures.entries;
  launch(*exec_, key, "clear_border",
         {.x = std::min(groups_for(*exec_, families::front_border, entries), fronts),
          .y = exec_->target(outline_.type).cpu() ? 1 : 16,
          .work = static_cast<double>(entries)},
         {heap(), fronts_, fronts, outline_.sides(), {lists_.rows, pivots_, scales_}});
}

}  // namespace clsolve::detail
