#include "conformance/cases.hpp"
#include "worker/worker.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace clsolve::conformance {
namespace {

struct options {
  std::string program;
  std::vector<std::string> filters;
  std::string device;
  std::string shape;
  std::string profile;
  std::string json;
  std::string junit;
  level depth = level::full;
  std::uint64_t seed = 1;
  int seeds = 1;
  int time_limit = 300;
  bool list = false;
};

std::string shell_word(const std::string& text) {
  if (text.find_first_not_of(
          "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./") ==
      std::string::npos)
    return text;
  return '\'' + CLI::detail::find_and_replace(text, "'", "'\\''") + '\'';
}

std::string repeat_command(const options& o, const device_names& target, const std::string& name,
                           std::uint64_t seed) {
  return fmt::format("{} --device {} --seed {} --time-limit {}{}{} {}", shell_word(o.program),
                     shell_word(o.device.empty() ? target.name : o.device), seed, o.time_limit,
                     o.depth == level::tiny ? " --tiny" : "",
                     o.profile.empty() ? "" : " --profile " + shell_word(o.profile), name);
}

struct described_device {
  device_names names;
  kernel_shape shape;
  bool uses_clblast;
};

/// Even this is left to a worker, since a process that has used OpenCL cannot fork another.
described_device describe_device(const options& o) {
  worker apart([&](const worker::message& /*request*/) -> worker::message {
    const device target = find_device(o.device);
    const device_profile profile =
        o.profile.empty() ? target.profile() : test::profile_named(target, o.profile);
    return {target.name(), target.platform(), target.driver_version(), profile.shape,
            profile.clblast_crossover > 0};
  });
  const worker::message found = apart.ask({}, std::chrono::seconds(o.time_limit));
  return {{found[0], found[1], found[2]}, found[3], found[4]};
}

bool cases_depend_on_device(const options& o) {
  return o.shape.empty() && (!o.profile.empty() || o.depth == level::quick);
}

std::vector<listed_case> chosen_cases(const options& o,
                                      const std::optional<described_device>& target) {
  std::vector shapes{kernel_shape::cpu, kernel_shape::gpu};
  bool uses_clblast = false;
  if (!o.shape.empty()) {
    shapes = {o.shape == "cpu" ? kernel_shape::cpu : kernel_shape::gpu};
  } else if (target && cases_depend_on_device(o)) {
    shapes = {target->shape};
    uses_clblast = target->uses_clblast;
  }
  std::vector<listed_case> cases = list_cases(o.depth, shapes, uses_clblast);
  std::erase_if(cases, [&](const listed_case& c) {
    const auto matches = [&](const std::string& part) {
      return c.name.find(part) != std::string::npos;
    };
    return !o.filters.empty() && std::ranges::none_of(o.filters, matches);
  });
  for (const std::string& part : o.filters)
    if (std::ranges::none_of(
            cases, [&](const listed_case& c) { return c.name.find(part) != std::string::npos; }))
      throw std::runtime_error("no case's name contains '" + part +
                               "'; --list, with the same options, shows them");
  return cases;
}

void save(const options& o, const run_report& report) {
  if (!o.json.empty()) write_json(o.json, report);
  if (!o.junit.empty()) write_junit(o.junit, report);
}

void print(const case_result& r) {
  fmt::print("{}{}\n", name_of(r.outcome), r.outcome == verdict::skipped ? ": " + r.reason : "");
  if (r.outcome == verdict::failed) fmt::print("{}\nTo repeat it: {}\n", r.reason, r.repeat);
}

/// Takes a case's number and a seed, and answers with the outcome and its reason.
worker::service case_runner(const options& o, const std::vector<listed_case>& cases) {
  return [&, shape = std::optional<kernel_shape>()](const worker::message& request) mutable {
    const listed_case& c = cases.at(request["case"]);
    if (std::exchange(shape, c.shape) != c.shape)
      test::use({o.device, c.shape, o.profile, o.depth == level::tiny});
    test::use_seed(request["seed"]);
    case_result result;
    run_case(c, result);
    return worker::message{{"outcome", result.outcome}, {"reason", result.reason}};
  };
}

/// Runs a case with each seed, up to the first that it does not pass with.
void run_seeds(const options& o, worker& runner, std::size_t number, run_report& report) {
  case_result& result = report.cases[number];
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t seed = o.seed; seed < o.seed + o.seeds; ++seed) {
    result.repeat = repeat_command(o, report.target, result.name, seed);
    // If the run is killed, this is what the reports are left saying.
    result.outcome = verdict::failed;
    result.reason = "the run ended during this case";
    save(o, report);
    try {
      const worker::message answer =
          runner.ask({{"case", number}, {"seed", seed}}, std::chrono::seconds(o.time_limit));
      result.outcome = answer["outcome"];
      result.reason = answer["reason"];
    } catch (const worker_lost& lost) {
      result.reason = lost.what();
    }
    if (result.outcome == verdict::failed) runner.start_afresh();
    if (result.outcome != verdict::passed) break;
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int run_all(const options& o, const device_names& target, const std::vector<listed_case>& cases) {
  run_report report{target,
                    std::array{"tiny", "quick", "full"}.at(static_cast<std::size_t>(o.depth)),
                    o.profile.empty() ? "default" : o.profile,
                    o.seed,
                    {}};
  for (const listed_case& c : cases)
    report.cases.push_back(
        {.name = c.name, .repeat = repeat_command(o, report.target, c.name, o.seed)});
  fmt::print("{} ({}, driver {}), seed {}\n", report.target.name, report.target.platform,
             report.target.driver, o.seed);

  worker runner(case_runner(o, cases));
  for (std::size_t k = 0; k < cases.size(); ++k) {
    fmt::print("[{}/{}] {} ", k + 1, cases.size(), cases[k].name);
    std::fflush(stdout);
    run_seeds(o, runner, k, report);
    print(report.cases[k]);
  }
  fmt::print("{} passed, {} failed, {} skipped\n", report.count(verdict::passed),
             report.count(verdict::failed), report.count(verdict::skipped));
  save(o, report);
  return report.count(verdict::failed) == 0 ? 0 : 1;
}

int run(int argc, char** argv) {
  options o{.program = argv[0]};
  CLI::App app(
      "Checks that clsolve gives right results on an OpenCL device. It is not Khronos's "
      "conformance test.");
  app.footer("Exit status: 0 if no case failed, 1 if one did, 2 for bad usage or no such device.");
  app.add_option("NAME", o.filters, "Only the cases whose names contain one of these");
  app.add_option("--device", o.device,
                 "A number from 'clsolve devices', gpu, cpu, or part of a name")
      ->envname("CLSOLVE_DEVICE");
  app.add_flag("--list", o.list, "Print the names, and run nothing");
  CLI::Option* quick = app.add_flag_callback(
      "--quick", [&] { o.depth = level::quick; }, "Real types in the device's own shape");
  app.add_flag_callback(
         "--tiny", [&] { o.depth = level::tiny; }, "Very small cases, for a simulator")
      ->excludes(quick);
  CLI::Option* shape = app.add_option("--shape", o.shape, "Only this kernel shape")
                           ->check(CLI::IsMember({"cpu", "gpu"}));
  app.add_option("--profile", o.profile,
                 "A tuned profile's file, or a default profile, such as nvidia")
      ->excludes(shape);
  app.add_option("--seed", o.seed, "Of the random inputs")
      ->capture_default_str()
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX));
  app.add_option("--seeds", o.seeds, "How many seeds each case runs with, counting up from --seed")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000000));
  app.add_option("--time-limit", o.time_limit, "The seconds after which a case has hung")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
  app.add_option("--json", o.json, "A file for the results");
  app.add_option("--junit", o.junit, "A file for the results, as JUnit's XML");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& e) {
    return app.exit(e) == 0 ? 0 : 2;
  }

  const char* forced = std::getenv("CLSOLVE_PROFILE");
  if (forced != nullptr && o.profile.empty() && o.shape.empty()) o.profile = forced;
  if (!o.json.empty() && o.json == o.junit)
    throw std::runtime_error("--json and --junit name the same file");
  for (const std::string& report : {o.json, o.junit})
    if (std::error_code absent; std::filesystem::equivalent(report, o.profile, absent))
      throw std::runtime_error(report + ": the report would replace the profile");

  if (!o.list) {
    const described_device target = describe_device(o);
    return run_all(o, target.names, chosen_cases(o, target));
  }
  const auto target = cases_depend_on_device(o) ? std::optional(describe_device(o)) : std::nullopt;
  for (const listed_case& c : chosen_cases(o, target)) fmt::print("{}\n", c.name);
  return 0;
}

}  // namespace
}  // namespace clsolve::conformance

int main(int argc, char** argv) {
  try {
    return clsolve::conformance::run(argc, argv);
  } catch (const std::exception& e) {
    std::fprintf(stderr, "clsolve-conformance: %s\n", e.what());
    return 2;
  }
}
