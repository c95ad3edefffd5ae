#pragma once

#include <clsolve/csr_matrix.hpp>

#include "adapters/named/direct.hpp"

#include <array>
#include <variant>

namespace clsolve::adapters {

/// `Of<T>` for whichever scalar type the caller has.
template <template <class> class Of>
using for_any_scalar =
    std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

/// The matrix, which must have the scalar type of what it is given to.
template <class T, class AnyMatrix>
auto& of_same_type(AnyMatrix& a) {
  auto* same = std::get_if<host_matrix<T>>(&a);
  if (same == nullptr) refuse("the new matrix has another scalar type");
  return *same;
}

/// Complete factors or a preconditioner, by name. A failure is thrown.
template <class T>
class named_factors {
 public:
  named_factors(context ctx, std::string_view name, host_matrix<T> a, named_options options)
      : context_(std::move(ctx)), name_(name), options_(std::move(options)), a_(std::move(a)) {
    start();
  }

  const context& ctx() const { return context_; }
  std::int64_t size() const { return matrix().rows(); }
  const host_matrix<T>& matrix() const { return a_.get(); }
  /// Of complete factors.
  factorization kind() const { return taken_.kind; }

  void refresh(const host_matrix<T>& a) {
    const bool has_pattern = a_.take_values(a, mirror_for(name_, taken_));
    usable_ = false;
    if (!has_pattern || !(incomplete_ || (complete_ && suits(name_, taken_, matrix()))))
      return start();
    plain().refactor(buffer<T>(context_, matrix().values()));
    if (name_ == any_kind && (!plain().status().ok() || has_become_definite())) return start();
    require_pivots(plain());
    usable_ = true;
  }

  named_schur<T> condensed(const std::vector<std::int64_t>& kept) const {
    named_options options = options_;
    options.solver.single_precision.reset();
    return {context_, name_, matrix(), kept, options};
  }

  /// Gives why X is in doubt, if it is.
  [[nodiscard]] std::string solve(const matrix_view<const T>& b, const matrix_view<T>& x,
                                  operation op) {
    require_usable();
    if (!complete_) {
      oriented(plain(), op).apply(b, x);
      return {};
    }
    return doubt_in(oriented(*complete_, op).solve(b, x));
  }

  const direct_factors<T>& complete() const {
    require_usable();
    if (!complete_) refuse("only complete factors give more than a solve");
    return *complete_;
  }

  std::vector<T> null_vectors(operation op) const {
    const std::int64_t count = size() - complete().rank();
    buffer<T> z(context_, size() * count);
    oriented(complete(), op).null_vectors(z.matrix(size(), count, layout::column_major));
    return z.read();
  }

 private:
  void start() {
    complete_.reset();
    incomplete_.reset();
    if (is_complete(name_)) {
      complete_ = first_that_works(
          choices_for(name_, matrix(), options_), taken_, [&](const direct_options& options) {
            direct_factors<T> made(direct_analysis<T>(context_, matrix(), options));
            require_pivots(made);
            return made;
          });
    } else {
      require_pivots(incomplete_.emplace(make_preconditioner(
          context_, name_, csr_matrix<T>(context_, matrix()), options_.for_preconditioner())));
    }
    usable_ = true;
  }

  bool has_become_definite() const {
    return complete_ && taken_.kind == factorization::ldl &&
           taken_.mirror == mirroring::hermitian && complete_->inertia().positive() == size();
  }

  any_preconditioner<T> plain() const {
    return complete_ ? any_preconditioner<T>(*complete_)
                     : incomplete_.value();  // NOLINT(*-optional-access)
  }

  void require_pivots(const any_preconditioner<T>& factors) const {
    const pivot_status status = factors.status();
    if (!status.ok())
      throw error(error_code::numerical_failure, status.message(options_.solver.numbering));
  }

  void require_usable() const {
    if (!usable_) throw error(error_code::numerical_failure, "the last refresh failed");
  }

  context context_;
  std::string name_;
  named_options options_;
  kept_matrix<T> a_;
  direct_options taken_;
  /// There is at most one of these.
  std::optional<direct_factors<T>> complete_;
  std::optional<any_preconditioner<T>> incomplete_;
  bool usable_ = false;
};

}  // namespace clsolve::adapters
