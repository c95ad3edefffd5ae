#include "bench/contest.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <thread>

namespace clsolve::bench {
namespace {

/// Nothing if the result is wrong.
std::optional<double> try_once(const entrant& e) {
  // OpenBLAS's and OpenMP's idle threads spin for a while, and would take a core from this run.
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  const auto warm =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(e.warm_up_seconds);
  while (e.warm_up_seconds > 0 && std::chrono::steady_clock::now() < warm) {
    e.prepare();
    e.run();
  }
  e.prepare();
  const auto start = std::chrono::steady_clock::now();
  e.run();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (!e.is_right()) return std::nullopt;
  return e.own_seconds ? e.own_seconds() : taken.count();
}

double time_once(const entrant& e, const std::string& who) {
  const std::optional<double> seconds = try_once(e);
  if (!seconds) throw std::runtime_error(who + " gave a wrong result");
  return *seconds;
}

/// Call it after a right run, whose result a later one must not be able to live on.
void check_can_fail(const entrant& e, const std::string& who) {
  e.prepare();
  if (e.is_right()) throw std::runtime_error(who + " would pass by doing nothing");
}

struct champion {
  /// Null if none is right.
  const entrant* best = nullptr;
  double seconds = 0;
  /// The settings of those that are wrong.
  std::string wrong;
};

/// The first run of each builds its kernels, so later ones decide.
champion fastest(const peer& other) {
  champion found;
  for (const entrant& e : other.entrants) {
    if (!try_once(e)) {
      found.wrong += "; wrong with " + e.settings;
      continue;
    }
    check_can_fail(e, other.name);
    double seconds = time_once(e, other.name);
    for (int again = 0; again < 2 && seconds < 1; ++again)
      seconds = std::min(seconds, time_once(e, other.name));
    if (found.best != nullptr && seconds >= found.seconds) continue;
    found.best = &e;
    found.seconds = seconds;
  }
  return found;
}

/// False if it says that it cannot solve this input.
bool solves_part(const entrant& ours) {
  if (try_once(ours)) {
    check_can_fail(ours, "clsolve");
    return true;
  }
  if (ours.gave_up && ours.gave_up()) return false;
  throw std::runtime_error("clsolve gave a wrong result on " + ours.settings);
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

result alternate(const entrant& ours, const std::string& name, const champion& theirs, int rounds) {
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < rounds; ++round) {
    our_times.push_back(time_once(ours, "clsolve"));
    their_times.push_back(time_once(*theirs.best, name));
  }
  return {name, theirs.best->settings + theirs.wrong, median(our_times), median(their_times)};
}

void add_warm_up(contest& c) {
  constexpr double seconds = 0.1;
  c.ours.warm_up_seconds = seconds;
  for (peer& other : c.peers)
    for (entrant& e : other.entrants) e.warm_up_seconds = seconds;
  for (contest& part : c.parts) add_warm_up(part);
}

}  // namespace

std::vector<bench_case> warmed_up(std::vector<bench_case> cases) {
  for (bench_case& c : cases)
    c.make = [make = c.make](const context& ctx, int size) {
      contest made = make(ctx, size);
      add_warm_up(made);
      return made;
    };
  return cases;
}

entrant slowest(const std::vector<entrant>& entrants) {
  std::vector<double> times;
  for (const entrant& e : entrants) {
    time_once(e, "clsolve");
    check_can_fail(e, "clsolve");
    times.push_back(std::min(time_once(e, "clsolve"), time_once(e, "clsolve")));
  }
  return entrants[std::ranges::max_element(times) - times.begin()];
}

result race(const entrant& ours, const peer& other, std::optional<int> rounds) {
  time_once(ours, "clsolve");
  check_can_fail(ours, "clsolve");
  const champion theirs = fastest(other);
  if (theirs.best == nullptr) throw std::runtime_error(other.name + " gave no right result");
  return alternate(ours, other.name, theirs, rounds.value_or(theirs.seconds < 0.5 ? 15 : 5));
}

result race_parts(const contest& whole, std::size_t number,
                  const std::function<void(const std::string&, const result&)>& report,
                  std::optional<int> rounds) {
  result sum{whole.parts.front().peers[number].name, "", 0, 0};
  int count = 0;
  for (const contest& part : whole.parts) {
    const bool solved = solves_part(part.ours);
    const champion theirs = fastest(part.peers[number]);
    if (!solved || theirs.best == nullptr) {
      std::string who = theirs.best == nullptr ? "neither" : "only " + sum.peer;
      if (solved) who = "only clsolve";
      sum.left_out.push_back(part.ours.settings + ", which " + who + " solves");
      continue;
    }
    const result r = alternate(part.ours, sum.peer, theirs, rounds.value_or(5));
    report(part.ours.settings, r);
    sum.seconds += whole.summed ? r.seconds : std::log(r.seconds);
    sum.peer_seconds += whole.summed ? r.peer_seconds : std::log(r.peer_seconds);
    ++count;
  }
  if (count == 0) throw std::runtime_error("no input was solved by both clsolve and " + sum.peer);
  sum.settings = (whole.summed ? "sum over " : "geometric mean over ") + std::to_string(count) +
                 " of " + std::to_string(whole.parts.size());
  if (whole.summed) return sum;
  sum.seconds = std::exp(sum.seconds / count);
  sum.peer_seconds = std::exp(sum.peer_seconds / count);
  return sum;
}

}  // namespace clsolve::bench
