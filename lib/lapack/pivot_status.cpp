#include <clsolve/pivot_status.hpp>

#include "core/fail.hpp"
#include "lapack/pivot_record.hpp"

namespace clsolve {
std::string detail::describe(pivot_fault fault, std::int64_t row) {
  switch (fault) {
    case pivot_fault::missing_diagonal: return fmt::format("row {} has no diagonal entry", row);
    case pivot_fault::zero_pivot: return fmt::format("the pivot in row {} is zero", row);
    case pivot_fault::not_finite: return fmt::format("the pivot in row {} is NaN or infinite", row);
    case pivot_fault::not_positive: return fmt::format("the pivot in row {} is not positive", row);
    case pivot_fault::unstable_pivot:
      return fmt::format(
          "the pivot in row {} is too small for these values, so they need a refactor", row);
    case pivot_fault::none: break;
  }
  return "no pivot is at fault";
}

void detail::require_member(std::int64_t member, std::int64_t count) {
  require(member >= 0 && member < count, "a batch of {} has no member {}", count, member);
}

pivot_status::pivot_status(std::shared_ptr<detail::pivot_record> record)
    : record_(std::move(record)) {}

std::int64_t pivot_status::count() const noexcept { return record_->count(); }
std::int64_t pivot_status::first_failure() const { return record_->first_failure(); }
pivot_fault pivot_status::fault(std::int64_t member) const { return record_->of(member).fault; }
std::int64_t pivot_status::row(std::int64_t member) const { return record_->of(member).row; }

std::string pivot_status::message(index_base base) const {
  const std::int64_t first = detail::first_index(base);
  std::string text = detail::describe(fault(), row() + first);
  if (!ok() && count() > 1) text += fmt::format(" in member {}", first_failure() + first);
  return text;
}

void pivot_status::require_ok() const {
  if (!ok()) throw error(error_code::numerical_failure, message());
}

}  // namespace clsolve
