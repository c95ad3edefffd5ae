#include "command/progress.hpp"

#include "command/console.hpp"
#include "command/json.hpp"
#include "command/signals.hpp"

#include <algorithm>

namespace clsolve::command {
namespace {

using namespace std::chrono_literals;

std::string bar_of(double fraction) {
  constexpr int width = 16;
  const double done = std::clamp(fraction, 0.0, 1.0);
  return fmt::format("[{:<{}}] {:3.0f}% ", std::string(static_cast<std::size_t>(done * width), '#'),
                     width, 100 * done);
}

const char* stage_name(solve_stage stage) {
  return std::array{"iteration", "ordering", "setting up", "factoring", "checking"}.at(
      static_cast<std::size_t>(stage));
}

/// No file has been begun yet, and the other thread may be deep in a driver.
[[noreturn]] void end_for_time(const std::string& message, bool as_json) {
  clear_progress();
  if (as_json) print_json({{"converged", false}, {"outcome", "failed"}, {"message", message}});
  std::fflush(stdout);
  fmt::print(stderr, "clsolve: {}\n", message);
  std::_Exit(static_cast<int>(exit_status::numerical_failure));
}

}  // namespace

std::string past_time_limit(const solve_options& options) {
  return fmt::format("the time limit of {:g} s was reached", options.time_limit.value_or(0));
}

solve_watch::solve_watch(const solve_options& options) : visible_(is_terminal(stderr)) {
  if (!options.time_limit) return;
  // A longer one would overflow the clock.
  const std::chrono::duration<double> seconds(std::min(*options.time_limit, 1e9));
  limit_ = clock::now() + std::chrono::duration_cast<clock::duration>(seconds);
  guard_ =
      std::async(std::launch::async, [end = *limit_ + 1s, finished = finished_.get_future(),
                                      message = past_time_limit(options), json = options.json] {
        if (finished.wait_until(end) == std::future_status::timeout) end_for_time(message, json);
      });
}

void solve_watch::show(const std::string& text) { draw(shown_ = text); }

void solve_watch::show_compiling(std::string_view program) const {
  if (program.empty()) return draw(shown_);
  draw(fmt::format("compiling kernels for their first use: {}", program));
}

void solve_watch::draw(const std::string& text) const {
  // A line that wrapped could not be overwritten.
  if (visible_ && !is_signalled()) fmt::print(stderr, "\r\x1b[K{:.79}", text);
}

void solve_watch::show(const solve_progress& now, std::int64_t columns) {
  if (!visible_ || (now.stage() == shown_stage_ && clock::now() < shown_at_ + 100ms)) return;
  shown_stage_ = now.stage();
  shown_at_ = clock::now();
  std::string text = bar_of(now.fraction().value_or(now.stage() == solve_stage::checking ? 1 : 0));
  if (columns > 1) text += fmt::format("b {}/{}, ", now.column() + 1, columns);
  if (now.attempt() > 0) text += fmt::format("method {}, ", now.attempt() + 1);
  text += stage_name(now.stage());
  if (now.stage() == solve_stage::iterating)
    text += fmt::format(" {}, residual {:.2e}", now.iteration(), now.relative_residual());
  show(text);
}

void solve_watch::finish() {
  if (guard_.valid()) {
    finished_.set_value();
    guard_.get();
  }
  if (std::exchange(visible_, false)) clear_progress();
}

}  // namespace clsolve::command
