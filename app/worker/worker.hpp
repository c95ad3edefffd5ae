#pragma once

#include <nlohmann/json.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>

namespace clsolve {

/// Says how a worker's process ended before it answered.
class worker_lost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Serves requests in a child process, so that a driver that aborts or hangs takes only one request
/// with it. The child is a fork, so the parent must not have used OpenCL. Windows has no fork, and
/// there the requests are served in this process, which exits with status 1 if one hangs.
class worker {
 public:
  using message = nlohmann::ordered_json;
  using service = std::function<message(const message&)>;

  explicit worker(service serve);
  ~worker();

  /// Returns what the service returned, or throws its exception as an `error`. Throws `worker_lost`
  /// if the child ends or takes longer than `limit`. Call `start_afresh` after that.
  message ask(const message& request, std::chrono::seconds limit);

  /// Ends the child, so that the next request starts another. On a GPU, a kernel that has failed
  /// can leave its context with an error that every later call returns.
  void start_afresh();

 private:
  class child;

  service serve_;
  std::unique_ptr<child> child_;
};

}  // namespace clsolve
