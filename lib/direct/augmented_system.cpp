#include "direct/augmented_system.hpp"

#include "accuracy/certify.hpp"
#include "blas/gemm.hpp"
#include "blas/reductions.hpp"
#include "blas/trsm.hpp"
#include "core/entries.hpp"
#include "direct/checked_inverse.hpp"
#include "direct/least_squares.hpp"
#include "lapack/geqrf.hpp"
#include "operator/permuted.hpp"
#include "operator/projection.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

/// Calls `visit(i, j, value)` for each entry of T that is not zero, in A's units.
template <class T, class Visitor>
void for_each_of_tall(const host_matrix<T>& a, bool is_tall, const Visitor& visit) {
  a.for_each([&](extent i, extent j, const T& value) {
    if (value != T()) is_tall ? visit(i, j, value) : visit(j, i, mirror_image(value, true));
  });
}

template <class T>
void measure_tall_form(const host_matrix<T>& a, tall_form& t) {
  constexpr element_type type = element_type_of<T>();
  const auto modulus = [](const T& value) { return std::abs(std::complex<double>(value)); };
  t.row_lengths = list<double>::filled(a.rows());
  t.lengths = list<double>::filled(a.cols());
  auto in_row = index_list::filled(a.rows());
  auto in_column = index_list::filled(a.cols());
  std::int32_t most_in_row = 0;
  std::int32_t most_in_column = 0;
  for_each_of_tall(a, true, [&](extent i, extent j, const T& value) {
    t.row_lengths[i] = std::hypot(t.row_lengths[i], modulus(value));
    t.lengths[j] = std::hypot(t.lengths[j], modulus(value));
    most_in_row = std::max(most_in_row, ++in_row[i]);
    most_in_column = std::max(most_in_column, ++in_column[j]);
  });
  t.tolerance = epsilon_of(type) * (8 + std::sqrt(most_in_row) + std::sqrt(most_in_column));
  const extent rows = a.rows() - std::ranges::count(in_row, 0);
  const extent cols = a.cols() - std::ranges::count(in_column, 0);
  t.used = std::min(rows, cols);
  t.is_tall = rows >= cols;
  if (!t.is_tall) std::swap(t.row_lengths, t.lengths);

  t.even_lengths = list<double>::filled(t.cols());
  for_each_of_tall(a, t.is_tall, [&](extent i, extent j, const T& value) {
    t.even_lengths[j] = std::hypot(t.even_lengths[j], modulus(value) / t.row_lengths[i]);
  });
  for (double& length : t.lengths)
    if (length > std::numeric_limits<decltype(std::abs(T()))>::max()) length = HUGE_VAL;
  if (t.used == 0 || !std::ranges::all_of(t.lengths, is_finite<double>)) return;
  t.unit = power_of_two_near(std::ranges::max(t.lengths), type);
  // A line that is not zero keeps a length, however small.
  for (list<double>* side : {&t.row_lengths, &t.lengths})
    for (double& length : *side)
      if (length > 0) length = std::max(length / t.unit, smallest_normal_of(type));
}

/// K, with its rows and columns multiplied by `scales` unless that is empty.
template <class T>
host_matrix<T> augmented_matrix(const host_matrix<T>& a, const tall_form& t, double diagonal,
                                const list<double>& scales) {
  using real = decltype(std::abs(T()));
  std::vector<triplet<T>> entries;
  entries.reserve(2 * a.values().size() + to_size(t.size()));
  const auto add = [&](extent i, extent j, const T& value) {
    entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
  };
  for (extent i = 0; i < t.rows(); ++i) add(i, i, static_cast<real>(diagonal));
  for (extent j = 0; j < t.cols(); ++j)
    if (t.lengths[j] == 0) add(t.rows() + j, t.rows() + j, real{-1});
  for_each_of_tall(a, t.is_tall, [&](extent i, extent j, const T& value) {
    const extent place = t.rows() + j;
    const T scaled =
        value / static_cast<real>(t.unit) * static_cast<real>(scales.empty() ? 1 : scales[place]);
    add(i, place, scaled);
    add(place, i, mirror_image(scaled, true));
  });
  return host_matrix<T>::sparse(t.size(), t.size(), entries);
}

/// Zero stays zero.
list<double> reciprocals_or_zero(list<double> values) {
  for (double& value : values) value = value == 0 ? 0 : 1 / value;
  return values;
}

/// The largest, or infinity if one is NaN.
double largest_of_all(const list<double>& values) {
  return std::ranges::all_of(values, is_finite<double>) ? std::ranges::max(values) : HUGE_VAL;
}

/// V = V R^-1, where `of` = Q R. Unlike Q itself, that keeps the digits of V's small rows.
void divide_by_triangle(executor& exec, const matrix_ref& of, const matrix_ref& v) {
  const passing_matrix qr(exec, of);
  const scratch tau(exec, of.type, of.cols);
  geqrf(exec, qr.ref, tau.ref(), nullptr);
  trsm(exec, row_range(qr.ref, 0, of.cols).transposed(), {.upper = false}, v.transposed());
}

/// Takes orthonormal columns out of the last rows of others.
class basis_remover final : public operator_base {
 public:
  basis_remover(extent size, const matrix_ref& basis) : operator_base(size, size), basis_(basis) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    if (b.memory != x.memory) assign(exec, b, x);
    const matrix_ref last = row_range(x, x.rows - basis_.rows, basis_.rows);
    const scratch shares(exec, x.type, basis_.cols, x.cols);
    // The second pass takes out the rounding of the first.
    for (int pass = 0; pass < 2; ++pass) {
      gemm_of_any_depth(exec, {basis_.transposed().conjugate(), last, shares.ref(), {}, 1, 0});
      gemm(exec, basis_, shares.ref(), last);
    }
  }
  bool works_in_place() const override { return true; }

 private:
  matrix_ref basis_;
};

/// What lies beyond the rank counts as zero in the matrix, so it leaves no residual.
class truncated_residuals final : public residual_finder {
 public:
  truncated_residuals(std::shared_ptr<residual_finder> whole, operator_ref onto_range)
      : whole_(std::move(whole)), onto_range_(std::move(onto_range)) {}

  void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
            const matrix_ref& s) override {
    whole_->find(exec, b, x, r, s);
    if (r.memory != nullptr) onto_range_->apply(exec, r, r);
  }
  cl_mem parts(executor& exec) override { return whole_->parts(exec); }

 private:
  std::shared_ptr<residual_finder> whole_;
  operator_ref onto_range_;
};

/// Nothing if the probe could not finish.
std::optional<probe_findings> probe_of(const linear_system& system, const matrix_ref& shape) {
  auto found = probe(system, shape, {certify_terms().max_iterations}, 0);
  auto* findings = std::get_if<probe_findings>(&found);
  return findings != nullptr ? std::optional(std::move(*findings)) : std::nullopt;
}

bool is_cleared(const std::optional<probe_findings>& probed) {
  return probed && std::isfinite(probed->gains[0]);
}

double small_diagonal(element_type type) { return is_double(type) ? 0x1p-28 : 0x1p-12; }

}  // namespace

tall_form::tall_form(const any_host_matrix& matrix) : a(matrix) {
  std::visit([&](const auto& m) { measure_tall_form(m, *this); }, a);
}

augmented_system::augmented_system(executor& exec, const tall_form& t, bool favours_t,
                                   const sparse_least_squares_options& options, extent memory_limit)
    : exec_(exec),
      t_(t),
      type_(type_of(t.a)),
      diagonal_(favours_t ? small_diagonal(type_) : 1),
      rank_tolerance_(options.rank_tolerance),
      // A matching would scale a small diagonal back to about 1.
      factoring_{.kind = factorization::ldl,
                 .match = favours_t ? std::optional(false) : std::nullopt,
                 .memory_limit = memory_limit,
                 .progress = options.progress},
      system_{.exec = exec, .a = nullptr, .m = nullptr, .residuals = nullptr} {
  auto scales = list<double>::filled(t.size(), 1);
  for (extent j = 0; j < t.cols(); ++j)
    if (t.lengths[j] > 0) scales[t.rows() + j] = 1 / power_of_two_near(t.lengths[j], type_);
  std::visit(
      [&](const auto& a) {
        factors_ =
            factors_from(analyse(exec, augmented_matrix(a, t, diagonal_, scales), factoring_));
        matrix_ = owned_csr::copy_of(exec, augmented_matrix(a, t, diagonal_, {}));
      },
      t.a);
  system_.a = csr_operator(matrix_.ref());
  system_.m = permuted(exec, type_, factors_, {.scales = scales}, {.scales = scales});
  system_.residuals = residuals_of(system_.a);
  system_.wanted = t.is_tall ? std::pair(t.rows(), t.cols()) : std::pair(extent{0}, t.rows());
  // The last block of K's square is T^H T.
  largest_singular_value_ = std::sqrt(
      largest_eigenvalue(product_of(system_.a, system_.a), reciprocals_or_zero(t.lengths)));
  constexpr extent few_null_vectors = 256;
  const extent room = std::min(largest_buffer(exec_), (memory_limit - bytes()) / 4);
  find_null_space(scales, std::min(std::max(few_null_vectors * t.size(), options.dense_limit),
                                   room / size_of(type_)));
}

device_array augmented_system::in_lower_part(const list<double>& scales) const {
  auto all = list<double>::filled(t_.rows());
  all.insert(all.end(), scales.begin(), scales.end());
  return device_copy(exec_, type_, all);
}

/// The factors see T^H T, so a null pivot may stand for a singular value that is far from zero.
void augmented_system::find_null_space(const list<double>& scales, extent most_entries) {
  front_factors& factors = dynamic_cast<checked_inverse&>(*factors_).factors();
  null_pivots_ = factors.null_pivots().count();
  if (null_pivots_ == 0 || null_pivots_ > t_.used || t_.size() * null_pivots_ > most_entries)
    return;
  const passing_matrix z(exec_, type_, t_.size(), null_pivots_);
  const passing_matrix work(exec_, type_, t_.size(), null_pivots_);
  factors.null_vectors(z.ref, false);
  permute(exec_, {}, device_copy(exec_, type_, scales), z.ref, z.ref);
  set_zero(exec_, upper(z.ref));
  refine_null_vectors(z.ref, work.ref);

  const double image = largest_image(z.ref, work.ref, false) / largest_singular_value_;
  least_seen_ = std::min(image, 1.0);
  if (image > rank_tolerance_.value_or(t_.tolerance)) return;
  // Light rows can be lost in the rounding of heavy ones, though they are what fixes x.
  if (!rank_tolerance_ &&
      largest_image(z.ref, work.ref, true) > t_.tolerance * largest_singular_value_)
    return;
  const operator_ref remover =
      std::make_shared<basis_remover>(t_.size(), null_basis_.emplace(exec_, lower(z.ref)).ref);
  system_.m = between_projections(system_.m, remover, remover);
  system_.residuals = std::make_shared<truncated_residuals>(system_.residuals, remover);
  system_.onto_range = system_.onto_complement = remover;
}

/// Each vector loses what least squares finds of it from its image, outside the span of them all.
void augmented_system::refine_null_vectors(const matrix_ref& z, const matrix_ref& work) {
  constexpr int most_rounds = 30;
  const passing_matrix image(exec_, type_, z.rows, z.cols);
  basis_remover remover(z.rows, lower(z));
  for (int pass = 0; pass < 2; ++pass) divide_by_triangle(exec_, lower(z), lower(z));
  double last = HUGE_VAL;
  for (int round = 0; round < most_rounds; ++round) {
    report_progress(factoring_, direct_phase::factorization, 1);
    system_.residuals->find(exec_, {}, z, image.ref, {});
    system_.m->apply(exec_, image.ref, work);
    remover.apply(exec_, work, work);
    null_error_ = largest_of_all(column_lengths(exec_, lower(work)));
    axpby(exec_, 1, lower(work), 1, lower(z));
    if (null_error_ * null_error_ > epsilon_of(type_))
      divide_by_triangle(exec_, lower(z), lower(z));
    if (!(null_error_ < last / 2)) break;
    last = null_error_;
  }
}

/// About the most that T leaves of a unit vector in Z's span, once T's columns have length 1.
double augmented_system::largest_image(const matrix_ref& z, const matrix_ref& work,
                                       bool even_rows) const {
  const matrix_ref image = upper(work);
  system_.residuals->find(exec_, {}, z, work, {});
  if (even_rows)
    permute(exec_, {}, device_copy(exec_, type_, reciprocals_or_zero(t_.row_lengths)), image,
            image);
  permute(exec_, {}, device_copy(exec_, type_, even_rows ? t_.even_lengths : t_.lengths), lower(z),
          lower(work));
  divide_by_triangle(exec_, lower(work), image);
  return largest_of_all(column_lengths(exec_, image));
}

/// The power method, for the last block of a Hermitian operator between these scales.
double augmented_system::largest_eigenvalue(const operator_ref& op,
                                            const list<double>& scales) const {
  constexpr int rounds = 5;
  const device_array weights = in_lower_part(scales);
  const work_vector v(exec_, type_, t_.size());
  const work_vector weighted(exec_, type_, t_.size());
  fill_with_noise(exec_, v, {.centre = 0.25});
  double length = nrm2(exec_, v.ref());
  for (int round = 0; round < rounds && length > 0 && std::isfinite(length); ++round) {
    axpby(exec_, 1 / length, v.ref(), 0, weighted.ref());
    permute(exec_, {}, weights, weighted.ref(), weighted.ref());
    op->apply(exec_, weighted.ref(), v.ref());
    permute(exec_, {}, weights, v.ref(), v.ref());
    length = nrm2(exec_, v.ref());
  }
  return length > 0 ? length : HUGE_VAL;
}

/// Of T with its columns divided by `scales`, apart from the null vectors. The last block of K's
/// inverse is -a times the inverse of T^H T.
double augmented_system::least_singular_value(const list<double>& scales) const {
  return std::sqrt(diagonal_ / largest_eigenvalue(system_.m, scales));
}

/// Whether no singular value that the solve has kept is under the tolerance.
bool augmented_system::is_rank_shown(double reciprocal_condition) const {
  double least = HUGE_VAL;
  for (const double length : t_.row_lengths)
    if (length > 0) least = std::min(least, length);
  // The entries of such a row or column may have lost digits to underflow.
  const auto is_faint = [&](double length) {
    return length > 0 && length * epsilon_of(type_) < smallest_normal_of(type_);
  };
  if (is_faint(least) || std::ranges::any_of(t_.lengths, is_faint)) return false;
  if (rank_tolerance_)
    return reciprocal_condition > *rank_tolerance_ && (null_basis_ || null_pivots_ == 0);
  return reciprocal_condition > t_.tolerance || is_uneven(least, std::ranges::max(t_.row_lengths));
}

/// A probe watches only the wanted unknowns, but a wide A's null vectors are among the others.
bool augmented_system::are_multipliers_fixed(const matrix_ref& shape) const {
  linear_system watched = system_;
  watched.wanted = std::pair(t_.rows(), t_.cols());
  return is_cleared(probe_of(watched, shape));
}

/// Refinement takes the null vectors as exact. For a wide A their error also lets in some of what
/// no x can reach, whose norms are `unreached`, and taking that out has rounded b.
double augmented_system::error_from_null_space(const matrix_ref& x, const list<double>& unreached,
                                               double reciprocal_condition) const {
  const double angle = 4 * null_error_ + epsilon_of(type_);
  if (t_.is_tall) return angle;
  list<double> ones = t_.lengths;
  for (double& length : ones) length = length > 0 ? 1 : 0;
  const list<double> lengths = column_lengths(exec_, x);
  double share = 0;
  for (extent j = 0; j < x.cols; ++j)
    if (unreached[j] > 0) share = std::max(share, unreached[j] / lengths[j]);
  return epsilon_of(type_) / reciprocal_condition +
         (share > 0 ? angle * share / least_singular_value(ones) : 0);
}

/// For a tall A the unknowns are the residual over a, and x. Otherwise they are x and multipliers.
least_squares_summary augmented_system::solve(const matrix_ref& b, const matrix_ref& x) {
  least_squares_summary fit;
  fit.used_qr = false;
  const double kept = least_singular_value(t_.lengths) / largest_singular_value_;
  const double estimate = std::min({kept, null_basis_ ? 1 : least_seen_, 1.0});
  fit.reciprocal_condition = std::min(estimate, least_seen_);

  const passing_matrix whole_b(exec_, type_, t_.size(), b.cols);
  const passing_matrix whole_x(exec_, type_, t_.size(), b.cols);
  // The probe vouches for the rank, so it runs even if B is zero.
  std::optional<probe_findings> probed = probe_of(system_, whole_b.ref);
  const bool is_regular = is_cleared(probed) && (t_.is_tall || are_multipliers_fixed(whole_b.ref));
  fit.rank = t_.used - (null_basis_ || !is_regular ? std::min(null_pivots_, t_.used) : 0);

  if (!x.empty()) {
    set_zero(exec_, whole_b.ref);
    lacpy(exec_, b, t_.is_tall ? upper(whole_b.ref) : lower(whole_b.ref));
    list<double> unreached;
    if (null_basis_ && !t_.is_tall) {
      system_.onto_range->apply(exec_, whole_b.ref, whole_x.ref);
      axpby(exec_, -1, whole_x.ref, 1, whole_b.ref);
      unreached = column_lengths(exec_, whole_b.ref);
      lacpy(exec_, whole_x.ref, whole_b.ref);
    }
    const solve_summary worst = worst_of(certified_solve(
        system_, {whole_b.ref}, {whole_x.ref}, {accuracy_goal::to_rounding(type_)}, probed));
    lacpy(exec_, t_.is_tall ? lower(whole_x.ref) : upper(whole_x.ref), x);
    fit.outcome = has_solution(worst.outcome) ? worst.outcome : solve_outcome::stagnation;
    fit.forward_error = worst.forward_error.value_or(HUGE_VAL);
    if (null_basis_) fit.forward_error += error_from_null_space(x, unreached, estimate);
  }
  if (!is_regular || !is_rank_shown(estimate)) fit.forward_error = HUGE_VAL;
  if (fit.outcome == solve_outcome::converged)
    fit.outcome = verdict_on_error(type_, fit.forward_error);
  return fit;
}

}  // namespace clsolve::detail
