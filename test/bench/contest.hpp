#pragma once

#include <clsolve/context.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clsolve::bench {

/// One way of doing a case's work.
struct entrant {
  /// What sets it apart from the same library's other entrants.
  std::string settings;
  /// Restores the inputs and spoils the last result, so that only a run can be right. It is not
  /// timed.
  std::function<void()> prepare;
  /// Returns once the result is complete.
  std::function<void()> run;
  /// Whether the last run's result is right.
  std::function<bool()> is_right;
  /// The last run's time, from an entrant that has a process and a clock of its own.
  std::function<double()> own_seconds = nullptr;
  /// Whether the last run said that it had failed, from a method that does not suit every input.
  std::function<bool()> gave_up = nullptr;
  /// How long it runs untimed before each timed run.
  double warm_up_seconds = 0;
};

/// A library to compare with. Its fastest entrant that gives a right result stands for it.
/// One with no entrants is not available here, or not for this input.
struct peer {
  std::string name;
  std::vector<entrant> entrants;
  /// Why it could not be loaded.
  std::string absence = {};
};

struct contest {
  entrant ours;
  std::vector<peer> peers;
  /// In place of those: a contest for each of several inputs, which `ours.settings` names.
  std::vector<contest> parts = {};
  /// Whether the parts' times are added up. Otherwise their geometric mean is taken.
  bool summed = false;
};

struct result {
  std::string peer;
  std::string settings;
  double seconds;
  double peer_seconds;
  /// The parts that the times leave out, each with the reason.
  std::vector<std::string> left_out = {};
};

/// Times clsolve and `other` in alternation, warm, and gives their medians.
/// Throws if any result is wrong, or if an entrant is right without having run.
/// By default the rounds are many for a quick peer, and few for a slow one.
result race(const entrant& ours, const peer& other, std::optional<int> rounds = std::nullopt);

/// The same over the parts of `whole` on which both are right, against their peer `number`.
/// `report` gets the result of each. Throws if clsolve is wrong on one and has not given up.
result race_parts(const contest& whole, std::size_t number,
                  const std::function<void(const std::string&, const result&)>& report,
                  std::optional<int> rounds = std::nullopt);

/// The slowest of `entrants`. Throws if any gives a wrong result.
entrant slowest(const std::vector<entrant>& entrants);

/// The option that changes the size of a case.
enum class sized_by { nothing, size, side };

/// How `--counts` finds a case's counts. Work whose course does not depend on its numbers need not
/// be run, and a case that takes its own times or processes has none.
enum class counting { by_running, without_running, none };

struct bench_case {
  std::string name;
  /// The order of its matrices, or the side of its grid.
  int size;
  std::function<contest(const context&, int size)> make;
  sized_by option = sized_by::size;
  counting counted = counting::by_running;
};

/// The same cases with a warm-up for every entrant. After a pause, an operating system may take
/// tens of milliseconds to spread a library's threads over the cores.
std::vector<bench_case> warmed_up(std::vector<bench_case> cases);

inline std::vector<bench_case> counted(counting how, std::vector<bench_case> cases) {
  for (bench_case& c : cases)
    if (c.counted == counting::by_running) c.counted = how;
  return cases;
}

contest gemm_contest(const context& ctx, int n);

std::vector<bench_case> dense_cases();
std::vector<bench_case> toolkit_cases();
std::vector<bench_case> batch_cases();
std::vector<bench_case> sparse_cases();
std::vector<bench_case> sparse_batch_cases();
std::vector<bench_case> multigrid_cases();
std::vector<bench_case> solver_cases();
std::vector<bench_case> grid_cases();
std::vector<bench_case> integration_cases();

}  // namespace clsolve::bench
