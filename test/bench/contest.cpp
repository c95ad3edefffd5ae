#include "bench/contest.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <thread>

namespace clsolve::bench {
namespace {

/// Nothing if the result is wrong.
std::optional<double> try_once(const entrant& e) {
  // OpenBLAS's and OpenMP's idle threads spin for a while, and would take a core from this run.
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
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

/// The first run of each builds its kernels, so later ones decide.
std::pair<const entrant*, double> fastest(const peer& other) {
  std::pair<const entrant*, double> best{nullptr, 0};
  for (const entrant& e : other.entrants) {
    if (!try_once(e)) continue;
    double seconds = time_once(e, other.name);
    for (int again = 0; again < 2 && seconds < 1; ++again)
      seconds = std::min(seconds, time_once(e, other.name));
    if (best.first == nullptr || seconds < best.second) best = {&e, seconds};
  }
  return best;
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

result alternate(const entrant& ours, const std::string& name, const entrant& theirs, int rounds) {
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < rounds; ++round) {
    our_times.push_back(time_once(ours, "clsolve"));
    their_times.push_back(time_once(theirs, name));
  }
  return {name, theirs.settings, median(our_times), median(their_times)};
}

}  // namespace

entrant slowest(const std::vector<entrant>& entrants) {
  std::vector<double> times;
  for (const entrant& e : entrants) {
    time_once(e, "clsolve");
    times.push_back(std::min(time_once(e, "clsolve"), time_once(e, "clsolve")));
  }
  return entrants[std::ranges::max_element(times) - times.begin()];
}

result race(const entrant& ours, const peer& other) {
  time_once(ours, "clsolve");
  const auto [theirs, estimate] = fastest(other);
  if (theirs == nullptr) throw std::runtime_error(other.name + " gave no right result");
  return alternate(ours, other.name, *theirs, estimate < 0.5 ? 15 : 5);
}

result race_parts(const contest& whole, std::size_t number,
                  const std::function<void(const std::string&, const result&)>& report) {
  result sum{whole.parts.front().peers[number].name, "", 0, 0};
  int count = 0;
  for (const contest& part : whole.parts) {
    if (!try_once(part.ours)) continue;
    const entrant* theirs = fastest(part.peers[number]).first;
    if (theirs == nullptr) continue;
    const result r = alternate(part.ours, sum.peer, *theirs, 5);
    report(part.ours.settings, r);
    sum.seconds += whole.summed ? r.seconds : std::log(r.seconds);
    sum.peer_seconds += whole.summed ? r.peer_seconds : std::log(r.peer_seconds);
    ++count;
  }
  if (count == 0) throw std::runtime_error("no input was solved by both clsolve and " + sum.peer);
  sum.settings = (whole.summed ? "sum over " : "geometric mean over ") + std::to_string(count);
  if (whole.summed) return sum;
  return {sum.peer, sum.settings, std::exp(sum.seconds / count),
          std::exp(sum.peer_seconds / count)};
}

}  // namespace clsolve::bench
