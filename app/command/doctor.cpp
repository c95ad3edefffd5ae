#include <clsolve/tuning.hpp>

#include <clsolve/detail/files.hpp>
#include "command/console.hpp"
#include "command/devices.hpp"
#include "command/outputs.hpp"
#include "command/user_files.hpp"
#include "doctor/measures.hpp"
#include "worker/worker.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace clsolve::command {
namespace {

constexpr const char* gpu_drivers =
    "  NVIDIA: its own driver, with libnvidia-opencl (nvidia-opencl-icd on Debian,\n"
    "          libnvidia-compute-VERSION on Ubuntu)\n"
    "  AMD:    ROCm's OpenCL runtime (rocm-opencl-icd), or Mesa's Rusticl (mesa-opencl-icd)\n"
    "  Intel:  its compute runtime (intel-opencl-icd)\n"
    "On Windows, the GPU maker's own graphics driver has OpenCL.";

/// The doctor's work on the device, in the worker's process. A step is a part of the report and a
/// place in that part's list.
class examiner {
 public:
  explicit examiner(const doctor_options& options)
      : ctx_(open(options)),
        cases_(doctor::family_cases(ctx_)),
        rates_(doctor::rates(ctx_.device())),
        problems_(doctor::built_in_problems(ctx_.device())) {}

  json describe() const {
    json all{{"text", device_text(ctx_.device())}, {"device", device_json(ctx_.device())}};
    for (const device& d : list_devices()) all["devices"].push_back(device_json(d));
    all["profile"]["shape"] = ctx_.profile().shape == kernel_shape::cpu ? "cpu" : "gpu";
    for (const tuning_parameter& p : list_tuning(ctx_.profile()))
      all["profile"][p.name()] = p.value();
    const auto add = [&](const std::string& part, std::size_t place,
                         const std::vector<std::string>& names) {
      all["steps"].push_back({{"part", part}, {"place", place}, {"names", names}});
    };
    for (std::size_t k = 0; k < cases_.size(); ++k) add("families", k, cases_[k].families);
    for (std::size_t k = 0; k < rates_.size(); ++k) add("rates", k, {rates_[k].name});
    for (std::size_t k = 0; k < problems_.size(); ++k) add("problems", k, {problems_[k].name});
    return all;
  }

  json take(const json& step) const {
    if (step["part"] == "families") return check(cases_.at(step["place"]));
    const doctor::measure& m = (step["part"] == "rates" ? rates_ : problems_).at(step["place"]);
    const doctor::measured found = m.run(ctx_);
    json result = judged(found.result);
    result.update({{"value", found.value}, {"unit", m.unit}, {"detail", found.detail}});
    return result;
  }

 private:
  static context open(const doctor_options& options) {
    if (list_devices().empty())
      throw error(error_code::no_device,
                  fmt::format("no OpenCL device was found. Install the driver for your GPU:\n{}\n"
                              "To use the CPU, install PoCL (pocl-opencl-icd).",
                              gpu_drivers));
    return tuned_context(find_device(options.device), {.profile_file = options.profile}, false);
  }

  static json judged(const doctor::comparison& c) {
    return {
        {"passed", c.holds()},
        {"reason", c.holds() ? ""
                             : fmt::format("it differs from the host by {:.2g}, where {:.2g} is "
                                           "allowed",
                                           c.error, c.bound)},
        {"error", c.error},
        {"bound", c.bound}};
  }

  /// The timings show which families ran.
  json check(const doctor::family_case& c) const {
    context_options options{.profile = timed_.profile(), .timings = true};
    if (c.steer) c.steer(*options.profile);
    const context own = context::wrap(timed_.queue(), options);
    json result;
    try {
      result = judged(c.run(own));
    } catch (const error& e) {
      result = {{"passed", false}, {"reason", e.what()}};
    }
    std::set<std::string> launched;
    for (const kernel_timing& kernel : own.timings())
      if (kernel.groups() > 0) launched.insert(kernel.name().substr(0, kernel.name().find('.')));
    result["launched"] = launched;
    return result;
  }

  context ctx_;
  /// A queue that is profiled would slow the measures.
  context timed_ = context::create(ctx_.device(), {.profile = ctx_.profile(), .timings = true});
  std::vector<doctor::family_case> cases_;
  std::vector<doctor::measure> rates_;
  std::vector<doctor::measure> problems_;
};

bool has(const json& list, const std::string& name) {
  return std::ranges::find(list, name, [](const json& item) { return item.get<std::string>(); }) !=
         list.end();
}

std::string comma_list(const json& names) {
  return fmt::to_string(fmt::join(names.get<std::vector<std::string>>(), ", "));
}

std::vector<json> chosen_steps(const json& steps, const std::vector<std::string>& only) {
  const auto is_named = [](const json& step, const std::string& word) {
    return step["part"] == word || has(step["names"], word);
  };
  for (const std::string& word : only) {
    if (std::ranges::any_of(steps, [&](const json& step) { return is_named(step, word); }))
      continue;
    json names{"families", "rates", "problems"};
    for (const json& step : steps)
      names.insert(names.end(), step["names"].begin(), step["names"].end());
    refuse("there is no part '{}'; for this device the parts are {}", word, comma_list(names));
  }
  std::vector<json> chosen;
  std::ranges::copy_if(steps, std::back_inserter(chosen), [&](const json& step) {
    return only.empty() || std::ranges::any_of(only, std::bind_front(is_named, step));
  });
  return chosen;
}

/// A step that fails is blamed, unless it used a family that is known to be wrong.
void blame(json& result, json& wrong) {
  for (const json& family : result.value("launched", json::array())) {
    if (!has(wrong, family)) continue;
    result["reason"] = fmt::format("it uses {}, and {}", family.get<std::string>(),
                                   result["reason"].get<std::string>());
    return;
  }
  wrong.insert(wrong.end(), result["names"].begin(), result["names"].end());
}

std::string summary_of(const json& result) {
  if (!result["passed"]) return "FAILED: " + result["reason"].get<std::string>();
  if (!result.contains("value")) return "right";
  return fmt::format("{:.4g} {} ({})", result["value"].get<double>(),
                     result["unit"].get<std::string>(), result["detail"].get<std::string>());
}

}  // namespace

exit_status run_doctor(const doctor_options& options) {
  require_apart(options.output, "report", options.profile, "profile");
  detail::check_writable(options.output);
  const std::chrono::seconds limit(options.time_limit);
  std::optional<examiner> in_worker;
  worker apart([&](const json& step) {
    if (!in_worker) in_worker.emplace(options);
    return step.is_null() ? in_worker->describe() : in_worker->take(step);
  });

  json found;
  try {
    found = apart.ask({}, limit);
  } catch (const worker_lost& lost) {
    const std::string reason =
        fmt::format("a driver failed while the device was opened: {}", lost.what());
    detail::write_whole_file(
        options.output,
        json_text({{"clsolve", CLSOLVE_VERSION}, {"passed", false}, {"reason", reason}}));
    throw error(error_code::opencl_failure, reason);
  }
  const std::vector<json> steps = chosen_steps(found["steps"], options.only);
  fmt::print("{}\n", found["text"].get<std::string>());
  if (std::ranges::none_of(found["devices"], [](const json& d) { return d["kind"] == "gpu"; }))
    fmt::print("No GPU was found. If there is one, install its driver:\n{}\n", gpu_drivers);

  json report{{"clsolve", CLSOLVE_VERSION}, {"passed", false},
              {"wrong", json::array()},     {"unfinished", nullptr},
              {"device", found["device"]},  {"devices", found["devices"]},
              {"profile", found["profile"]}};
  for (const json& step : steps) {
    const std::string part = step["part"];
    if (!report.contains(part)) fmt::print("\n{}\n", part);
    fmt::print("  {:<34} ", comma_list(step["names"]));
    std::fflush(stdout);
    // If the whole machine hangs, the report names the step.
    report["unfinished"] = step["names"];
    detail::write_whole_file(options.output, json_text(report));

    json result{{"names", step["names"]}};
    stopwatch watch;
    try {
      result.update(apart.ask(step, limit));
    } catch (const std::runtime_error& e) {
      result.update({{"passed", false}, {"reason", e.what()}});
    }
    result["seconds"] = watch.lap();
    if (!result["passed"]) {
      blame(result, report["wrong"]);
      apart.start_afresh();
    }
    fmt::print("{}\n", summary_of(result));
    report[part].push_back(result);
  }

  report["unfinished"] = nullptr;
  report["passed"] = report["wrong"].empty();
  detail::write_whole_file(options.output, json_text(report));
  fmt::print("\nThe report is in {}.\n", options.output);
  if (report["passed"]) return exit_status::success;
  std::fflush(stdout);
  fmt::print(stderr, "clsolve: wrong on this device: {}\n", comma_list(report["wrong"]));
  return exit_status::numerical_failure;
}

}  // namespace clsolve::command
