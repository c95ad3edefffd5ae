#pragma once

#include <clsolve/error.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace clsolve::command {

inline bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

/// One line of a report.
template <class... Args>
void print_field(std::string_view label, fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{:<18} {}\n", label, fmt::format(format, std::forward<Args>(args)...));
}

/// Ends the command for bad usage or input.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw error(error_code::invalid_argument, fmt::format(format, std::forward<Args>(args)...));
}

/// A line of standard error that each message overwrites. It shows only on a terminal.
class progress_line {
 public:
  progress_line() = default;
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() { show(""); }

  void show(const std::string& text) const {
    if (visible_) std::fprintf(stderr, "\r\x1b[K%s", text.c_str());
  }

 private:
  bool visible_ = is_terminal(stderr);
};

class stopwatch {
 public:
  /// The seconds since the last lap.
  double lap() {
    const clock::time_point now = clock::now();
    return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
  }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

}  // namespace clsolve::command
