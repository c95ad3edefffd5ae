#include <clsolve/detail/ranks.hpp>

#include "core/fail.hpp"
#include "core/numbers.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace clsolve::detail {
namespace {

/// The numbers in one sum, besides its flag. A cycle of GMRES needs as many.
constexpr std::size_t sum_length = 31;
constexpr std::size_t longest_message = 1000;

/// One that every rank is throwing.
class shared_error final : public error {
 public:
  using error::error;
};

}  // namespace

class rank_group::state {
 public:
  explicit state(std::shared_ptr<communicator> messages) : messages_(std::move(messages)) {}

  communicator& messages() const { return *messages_; }

  void together(const std::function<void()>& work) {
    std::optional<error> failure;
    try {
      work();
    } catch (const shared_error&) {
      throw;
    } catch (const error& e) {
      failure = e;
    } catch (const std::bad_alloc&) {
      failure.emplace(error_code::out_of_memory, "the host is out of memory");
    } catch (const std::exception& e) {
      failure.emplace(error_code::invalid_argument, e.what());
    }
    add({}, failure);
  }

  void add_in_routine(std::span<double> values) {
    note(nullptr);
    add(values);
  }

  void begin_exchange(const stand_in& instead) {
    if (!done_) add({});
    note(instead);
  }

  void follow(std::optional<routine>& known, const std::function<void()>& work) {
    if (known) return repeat(*known, work);
    noted_.emplace();
    try {
      work();
      add({});
    } catch (...) {
      noted_.reset();
      throw;
    }
    known = std::exchange(noted_, std::nullopt);
  }

 private:
  void note(const stand_in& instead) {
    if (noted_) noted_->push_back(instead);
    if (done_) ++*done_;
  }

  void repeat(const routine& steps, const std::function<void()>& work) {
    add({});
    done_ = 0;
    try {
      work();
    } catch (const shared_error&) {
      done_.reset();
      throw;
    } catch (...) {
      for (std::size_t k = std::exchange(done_, std::nullopt).value_or(0);
           k < steps.size() && steps[k]; ++k)
        steps[k]();
      throw;
    }
    done_.reset();
  }

  /// Throws if any rank has failed.
  void add(std::span<double> values, const std::optional<error>& failure = std::nullopt) {
    std::array<double, sum_length + 1> sums{};
    std::ranges::copy(values, sums.begin());
    sums.back() = failure ? 1 : 0;
    messages_->add(sums.data(), sums.size());
    if (sums.back() > 0) throw_that_of_last_rank(failure);
    std::copy_n(sums.begin(), values.size(), values.begin());
  }

  [[noreturn]] void throw_that_of_last_rank(const std::optional<error>& failure) {
    double teller = failure ? messages_->rank() : -1;
    messages_->take_largest(&teller, 1);
    // The error's code, and then the bytes of its message.
    std::array<double, longest_message + 1> told{};
    if (failure && teller == messages_->rank()) {
      told[0] = static_cast<int>(failure->code());
      std::ranges::transform(std::string_view(failure->what()).substr(0, longest_message),
                             told.begin() + 1, [](unsigned char byte) { return byte; });
    }
    messages_->take_largest(told.data(), told.size());
    std::string message = fmt::format("on rank {}: ", teller);
    for (const double byte : std::span(told).subspan(1))
      if (byte > 0) message += static_cast<char>(static_cast<unsigned char>(byte));
    throw shared_error(static_cast<error_code>(static_cast<int>(told[0])), message);
  }

  std::shared_ptr<communicator> messages_;
  /// While a routine is being noted, its steps so far. While one is repeated, how many are done.
  std::optional<routine> noted_;
  std::optional<std::size_t> done_;
};

rank_group::rank_group(std::shared_ptr<communicator> messages)
    : state_(messages->size() > 1 ? std::make_shared<state>(std::move(messages)) : nullptr) {}

int rank_group::rank() const { return is_alone() ? 0 : state_->messages().rank(); }
int rank_group::size() const { return is_alone() ? 1 : state_->messages().size(); }

void rank_group::together(const std::function<void()>& work) const {
  is_alone() ? work() : state_->together(work);
}

std::vector<double> rank_group::totals(std::vector<double> values) const {
  for (std::size_t first = 0; first < values.size() && !is_alone(); first += sum_length)
    state_->add_in_routine(
        std::span(values).subspan(first, std::min(sum_length, values.size() - first)));
  return values;
}

std::vector<double> rank_group::maxima(std::vector<double> values) const {
  if (!is_alone()) begin_exchange().take_largest(values.data(), static_cast<int>(values.size()));
  return values;
}

std::vector<double> rank_group::of_first(std::vector<double> values) const {
  if (rank() > 0) std::ranges::fill(values, 0);
  return totals(std::move(values));
}

communicator& rank_group::begin_exchange(const stand_in& instead) const {
  state_->begin_exchange(instead);
  return state_->messages();
}

void rank_group::follow(std::optional<routine>& known, const std::function<void()>& work) const {
  is_alone() ? work() : state_->follow(known, work);
}

}  // namespace clsolve::detail
