#include "dense/check_diagonal.hpp"

#include <clsolve/dense.hpp>

#include "core/fail.hpp"

namespace clsolve::detail {

/// The result of one check. It stays on the device until someone asks for it.
class pivot_record {
 public:
  struct finding {
    pivot_fault fault = pivot_fault::none;
    extent row = -1;
  };

  pivot_record(executor& exec, const matrix_ref& pivots, std::optional<extent> first_missing) {
    if (first_missing) found_ = {pivot_fault::missing_diagonal, *first_missing};
    if (pivots.empty()) return;
    require(pivots.rows <= max_index, "a matrix can have at most {} pivots", max_index);
    exec_ = exec.shared_from_this();
    first_bad_ = upload(exec, {max_index, max_index});
    exec.launch({family::check_diagonal, pivots.type}, "check_diagonal",
                {exec.groups_for(pivots.rows)}, {pivots, pivots.rows, first_bad_});
  }

  finding get() {
    if (!exec_) return found_;
    const auto rows = exec_->read<std::int32_t>(first_bad_.ref());
    consider({pivot_fault::zero_pivot, rows[0]});
    consider({pivot_fault::not_finite, rows[1]});
    first_bad_ = {};
    exec_.reset();
    return found_;
  }

 private:
  void consider(finding other) {
    if (other.row < (found_.fault == pivot_fault::none ? max_index : found_.row)) found_ = other;
  }

  std::shared_ptr<executor> exec_;
  device_array first_bad_;
  finding found_;
};

pivot_status check_pivots(executor& exec, const matrix_ref& pivots,
                          std::optional<extent> first_missing) {
  return pivot_status(std::make_shared<pivot_record>(exec, pivots, first_missing));
}

pivot_status check_diagonal(executor& exec, const matrix_ref& a, triangle part) {
  exec.check_input(a, "the triangle");
  return check_pivots(exec, part.unit ? matrix_ref{} : diagonal_of(a));
}

}  // namespace clsolve::detail

namespace clsolve {

pivot_status::pivot_status(std::shared_ptr<detail::pivot_record> record)
    : record_(std::move(record)) {}

pivot_fault pivot_status::fault() const { return record_->get().fault; }

std::int64_t pivot_status::row() const { return record_->get().row; }

std::string pivot_status::message(index_base base) const {
  const std::int64_t number = row() + (base == index_base::one ? 1 : 0);
  switch (fault()) {
    case pivot_fault::missing_diagonal: return fmt::format("row {} has no diagonal entry", number);
    case pivot_fault::zero_pivot: return fmt::format("the pivot in row {} is zero", number);
    case pivot_fault::not_finite:
      return fmt::format("the pivot in row {} is NaN or infinite", number);
    case pivot_fault::none: break;
  }
  return "every pivot is finite and not zero";
}

void pivot_status::require_ok() const {
  if (!ok()) throw error(error_code::numerical_failure, message());
}

}  // namespace clsolve
