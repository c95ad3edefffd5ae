#pragma once

#include <clsolve/krylov.hpp>

#include "command/commands.hpp"

#include <chrono>
#include <future>

namespace clsolve::command {

std::string past_time_limit(const solve_options& options);

/// Shows how a solve is getting on, in one line of standard error if that is a terminal, and keeps
/// it to its time limit.
class solve_watch {
 public:
  explicit solve_watch(const solve_options& options);
  solve_watch(const solve_watch&) = delete;
  solve_watch& operator=(const solve_watch&) = delete;
  ~solve_watch() { finish(); }

  void show(const std::string& text);
  /// Shows this in place of the line, until the name is empty.
  void show_compiling(std::string_view program) const;
  /// Within a stage, it redraws about ten times a second.
  void show(const solve_progress& now, std::int64_t columns);

  /// The solve should then cancel itself. Work that cannot, such as reading, compiling or ordering,
  /// gets one second more, and then the process ends.
  bool is_past_limit() const { return limit_ && clock::now() > *limit_; }
  /// Clears the line, and lifts the limit.
  void finish();

 private:
  using clock = std::chrono::steady_clock;

  void draw(const std::string& text) const;

  bool visible_;
  std::string shown_;
  std::optional<solve_stage> shown_stage_;
  clock::time_point shown_at_;
  std::optional<clock::time_point> limit_;
  std::promise<void> finished_;
  std::future<void> guard_;
};

}  // namespace clsolve::command
