#include "accuracy/iterate.hpp"

#include "codegen/blas_families.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {

iterate::iterate(const linear_system& system, const paired_columns& b)
    : system_(system), b_(b), figures_(to_size(columns())) {
  const list<column_size> sizes = system.measure(b.high);
  for (extent j = 0; j < columns(); ++j) figures_[j].b = sizes[j].norm;
  set_to_zero();
}

iterate::iterate(const linear_system& system, element_type type, extent rows, extent members)
    : system_(system),
      b_{{.type = type, .rows = rows, .cols = 1, .count = members}},
      figures_(to_size(columns())) {}

scratch iterate::new_columns() const {
  return {exec_, b_.high.type, b_.high.rows, b_.high.cols, b_.high.count};
}

matrix_ref iterate::wanted_part(const matrix_ref& x) const {
  return system_.wanted ? row_range(x, system_.wanted->first, system_.wanted->second) : x;
}

double iterate::epsilon() const {
  return std::pow(epsilon_of(b_.high.type), system_.low_parts ? 2 : 1);
}

double iterate::noise() const {
  return system_.low_parts || !system_.residuals->is_exact() ? epsilon() : 0;
}

void iterate::set_to_zero() {
  low_.reset();
  correction_.reset();
  is_zero_ = true;
  r_is_correctable_ = false;
  for (iterate_figures& f : figures_) f = {f.b, {}, f.b, f.b > 0 ? 1.0 : 0.0, f.b, f.b};
}

void iterate::set_to(const paired_columns& x) {
  assign(exec_, x.high, high_.ref());
  low_.reset();
  if (x.low.memory != nullptr)
    assign(exec_, x.low, low_.emplace(exec_, x.low.type, x.low.rows).ref());
  take_as_new();
}

void iterate::take_as_new() {
  // The second pass takes out the rounding of the first.
  for (int pass = 0; pass < 2 && system_.onto_complement; ++pass)
    system_.onto_complement->apply(exec_, high_.ref(), high_.ref());
  measure();
}

void iterate::add(const matrix_ref& d, double scale, const index_list& chosen) {
  if (system_.onto_complement) system_.onto_complement->apply(exec_, d, d);
  const matrix_ref& x = high_.ref();
  if (is_zero_ && chosen.empty()) {
    axpby(exec_, scale, d, 0, x);
    return measure();
  }
  if (is_zero_) set_zero(exec_, x);
  const bool fresh = !low_;
  if (fresh) low_.emplace(exec_, x.type, x.rows, x.cols, x.count);
  const device_array choices = chosen.empty() ? device_array() : device_copy(exec_, chosen);
  grid groups = grid_by_columns(exec_, families::vector, x);
  groups.z = x.count;
  launch(exec_, {families::vector, x.type}, "add_to_pairs", groups,
         {x.rows, x.cols, x.col_stride, argument(x.type, scale),
          argument(d.memory, x.rows * columns()), choices.ref().memory, fresh, x.memory,
          low_->memory()});
  // An operator that rounds its products would not feel the low parts, and factors on trial stop
  // short of them.
  if (!system_.residuals->is_exact() || system_.rounds_on_trial) low_.reset();
  measure();
}

void iterate::add_correction(const index_list& chosen) {
  if (!is_zero_ || !chosen.empty()) return add(correction(), 1, chosen);
  system_.m->apply(exec_, b_.high, high_.ref());
  take_as_new();
}

void iterate::copy_to(const paired_columns& x) const {
  is_zero_ ? set_zero(exec_, x.high) : assign(exec_, high_.ref(), x.high);
  if (x.low.memory != nullptr) low_ ? assign(exec_, low_->ref(), x.low) : set_zero(exec_, x.low);
}

void iterate::measure() {
  is_zero_ = r_is_correctable_ = false;
  correction_.reset();
  const matrix_ref& r = r_.ref();
  system_.residuals->find(exec_, b_.high, high_.ref(), r, sizes_.ref());
  if (system_.low_parts) {
    if (b_.low.memory != nullptr) axpby(exec_, 1, b_.low, 1, r);
    system_.low_parts->find(exec_, r, high_.ref(), r, {});
    if (low_) system_.residuals->find(exec_, r, low_->ref(), r, {});
  }
  measurement all(exec_, r, 4, system_.ranks());
  const extent x = all.add(wanted_part(high_.ref()));
  const extent residual = all.add(r, sizes_.ref());
  const extent terms = all.add(sizes_.ref());
  const extent correctable = system_.iteration ? all.add(correctable_residual()) : residual;
  const list<list<column_size>> found = all.read();
  for (extent j = 0; j < columns(); ++j)
    figures_[j] = {figures_[j].b,           found[x][j],
                   found[residual][j].norm, found[residual][j].largest(),
                   found[terms][j].norm,    found[correctable][j].norm};
}

const matrix_ref& iterate::correctable_residual() {
  const matrix_ref& r = r_.ref();
  if (std::exchange(r_is_correctable_, true)) return r;
  if (is_zero_) {
    assign(exec_, b_.high, r);
    return r;
  }
  if (low_ && !system_.low_parts) system_.residuals->find(exec_, r, low_->ref(), r, {});
  if (system_.iteration) {
    // A Krylov method would attend only to the noise of the largest rows.
    const double level = 4 * std::max(noise(), epsilon() * epsilon());
    launch_loop(exec_, {families::vector, r.type}, "drop_noise", r.rows,
                {r.rows, argument(r.type, level), sizes_.memory(), argument(r.memory, r.rows)});
  }
  if (system_.onto_range) system_.onto_range->apply(exec_, r, r);
  return r;
}

const matrix_ref& iterate::correction() {
  if (correction_) return correction_->ref();
  const matrix_ref& r = correctable_residual();
  const matrix_ref& z = correction_.emplace(exec_, r.type, r.rows, r.cols, r.count).ref();
  if (noise() > 0 && !is_zero_) {
    // This stands for what rounding has hidden.
    const work_vector doubt(exec_, r.type, r.rows);
    scramble(exec_, sizes_.ref(), doubt, {.seed = 1});
    axpby(exec_, 1, r, noise() / 2, doubt.ref());
    system_.m->apply(exec_, doubt.ref(), z);
  } else {
    system_.m->apply(exec_, r, z);
  }
  if (system_.onto_complement) system_.onto_complement->apply(exec_, z, z);
  return z;
}

void iterate::find_raised_sizes(bool by_parts, const matrix_ref& sizes) const {
  const scratch spread = new_columns();
  system_.residuals->spread_maxima(exec_, high_.ref(), by_parts, spread.ref());
  system_.residuals->find(exec_, b_.high, spread.ref(), {}, sizes);
}

list<correction_figures> iterate::measure_correction(row_scale scale, double gain) {
  // M leaves an x of zero wholly in doubt, unless b is zero too.
  if (is_zero_) return list<correction_figures>::filled(columns(), {HUGE_VAL, HUGE_VAL, 0});
  const matrix_ref& z = correction();
  const double factor = std::isfinite(gain) && gain > 0 ? power_of_two_near(gain, z.type) : 1;
  // M hides what is out of reach, unless the null vectors say what that is.
  const bool hides_residual = system_.onto_complement && !system_.onto_range;
  measurement all(exec_, z, 4, system_.ranks());
  const extent overall = all.add(wanted_part(z));
  extent loaded = -1;
  extent unloaded = -1;
  extent residual = -1;
  if (system_.residuals->is_exact()) {
    std::optional<scratch> raised;
    if (scale != row_scale::own)
      find_raised_sizes(true, raised.emplace(exec_, z.type, z.rows, z.cols, z.count).ref());
    const matrix_ref& sizes = raised ? raised->ref() : sizes_.ref();
    std::optional<scratch> scaled;
    if (factor != 1)
      axpby(exec_, factor, z, 0, scaled.emplace(exec_, z.type, z.rows, z.cols, z.count).ref());
    const scratch terms = new_columns();
    system_.residuals->find(exec_, {}, scaled ? scaled->ref() : z, {}, terms.ref());
    loaded = unloaded = all.add(terms.ref(), sizes, b_.high);
    if (scale == row_scale::of_parts_if_unloaded)
      loaded = all.add(terms.ref(), sizes_.ref(), b_.high);
    if (hides_residual) residual = all.add(correctable_residual(), sizes);
  }
  const list<list<column_size>> found = all.read();
  list<correction_figures> figures;
  for (extent j = 0; j < columns(); ++j) {
    const auto of = [&](extent which) { return which < 0 ? column_size() : found[which][j]; };
    const double size = of(overall).largest();
    figures.push_back({size == 0 ? 0 : size / figures_[j].x.largest(),
                       std::max(of(loaded).loaded, of(residual).largest()) / factor,
                       of(unloaded).unloaded / factor});
  }
  return figures;
}

list<double> iterate::sensitivities() {
  // One sample may cancel along the direction that matters, but seldom two.
  constexpr int samples = 2;
  const matrix_ref& sizes = sizes_.ref();
  const scratch change = new_columns();
  const scratch moved = new_columns();
  measurement all(exec_, sizes, samples);
  for (int seed = 1; seed <= samples; ++seed) {
    scramble_columns(exec_, sizes, change.ref(), {.seed = seed, .spread = epsilon()});
    system_.m->apply(exec_, change.ref(), moved.ref());
    all.add(wanted_part(moved.ref()));
  }
  auto most = list<double>::filled(columns());
  for (const list<column_size>& sample : all.read())
    for (extent j = 0; j < columns(); ++j)
      most[j] = std::fmax(most[j], sample[j].largest() / figures_[j].x.largest());
  return most;
}

list<double> iterate::backward_errors() {
  const bool has_rows = system_.residuals->is_exact();
  list<double> errors;
  for (const iterate_figures& f : figures_)
    errors.push_back(has_rows || f.residual == 0 ? f.row_error : f.residual / f.terms);
  const auto is_above = [&](double error) { return error > within_rounding * epsilon(); };
  if (!has_rows || is_zero_ || std::ranges::none_of(errors, is_above)) return errors;

  const scratch sizes = new_columns();
  find_raised_sizes(false, sizes.ref());
  const list<column_size> second = system_.measure(correctable_residual(), sizes.ref());
  for (extent j = 0; j < columns(); ++j)
    if (is_above(errors[j])) errors[j] = second[j].largest() + epsilon() / 2;
  return errors;
}

}  // namespace clsolve::detail
