#include "command/signals.hpp"

#include <clsolve/detail/files.hpp>

#include "command/console.hpp"

#include <atomic>
#include <csignal>
#include <mutex>
#include <system_error>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace clsolve::command {
namespace {

std::atomic<int> ending_signal = 0;

/// Ends the process as the signal would have, so that a shell sees the cause.
void end_by(int number) {
  ending_signal = number;
  detail::stop_writing_files();
  // The main thread may come here too, and must not end the process before this is said.
  static std::once_flag said;
  std::call_once(said, [&] {
    clear_progress();
    if (number == SIGINT) std::fputs("clsolve: interrupted\n", stderr);
  });
#ifndef _WIN32
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  // A driver's compiler may have a handler, which removes its own files and may then return.
  std::raise(number);
#endif
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

#ifdef _WIN32

// Windows runs these handlers on a thread of their own.
void tidy_up_on_signals() {
  for (const int number : {SIGINT, SIGBREAK})
    if (std::signal(number, end_by) == SIG_IGN) std::signal(number, SIG_IGN);
}

#else

// A thread waits for the signals, since a handler could not wait for the write that it interrupted,
// and since drivers replace handlers with their own.
void tidy_up_on_signals() {
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, nullptr, &before);
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_DFL && sigismember(&before, number) == 0)
      sigaddset(&awaited, number);
  }
  // With this one blocked, a write past the limit on a file's size is an error like any other.
  sigset_t blocked = awaited;
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  try {
    std::thread([awaited] {
      int number = 0;
      if (sigwait(&awaited, &number) == 0) end_by(number);
    }).detach();
  } catch (const std::system_error&) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
}

#endif

bool is_signalled() { return ending_signal != 0; }

void end_if_signalled() {
  if (ending_signal != 0) end_by(ending_signal);
}

}  // namespace clsolve::command
