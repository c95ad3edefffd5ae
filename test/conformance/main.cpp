#include "conformance/cases.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <future>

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

std::string repeat_command(const options& o, const device& target, const std::string& name,
                           std::uint64_t seed) {
  return fmt::format("{} --device {} --seed {} --time-limit {}{}{} {}", shell_word(o.program),
                     shell_word(o.device.empty() ? target.name() : o.device), seed, o.time_limit,
                     o.depth == level::tiny ? " --tiny" : "",
                     o.profile.empty() ? "" : " --profile " + shell_word(o.profile), name);
}

std::vector<listed_case> chosen_cases(const options& o) {
  std::vector shapes{kernel_shape::cpu, kernel_shape::gpu};
  bool uses_clblast = false;
  if (!o.shape.empty()) {
    shapes = {o.shape == "cpu" ? kernel_shape::cpu : kernel_shape::gpu};
  } else if (!o.profile.empty() || o.depth == level::quick) {
    const device target = find_device(o.device);
    const device_profile profile =
        o.profile.empty() ? target.profile() : test::profile_named(target, o.profile);
    shapes = {profile.shape};
    uses_clblast = profile.clblast_crossover > 0;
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

int finish(const options& o, const run_report& report) {
  fmt::print("{} passed, {} failed, {} skipped\n", report.count(verdict::passed),
             report.count(verdict::failed), report.count(verdict::skipped));
  std::fflush(stdout);
  save(o, report);
  return report.count(verdict::failed) == 0 ? 0 : 1;
}

/// Nothing can stop a kernel, or use its queue again. So if one hangs, this ends the process.
void run_with_time_limit(const options& o, const listed_case& c, case_result& result,
                         const run_report& report) {
  case_result own = result;
  // If the case throws, the promise breaks first, and that lets the watchdog go.
  std::future<void> watchdog;
  std::promise<void> ended;
  watchdog = std::async(std::launch::async, [&, end = ended.get_future()] {
    if (end.wait_for(std::chrono::seconds(o.time_limit)) == std::future_status::ready) return;
    result.reason =
        fmt::format("it did not end within {} seconds, so no later case was run", o.time_limit);
    result.seconds += o.time_limit;
    print(result);
    std::_Exit(finish(o, report));
  });
  const auto start = std::chrono::steady_clock::now();
  run_case(c, own);
  ended.set_value();
  watchdog.wait();
  result = own;
  result.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Runs a case with each seed, up to the first that it does not pass with.
void run_seeds(const options& o, const listed_case& c, case_result& result,
               const run_report& report) {
  for (std::uint64_t seed = o.seed; seed < o.seed + o.seeds; ++seed) {
    test::use_seed(seed);
    result.repeat = repeat_command(o, report.target, c.name, seed);
    // If the driver crashes, this is what the reports are left saying.
    result.outcome = verdict::failed;
    result.reason = "the process ended during this case";
    save(o, report);
    run_with_time_limit(o, c, result, report);
    if (result.outcome != verdict::passed) return;
  }
}

int run_all(const options& o, const std::vector<listed_case>& cases) {
  run_report report{find_device(o.device),
                    std::array{"tiny", "quick", "full"}.at(static_cast<std::size_t>(o.depth)),
                    o.profile.empty() ? "default" : o.profile,
                    o.seed,
                    {}};
  for (const listed_case& c : cases)
    report.cases.push_back(
        {.name = c.name, .repeat = repeat_command(o, report.target, c.name, o.seed)});
  fmt::print("{} ({}, driver {}), seed {}\n", report.target.name(), report.target.platform(),
             report.target.driver_version(), o.seed);

  for (std::size_t k = 0; k < cases.size(); ++k) {
    if (k == 0 || cases[k].shape != cases[k - 1].shape)
      test::use({o.device, cases[k].shape, o.profile, o.depth == level::tiny, o.seed});
    case_result& result = report.cases[k];
    fmt::print("[{}/{}] {} ", k + 1, cases.size(), result.name);
    std::fflush(stdout);
    run_seeds(o, cases[k], result, report);
    print(result);
  }
  test::use({});
  return finish(o, report);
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

  const std::vector<listed_case> cases = chosen_cases(o);
  if (!o.list) return run_all(o, cases);
  for (const listed_case& c : cases) fmt::print("{}\n", c.name);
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
