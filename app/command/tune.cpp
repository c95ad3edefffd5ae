#include <clsolve/profile_file.hpp>
#include <clsolve/tuning.hpp>

#include <clsolve/detail/files.hpp>
#include "command/commands.hpp"
#include "command/console.hpp"
#include "command/user_files.hpp"
#include "command/workloads.hpp"
#include "doctor/measures.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::command {
namespace {

struct change {
  std::string name;
  tuning_workload work;
  std::function<void(device_profile&)> make;
};

/// In the library's order, which has those likeliest to matter first.
std::vector<change> changes_to(const device_profile& p, int dense_order) {
  std::vector<change> all;
  for (const tuning_parameter& parameter : list_tuning(p)) {
    const std::string& name = parameter.name();
    std::vector<std::int64_t> trials = parameter.trials();
    // A crossover that the dense problem does not reach could only win by noise.
    if (name == "clblast_crossover") trials = {0, dense_order / 4, dense_order / 8};
    for (const std::int64_t value : trials)
      if (value != parameter.value())
        all.push_back({fmt::format("{} {}", name, value), parameter.workload(),
                       [=](device_profile& q) { set_tuning(q, name, value); }});
  }
  return all;
}

/// Changes one parameter at a time, and keeps a change that is clearly faster and still right.
class tuner {
 public:
  explicit tuner(const context& start) : start_(start), best_(start.profile()) {
    // Sizes are found with the default profile, so that a bad start does not shrink them.
    const context usual = context::wrap(start.queue());
    const element_type type =
        start.device().supports_double() ? element_type::float64 : element_type::float32;
    for (const std::int32_t n : {256, 512, 1024, 1536, 2048, 3072, 4096}) {
      order_ = n;
      dense_ = dense_workload(type, n);
      if (is_long_enough(dense_, usual)) break;
    }
    for (const std::int32_t side : {20, 30, 45, 70, 100, 150}) {
      sparse_ = sparse_workload(type, side);
      if (is_long_enough(sparse_, usual)) break;
    }
  }

  int dense_order() const { return order_; }
  const device_profile& best() const { return best_; }

  /// Returns what became of it, in a few words.
  std::string consider(const change& c) {
    device_profile candidate = best_;
    c.make(candidate);
    try {
      const context trial = context::wrap(start_.queue(), {candidate});
      std::optional<double> gain = speed_up(trial, c.work);
      // Noise is likely to flatter one of many candidates, but seldom twice.
      if (gain > worthwhile) gain = std::min(gain, speed_up(trial, c.work));
      if (!gain || (*gain > worthwhile && !is_right_in_every_type(trial)))
        return "discarded: a wrong result";
      if (*gain > worthwhile) best_ = candidate;
      return fmt::format("{:.2f} times the speed{}", *gain, *gain > worthwhile ? ", kept" : "");
    } catch (const error& e) {
      const std::string_view why = e.what();
      return fmt::format("discarded: {}", why.substr(0, why.find('\n')));
    }
  }

  bool is_right_in_every_type(const context& ctx) const {
    return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int number) {
      const auto type = static_cast<element_type>(number);
      return (number % 2 == 1 && !ctx.device().supports_double()) ||
             (dense_workload(type, 131)(ctx) && dense_workload(type, order_ + 1)(ctx) &&
              sparse_workload(type, 40)(ctx));
    });
  }

 private:
  static constexpr double worthwhile = 1.05;

  /// Forever, if the result is wrong or the device refuses the profile.
  static double seconds_of(const workload& work, const context& ctx) try {
    return work(ctx).value_or(HUGE_VAL);
  } catch (const error&) {
    return HUGE_VAL;
  }

  static bool is_long_enough(const workload& work, const context& ctx) {
    seconds_of(work, ctx);
    return seconds_of(work, ctx) > 0.05;
  }

  /// Over the best so far, from the least of a few alternating runs. A wrong result gives nothing,
  /// and any right one beats a best that is wrong.
  std::optional<double> speed_up(const context& trial, tuning_workload which) const {
    const context rival = context::wrap(start_.queue(), {best_});
    double product = 1;
    for (const workload* work : {&dense_, &sparse_}) {
      if (which == (work == &dense_ ? tuning_workload::sparse : tuning_workload::dense)) continue;
      double ours = HUGE_VAL;
      double theirs = HUGE_VAL;
      // The first round also builds kernels. A gap of three times needs no more than two.
      for (int round = 0; round < 5 && (round < 2 || (ours < 3 * theirs && theirs < 3 * ours));
           ++round) {
        const std::optional<double> seconds = (*work)(trial);
        if (!seconds) return std::nullopt;
        ours = std::min(ours, *seconds);
        theirs = std::min(theirs, seconds_of(*work, rival));
      }
      product *= theirs / ours;
    }
    return which == tuning_workload::both ? std::sqrt(product) : product;
  }

  context start_;
  device_profile best_;
  int order_ = 0;
  workload dense_;
  workload sparse_;
};

/// Puts in the profile the rates by which a solver chooses its method.
device_profile with_rates(const context& ctx) {
  device_profile profile = ctx.profile();
  const std::map<std::string, std::string> fields{{"memory", "memory_rate"},
                                                  {"launch", "launch_time"},
                                                  {"gemm_float", "single_rate"},
                                                  {"gemm_double", "double_rate"}};
  for (const doctor::measure& rate : doctor::rates(ctx.device())) {
    if (!fields.contains(rate.name)) continue;
    const double value = rate.run(ctx).value;
    fmt::print("        {:<28} {:.3g} {}\n", rate.name, value, rate.unit);
    // The profile's units are a thousandth of these.
    set_tuning(profile, fields.at(rate.name), std::llround(std::clamp(1000 * value, 1.0, 2e9)));
  }
  return profile;
}

std::filesystem::path output_path(const tune_options& options, const device& target) {
  namespace fs = std::filesystem;
  fs::path path = options.output.empty() ? saved_profile_path(target) : fs::path(options.output);
  if (path.empty()) refuse("there is no home folder to save the profile in; name a file with -o");
  if (options.output.empty() && is_profile_forced())
    refuse(
        "CLSOLVE_SHAPE or CLSOLVE_PROFILE is set, so this would not be the device's own profile; "
        "name a file with -o");
  if (path.extension() == ".gz") refuse("{}: a profile is not compressed", path.string());
  if (options.output.empty()) fs::create_directories(path.parent_path());
  detail::check_writable(path);
  return path;
}

}  // namespace

exit_status run_tune(const tune_options& options) {
  stopwatch watch;
  const device target = find_device(options.device);
  const std::filesystem::path path = output_path(options, target);
  const device_profile usual = target.profile();
  const context start = context::create(
      target, {options.start.empty() ? usual : read_profile(options.start, target)});
  fmt::print("Tuning {} for about {} seconds\n", target.name(), options.seconds);
  std::fflush(stdout);

  tuner search(start);
  double elapsed = 0;
  const auto consider = [&](const change& c) {
    const std::string verdict = search.consider(c);
    fmt::print("{:>4.0f} s  {:<28} {}\n", elapsed += watch.lap(), c.name, verdict);
    std::fflush(stdout);
  };
  if (!options.start.empty())
    consider({"the default profile", tuning_workload::both, [&](device_profile& p) { p = usual; }});
  for (const change& c : changes_to(search.best(), search.dense_order()))
    if (elapsed < options.seconds) consider(c);

  if (!search.is_right_in_every_type(context::wrap(start.queue(), {search.best()}))) {
    fmt::print(
        stderr,
        "clsolve: no profile gave right results, so none is saved; run clsolve-conformance\n");
    return exit_status::numerical_failure;
  }
  write_profile(path, target, with_rates(context::wrap(start.queue(), {search.best()})));
  fmt::print("Saved {}\nclsolve-conformance --profile FILE checks the other operations with it.\n",
             path.string());
  return exit_status::success;
}

}  // namespace clsolve::command
