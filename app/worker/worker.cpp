#include "worker/worker.hpp"

#include <clsolve/error.hpp>

#include <fmt/format.h>

#ifdef _WIN32
#include <future>
#else
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#endif

namespace clsolve {

#ifdef _WIN32

class worker::child {};

worker::message worker::ask(const message& request, std::chrono::seconds limit) {
  std::future<message> answer = std::async(std::launch::async, std::ref(serve_), request);
  if (answer.wait_for(limit) == std::future_status::timeout) {
    // A thread that is stuck in a driver can be neither stopped nor joined.
    fmt::print(stderr, "it did not end within {} seconds\n", limit.count());
    std::fflush(nullptr);
    std::_Exit(1);
  }
  return answer.get();
}

#else

namespace {

using clock = std::chrono::steady_clock;
using message = worker::message;

/// The ends of a connection: the parent's, then the child's.
std::array<int, 2> connect_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  return ends;
}

/// A message is one line of JSON. If the other side has gone, the next read shows that.
void send_line(int socket, const message& value) {
  const std::string line = value.dump(-1, ' ', false, message::error_handler_t::replace) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    rest.remove_prefix(sent < 0 ? 0 : static_cast<std::size_t>(sent));
  }
}

/// Waits for some bytes. There are none once the other side has gone.
std::string receive(int socket) {
  std::array<char, 4096> bytes{};
  ssize_t count = 0;
  do count = read(socket, bytes.data(), bytes.size());
  while (count < 0 && errno == EINTR);
  return {bytes.data(), count < 0 ? 0 : static_cast<std::size_t>(count)};
}

message answer_to(const std::string& request, const worker::service& serve) {
  try {
    return {{"value", serve(message::parse(request))}};
  } catch (const error& e) {
    return {{"error", e.what()}, {"code", e.code()}};
  } catch (const std::exception& e) {
    return {{"error", e.what()}, {"code", error_code::opencl_failure}};
  }
}

[[noreturn]] void serve_until_closed(int socket, const worker::service& serve) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  for (std::string request, more; !(more = receive(socket)).empty();) {
    request += more;
    if (request.ends_with('\n')) send_line(socket, answer_to(std::exchange(request, {}), serve));
  }
  // The parent's objects are not this process's to destroy.
  std::fflush(nullptr);
  std::_Exit(0);
}

}  // namespace

class worker::child {
 public:
  explicit child(const service& serve) {
    const std::array<int, 2> talk = connect_pair();
    const std::array<int, 2> errors = connect_pair();
    std::fflush(nullptr);
    process_ = fork();
    if (process_ < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (process_ == 0) {
      dup2(errors[1], STDERR_FILENO);
      for (const int end : {talk[0], errors[0], errors[1]}) close(end);
      serve_until_closed(talk[1], serve);
    }
    for (const int end : {talk[1], errors[1]}) close(end);
    talk_ = talk[0];
    errors_ = errors[0];
  }
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child() {
    close(talk_);
    if (!wait_for_end()) stop();
    close(errors_);
  }

  message ask(const message& request, std::chrono::seconds limit) {
    const clock::time_point deadline = clock::now() + limit;
    last_words_.clear();
    send_line(talk_, request);
    std::string answer;
    while (!answer.ends_with('\n')) {
      pass_on_errors();
      pollfd watched{talk_, POLLIN, 0};
      const bool ready = poll(&watched, 1, 10) > 0;
      const std::string more = ready ? receive(talk_) : "";
      // A process that the driver started may keep the connection open after a crash.
      if (more.empty() && (ready || has_ended())) lose(how_it_ended());
      if (clock::now() > deadline)
        lose(fmt::format("it did not end within {} seconds", limit.count()));
      answer += more;
    }
    pass_on_errors();
    return message::parse(answer);
  }

 private:
  /// Copies the child's standard error to this process's, and keeps the end of it.
  void pass_on_errors() {
    constexpr std::size_t kept = 1000;
    for (pollfd watched{errors_, POLLIN, 0}; poll(&watched, 1, 0) > 0;) {
      const std::string more = receive(errors_);
      if (more.empty()) return;
      std::fwrite(more.data(), 1, more.size(), stderr);
      last_words_ += more;
      last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), kept));
    }
  }

  bool has_ended() {
    ended_ = ended_ || waitpid(process_, &status_, WNOHANG) != 0;
    return ended_;
  }

  /// Gives up after a while, since a process that is stuck in a driver may survive any signal.
  bool wait_for_end() {
    using namespace std::chrono_literals;
    const clock::time_point deadline = clock::now() + 5s;
    while (!has_ended() && clock::now() < deadline) std::this_thread::sleep_for(1ms);
    pass_on_errors();
    return ended_;
  }

  void stop() {
    if (!has_ended()) kill(process_, SIGKILL);
    wait_for_end();
  }

  std::string how_it_ended() {
    wait_for_end();
    if (!WIFSIGNALED(status_))
      return fmt::format("the process exited with status {}", WEXITSTATUS(status_));
    return fmt::format("the process was ended by signal {} ({})", WTERMSIG(status_),
                       strsignal(WTERMSIG(status_)));
  }

  [[noreturn]] void lose(const std::string& how) {
    stop();
    last_words_.erase(last_words_.find_last_not_of(" \n") + 1);
    throw worker_lost(last_words_.empty() ? how : how + ", after it printed: " + last_words_);
  }

  pid_t process_ = 0;
  int talk_ = -1;
  int errors_ = -1;
  bool ended_ = false;
  int status_ = 0;
  std::string last_words_;
};

worker::message worker::ask(const message& request, std::chrono::seconds limit) {
  if (!child_) child_ = std::make_unique<child>(serve_);
  const message answer = child_->ask(request, limit);
  if (answer.contains("error"))
    throw error(answer["code"].get<error_code>(), answer["error"].get<std::string>());
  return answer["value"];
}

#endif

worker::worker(service serve) : serve_(std::move(serve)) {}
worker::~worker() = default;

void worker::start_afresh() { child_.reset(); }

}  // namespace clsolve
