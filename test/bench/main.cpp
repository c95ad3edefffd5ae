#include "bench/counts.hpp"
#include "bench/peers.hpp"
#include "problems/timings.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <chrono>

namespace clsolve::bench {
namespace {

bool is_chosen(const std::vector<std::string>& chosen, const std::string& name) {
  return chosen.empty() || std::ranges::count(chosen, name) > 0;
}

void print_row(std::FILE* table, const std::string& name, const result& r) {
  fmt::print(table, "{:<24}{:<10}{:>11.3f}{:>11.3f}{:>10.2f}  {}\n", name, r.peer, 1e3 * r.seconds,
             1e3 * r.peer_seconds, r.peer_seconds / r.seconds, r.settings);
  for (const std::string& part : r.left_out) fmt::print(table, "  left out: {}\n", part);
  std::fflush(table);
}

nlohmann::ordered_json json_of(const std::string& name, const result& r) {
  return {{"case", name},
          {"peer", r.peer},
          {"seconds", r.seconds},
          {"peer_seconds", r.peer_seconds},
          {"peer_settings", r.settings}};
}

/// On a context of its own, since profiling would slow the race.
void print_timings_of(const bench_case& c, int size, std::FILE* table) {
  const context ctx = context::create_default({.timings = true});
  const contest made = c.make(ctx, size);
  const auto time = [&](const std::string& name, const entrant& ours) {
    if (!ours.run) return;
    std::chrono::duration<double, std::milli> whole{};
    for (int round = 0; round < 2; ++round) {
      ours.prepare();
      ctx.reset_timings();
      const auto start = std::chrono::steady_clock::now();
      ours.run();
      whole = std::chrono::steady_clock::now() - start;
    }
    const std::vector<kernel_timing> timings = ctx.timings();
    fmt::print(
        table, "{}, one warm run: {:.1f} ms, of which the device waited {:.1f} for the host\n",
        name, whole.count(), std::max(whole.count() - 1e3 * problems::total_of(timings), 0.0));
    problems::print_timings(table, timings);
    std::fflush(table);
  };
  if (made.parts.empty()) time(c.name, made.ours);
  for (const contest& part : made.parts) time(c.name + ' ' + part.ours.settings, part.ours);
}

void print_settings(std::FILE* table, const std::string& name, const entrant& ours) {
  if (!ours.settings.empty()) fmt::print(table, "{} is: {}\n", name, ours.settings);
}

struct choices {
  std::vector<std::string> cases;
  std::vector<std::string> peers;
  std::vector<std::string> profiles;
  int size = 0;
  int side = 0;
  std::optional<int> rounds;
  bool timings = false;

  int size_of(const bench_case& c) const {
    const int asked = std::array{0, size, side}.at(static_cast<std::size_t>(c.option));
    return asked > 0 ? asked : c.size;
  }
};

nlohmann::ordered_json race_all(const context& ctx, const std::vector<bench_case>& cases,
                                const choices& chosen, std::FILE* table) {
  fmt::print(table, "{} ({})\n{:<24}{:<10}{:>11}{:>11}{:>10}  peer's settings\n",
             ctx.device().name(), ctx.device().platform(), "case", "peer", "clsolve/ms", "peer/ms",
             "speed-up");
  auto list = nlohmann::ordered_json::array();
  for (const bench_case& c : cases) {
    if (chosen.timings) print_timings_of(c, chosen.size_of(c), table);
    const contest made = c.make(ctx, chosen.size_of(c));
    print_settings(table, c.name, made.ours);
    const std::vector<peer>& others = made.parts.empty() ? made.peers : made.parts.front().peers;
    if (others.empty())
      fmt::print(table,
                 "{} is skipped: it needs CLSOLVE_TEST_DATA or CLSOLVE_PROBLEMS, or a part that is "
                 "not built\n",
                 c.name);
    for (std::size_t k = 0; k < others.size(); ++k) {
      const bool absent = made.parts.empty() && others[k].entrants.empty();
      if (!is_chosen(chosen.peers, others[k].name)) continue;
      if (!others[k].absence.empty())
        fmt::print(table, "{} is left out: {}\n", others[k].name, others[k].absence);
      if (absent) continue;
      auto parts = nlohmann::ordered_json::array();
      const auto note_part = [&](const std::string& name, const result& part) {
        print_row(table, "  " + name, part);
        parts.push_back(json_of(name, part));
      };
      const result r = made.parts.empty() ? race(made.ours, others[k], chosen.rounds)
                                          : race_parts(made, k, note_part, chosen.rounds);
      print_row(table, c.name, r);
      list.push_back(json_of(c.name, r));
      list.back()["left_out"] = r.left_out;
      list.back()["parts"] = parts;
    }
  }
  if (list.empty() && !chosen.timings)
    throw std::runtime_error("none of these cases has such a peer");
  return list;
}

nlohmann::ordered_json count_all(const context& ctx, const std::vector<bench_case>& cases,
                                 const choices& chosen, std::FILE* table) {
  print_counts_heading(table);
  auto list = nlohmann::ordered_json::array();
  for (const bench_case& c : cases)
    for (const std::string& profile : vendor_profiles())
      if (c.counted != counting::none && is_chosen(chosen.profiles, profile))
        list.push_back(count_case(ctx, profile, c, chosen.size_of(c), table));
  if (list.empty()) throw std::runtime_error("none of these cases has counts");
  return list;
}

int run(int argc, char** argv) {
  std::vector<bench_case> cases = warmed_up(dense_cases());
  for (const auto& more :
       {warmed_up(toolkit_cases()), warmed_up(batch_cases()), sparse_cases(), sparse_batch_cases(),
        multigrid_cases(), solver_cases(), grid_cases(), integration_cases()})
    std::ranges::copy(more, std::back_inserter(cases));
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &bench_case::name);

  CLI::App app("Times clsolve beside other libraries, on the same device and data.");
  choices chosen;
  bool as_json = false;
  app.add_option("CASE", chosen.cases, "Default: all")->check(CLI::IsMember(names));
  CLI::Option* peer =
      app.add_option("--peer", chosen.peers, "Only this peer")->allow_extra_args(false);
  app.add_option("--size", chosen.size, "Another order for the cases on one dense matrix")
      ->check(CLI::Range(2, 32768));
  app.add_option("--side", chosen.side, "Another side for the sparse cases' grid")
      ->check(CLI::Range(2, 400));
  app.add_option("--rounds", chosen.rounds, "The timed runs of each contestant")
      ->check(CLI::Range(1, 1000));
  app.add_flag("--json", as_json, "Print a JSON list; the table goes to standard error");
  CLI::Option* timings =
      app.add_flag("--timings", chosen.timings,
                   "Also print where the device's time goes in one run of each case");
  CLI::Option* counts =
      app.add_flag("--counts")
          ->description("Time nothing, but count what each case would ask of a GPU")
          ->excludes(peer, timings);
  app.add_option("--profile", chosen.profiles, "Count only under this profile")
      ->check(CLI::IsMember(vendor_profiles()))
      ->allow_extra_args(false)
      ->needs(counts);
  CLI11_PARSE(app, argc, argv);

  std::erase_if(cases, [&](const bench_case& c) { return !is_chosen(chosen.cases, c.name); });
  const context ctx = context::create_default();
  // ViennaCL keeps the first queue that it is given, which must not be one that is profiled.
  share_queue_with_viennacl(ctx);
  const auto list = (*counts ? count_all : race_all)(ctx, cases, chosen, as_json ? stderr : stdout);
  if (as_json) fmt::print("{}\n", list.dump(2));
  return 0;
}

}  // namespace
}  // namespace clsolve::bench

int main(int argc, char** argv) {
  try {
    clsolve::bench::choose_openblas_kernels(argv);
    return clsolve::bench::run(argc, argv);
  } catch (const std::exception& e) {
    std::fprintf(stderr, "clsolve-bench: %s\n", e.what());
    return 1;
  }
}
