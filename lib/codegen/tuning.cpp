#include "codegen/tuning.hpp"

#include "codegen/family.hpp"
#include "core/fail.hpp"

namespace clsolve::detail {
namespace {

template <auto Field>
constexpr tunable field_row(std::string_view name, value_range range, trial_values cpu_trials = {},
                            trial_values gpu_trials = {},
                            tuning_workload workload = tuning_workload::dense) {
  return {name, range, 0, 0, cpu_trials, gpu_trials, workload, false, access_to<Field>()};
}

using fields = device_profile;

/// Those likeliest to matter come first, since the tuner's time may run out.
constexpr std::array profile_fields{
    field_row<&fields::one_launch>("one_launch", {0, 1}, {0, 1}, {0, 1}, tuning_workload::sparse),
    field_row<&fields::accumulator_bytes>("accumulator_bytes", powers_of_two(16, 512), {},
                                          {64, 128, 256, 512}),
    field_row<&fields::group_size>("group_size", powers_of_two(1, 512), {}, {64, 128, 256, 512},
                                   tuning_workload::both),
    field_row<&fields::vector_bytes>("vector_bytes", powers_of_two(16, 64), {16, 32, 64}),
    field_row<&fields::vector_registers>("vector_registers", {8, 128}, {16, 32}),
    field_row<&fields::task_size>("task_size", {1, 1 << 30}, {2048, 4096, 8192, 32768}, {},
                                  tuning_workload::both),
    field_row<&fields::update_depth>("update_depth", {1, 4096}, {128, 256, 384}, {128, 256, 512}),
    field_row<&fields::update_rows>("update_rows", {1, 4096}, {96, 192, 384}),
    field_row<&fields::panel_width>("panel_width", {1, 256}, {16, 32, 64}, {8, 16, 32}),
    field_row<&fields::diagonal_block>("diagonal_block", {1, 4096}, {128, 256, 512},
                                       {64, 128, 256}),
    field_row<&fields::clblast_crossover>("clblast_crossover", {0, 1 << 30}),
    field_row<&fields::widest_team>("widest_team", powers_of_two(1, 512)),
    field_row<&fields::vector_block>("vector_block", {1, 4096}),
    field_row<&fields::small_order>("small_order", {0, 32}),
    field_row<&fields::wait_limit>("wait_limit", {0, 1 << 30}),
    field_row<&fields::compute_units>("compute_units", {1, 1 << 16}),
    field_row<&fields::local_memory>("local_memory", {least_local_memory, 1 << 30}),
    field_row<&fields::memory_rate>("memory_rate", {0, max_index}),
    field_row<&fields::single_rate>("single_rate", {0, max_index}),
    field_row<&fields::double_rate>("double_rate", {0, max_index}),
    field_row<&fields::launch_time>("launch_time", {0, max_index}),
    field_row<&fields::launch_work>("launch_work", {1024, std::numeric_limits<extent>::max()})};

}  // namespace

std::vector<const tunable*> all_tunables() {
  std::vector<const tunable*> all;
  const auto add = [&](const tunable* row) {
    if (row != nullptr && std::ranges::count(all, row) == 0) all.push_back(row);
  };
  for (const tunable& field : profile_fields) add(&field);
  for (const family* kernels : all_families()) {
    add(kernels->group_size);
    for (const tunable* row : kernels->table) add(row);
  }
  add(&groups_per_unit);
  add(&use_sub_groups);
  return all;
}

const tunable* tunable_named(std::string_view name) {
  const std::vector<const tunable*> all = all_tunables();
  const auto found = std::ranges::find(all, name, &tunable::name);
  return found == all.end() ? nullptr : *found;
}

void require_groups_within(const device_profile& profile, extent limit, std::string_view why) {
  if (profile.shape == kernel_shape::cpu) return;
  for (const tunable* row : all_tunables())
    if (row->is_group_size || row->name == "group_size")
      require(row->value_in(profile) <= limit, "the profile's {} is {}, {}", row->name,
              row->value_in(profile), why);
}

void validate(const device_profile& profile) {
  for (const tunable* row : all_tunables())
    if (const std::optional<extent> given = row->given_in(profile)) row->check(*given);
  require_groups_within(profile, profile.local_memory / 64,
                        "but its local_memory must be at least 64 bytes for each work-item");
}

}  // namespace clsolve::detail

namespace clsolve {

std::vector<tuning_parameter> list_tuning(const device_profile& profile) {
  const bool cpu = profile.shape == kernel_shape::cpu;
  std::vector<tuning_parameter> list;
  for (const detail::tunable* row : detail::all_tunables()) {
    const bool used = cpu ? row->cpu_default > 0 : row->gpu_default > 0 || row->is_group_size;
    if (!used && !row->is_field()) continue;
    const std::span<const int> trials = (cpu ? row->cpu_trials : row->gpu_trials).list();
    list.emplace_back(std::string(row->name), row->value_in(profile),
                      std::vector<std::int64_t>(trials.begin(), trials.end()), row->workload);
  }
  return list;
}

void set_tuning(device_profile& profile, std::string_view name, std::int64_t value) {
  const detail::tunable* row = detail::tunable_named(name);
  if (row == nullptr)
    detail::fail(error_code::invalid_argument, "a profile has no parameter '{}'", name);
  row->set_in(profile, value);
}

}  // namespace clsolve
