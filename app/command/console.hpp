#pragma once

#include <clsolve/context.hpp>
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

/// Clears the line of standard error that shows progress, if that is a terminal.
inline void clear_progress() {
  if (is_terminal(stderr)) std::fputs("\r\x1b[K", stderr);
}

class stopwatch {
 public:
  stopwatch() = default;
  /// One that stops while the context waits for the compiler.
  explicit stopwatch(const context& ctx) : context_(&ctx) {}

  /// The seconds since the last lap.
  double lap() {
    const double now = reading();
    return now - std::exchange(start_, now);
  }

 private:
  double reading() const {
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    return now.count() - (context_ != nullptr ? context_->compile_seconds() : 0);
  }

  const context* context_ = nullptr;
  double start_ = reading();
};

}  // namespace clsolve::command
