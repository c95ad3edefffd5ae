#include "solver/inspect.hpp"

#include "prepare/moduli.hpp"

namespace clsolve::detail {
namespace {

/// Gives the mirror image of each entry, if they are asked for in the order of `for_each`.
template <class T>
class mirror {
 public:
  explicit mirror(const host_matrix<T>& a) : a_(a), next_(a.offsets()) {}

  T operator()(extent i, extent j) {
    if (a_.is_dense()) return a_.values()[to_size(j + i * a_.rows())];
    const std::int32_t end = a_.offsets()[to_size(j) + 1];
    std::int32_t& e = next_[j];
    while (e < end && a_.columns()[to_size(e)] < i) ++e;
    return e < end && a_.columns()[to_size(e)] == i ? a_.values()[to_size(e)] : T();
  }

 private:
  const host_matrix<T>& a_;
  index_list next_;
};

template <class T>
bool is_conjugate(T value, T other) {
  const auto difference =
      std::abs(std::real(value) - std::real(other)) + std::abs(std::imag(value) + std::imag(other));
  // Assembly can leave a few units of rounding between two sums that should be equal.
  return difference == 0 ||
         difference <=
             64 * std::numeric_limits<decltype(std::abs(value))>::epsilon() * std::abs(value);
}

template <class T>
matrix_facts facts_of(const host_matrix<T>& a, index_base base) {
  require_square_and_finite(a, base);
  matrix_facts facts{.size = a.rows()};
  extent on_diagonal = 0;
  extent positive = 0;
  mirror<T> across(a);
  a.for_each([&](extent i, extent j, const T& value) {
    if (value == T()) return;
    ++facts.nonzeros;
    facts.lower_triangular = facts.lower_triangular && j <= i;
    facts.upper_triangular = facts.upper_triangular && j >= i;
    facts.hermitian = facts.hermitian && is_conjugate(value, across(i, j));
    on_diagonal += i == j ? 1 : 0;
    positive += i == j && std::real(value) > 0 ? 1 : 0;
  });
  facts.full_diagonal = on_diagonal == a.rows();
  facts.positive_diagonal = positive == a.rows();
  return facts;
}

}  // namespace

matrix_facts inspect(const any_host_matrix& a, index_base base) {
  return std::visit([&](const auto& matrix) { return facts_of(matrix, base); }, a);
}

}  // namespace clsolve::detail
