#include "solver/new_values.hpp"

#include "codegen/solver_families.hpp"
#include "core/entries.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {

bool suits_device_refresh(const csr_ref& own) {
  // A work-item passes over a whole row.
  constexpr extent longest_row = 4096;
  return own.entries > 0 && own.longest_row <= longest_row;
}

std::optional<matrix_facts> inspect_on_device(executor& exec, const csr_ref& given,
                                              const csr_ref& own, const matrix_facts& before) {
  if (given.rows != own.rows || given.cols != own.cols || given.entries != own.entries)
    return std::nullopt;
  check_arrays(exec, given);
  const element_type type = own.values.type;
  const scratch found(exec, element_type::int32, value_word::count);
  const scratch column_sizes(exec, element_type::int32, own.rows);
  const program_key key = csr_key(families::new_values, given);
  clear(exec, key, found.ref());
  clear(exec, key, column_sizes.ref());

  const grid groups{groups_for(exec, families::new_values, own.rows)};
  if (given.offsets.memory != own.offsets.memory)
    launch_on_rows(exec, key, "compare_patterns", groups, given, argument::array(given.columns),
                   own.entries, own.offsets.memory, own.columns.memory, found.memory());
  launch(exec, key, "inspect_values", groups,
         {own.rows, own.offsets.memory, own.columns.memory, argument::array(given.values),
          own.values.memory, argument(type, mirror_noise(type)), column_sizes.memory(),
          found.memory()});
  launch(exec, key, "inspect_columns", groups, {own.rows, column_sizes.memory(), found.memory()});

  const index_list words = download<std::int32_t>(exec, found.ref());
  const auto has = [&](int flag) { return (words[value_word::flags] & flag) != 0; };
  const auto is_uneven_from = [&](int word) {
    return is_uneven(from_leading_bits(static_cast<std::int32_t>(max_index - words[word]), type),
                     from_leading_bits(words[word + 1], type));
  };
  using namespace value_flag;
  if (has(other_pattern) || has(not_finite) || !has(grounded) ||
      (before.hermitian && has(unmirrored)) || (has(zero_diagonal) && has(lost_entry)))
    return std::nullopt;
  return matrix_facts{.size = own.rows,
                      .nonzeros = words[value_word::nonzeros],
                      .lower_triangular = !has(above_diagonal),
                      .upper_triangular = !has(below_diagonal),
                      .full_diagonal = !has(zero_diagonal),
                      .hermitian = !has(unmirrored),
                      .symmetric = is_complex(type) ? before.symmetric : !has(unmirrored),
                      .strong_diagonal = before.strong_diagonal && !has(zero_diagonal),
                      .positive_diagonal = !has(not_positive),
                      .badly_scaled = is_uneven_from(value_word::row_sizes) ||
                                      is_uneven_from(value_word::column_sizes),
                      .m_matrix_sign = (has(not_positive | positive_link) ? 0 : 1) -
                                       (has(not_negative | negative_link) ? 0 : 1)};
}

void prepare_values(executor& exec, const csr_ref& own, const preparation_maps& maps,
                    const csr_ref& prepared) {
  launch_loop(exec, csr_key(families::new_values, own), "prepare_values", own.rows,
              {own.rows,
               own.offsets.memory,
               own.columns.memory,
               {own.values.memory, own.entries},
               {maps.before->device_order, maps.before->device_scales, maps.after->device_order,
                maps.after->device_scales},
               prepared.offsets.memory,
               prepared.columns.memory,
               prepared.values.memory});
}

}  // namespace clsolve::detail
