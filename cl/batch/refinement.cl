// The refinement and the probe of lib/accuracy, for each lane by itself and with no host. They
// gather the evidence, on which the host gives the verdict.

// A number from -1 to 1 that depends on both, and on nothing else.
INLINE real noise_at(long place, int turn) {
  uint bits = ((uint)place + 1) * 0x9e3779b1u + (uint)turn * 0x85ebca6bu;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  return (real)(int)((bits ^ bits >> 13) * 0x297a2d39u) * 0x1p-31f;
}

typedef struct {
  // In norm, over b's and over that of |A| |x| + |b|; and the latter row by row.
  reals residual, backward_error, row_error;
  // The largest |A| |d| over that size, in a row whose b is not zero and that is not in a whole field.
  reals moved;
} measures;

// r = b - A x. The probe's b is zero, and it adds what rounding A's entries again would, so that a
// matrix that is singular but for their rounding does not pass. `size` is about b's.
INLINE measures find_residual(plan p, room w, bool is_probe, int turn, reals size,
                              reals is_whole) {
  global const int* offsets = list_of(p, OFFSETS);
  global const int* columns = list_of(p, PLACED_COLUMNS);
  const reals unit = size > 0 ? 1 / size : (reals)1;
  reals of_b = 0, of_r = 0, of_terms = 0, row_error = 0, most_moved = 0;
  FOR_GROUP(i, 0, p.size) {
    lane_sums sums;
    clear_sums(&sums);
    reals moved = 0;
    ROLLED
    for (long e = offsets[i]; e < offsets[i + 1]; ++e) {
      subtract_terms(&sums, w.a[e], w.x[columns[e]], true);
      moved += lanes_magnitude(w.a[e]) * lanes_magnitude(w.d[columns[e]]);
    }
    const lanes b = is_probe ? spread(ZERO) : w.b[i], r = rounded_plus(&sums, b);
    const reals terms = sums.size + (is_probe ? moved : lanes_magnitude(b));
    const reals reciprocal = terms > 0 ? 1 / terms : (reals)0;
    row_error = larger(row_error, lanes_magnitude(r) * reciprocal);
    const reals is_in_field = METHOD != FACTORS && link_of(p, i).x >= 0 ? is_whole : (reals)0;
    const reals counts = FLAG(lanes_magnitude(b) > 0 && is_in_field == 0);
    most_moved = larger(most_moved, counts > 0 ? moved * reciprocal : (reals)0);
    of_b += lanes_squared(b, unit);
    of_r += lanes_squared(r, unit);
    of_terms += lanes_squared(lanes_from_real(terms), unit);
    const real change = is_probe ? 2 * REAL_EPSILON * noise_at(i, turn + 1) : 0;
    w.r[list_of(p, ROW_PLACES)[i]] = lanes_plus(r, lanes_from_real(sums.size * change));
  }
  SYNC_ALL();
  of_r = total_in_group(of_r, w.scratch);
  const measures found = {sqrt(share_of(of_r, total_in_group(of_b, w.scratch))),
                          sqrt(share_of(of_r, total_in_group(of_terms, w.scratch))),
                          largest_in_group(row_error, w.scratch),
                          largest_in_group(most_moved, w.scratch)};
  return found;
}

// Sets x to noise for the probe, or else to zero, with r = b. Returns b's largest element.
INLINE reals start_refining(plan p, room w, bool is_probe) {
  reals size = 0;
  FOR_GROUP(i, 0, p.size) {
    // The directions that preconditioners miss are often constant on some region.
    w.x[i] = lanes_from_real(is_probe ? (0.25f + 0.75f * noise_at(i, 0)) * unit_of(p, w, i) : (reals)0);
    w.d[i] = spread(ZERO);
    if (is_probe) continue;
    w.r[list_of(p, ROW_PLACES)[i]] = w.b[i];
    size = larger(size, lanes_magnitude(w.b[i]));
  }
  SYNC_ALL();
  return largest_in_group(size, w.scratch);
}

typedef struct {
  // x's largest element in the unknowns' own units, and d's over x's in those or the caller's.
  reals size, change;
  // What an error of 1 in its own units, in any unknown, would be in that measure.
  reals weight;
} correction;

INLINE correction add_correction(plan p, room w, reals is_open) {
  reals of_x = 0, of_d = 0, own_x = 0, own_d = 0, unit = 0;
  FOR_GROUP(k, 0, p.size) {
    const lanes d = w.d[k], x = w.x[k] = lanes_plus(w.x[k], lanes_if(is_open, d));
    const reals reciprocal = 1 / unit_of(p, w, k);
    unit = larger(unit, unit_of(p, w, k));
    of_x = larger(of_x, lanes_magnitude(x));
    of_d = larger(of_d, lanes_magnitude(d));
    own_x = larger(own_x, lanes_magnitude(x) * reciprocal);
    own_d = larger(own_d, lanes_magnitude(d) * reciprocal);
  }
  SYNC_ALL();
  own_x = largest_in_group(own_x, w.scratch);
  of_x = largest_in_group(of_x, w.scratch);
  of_d = share_of(largest_in_group(of_d, w.scratch), of_x);
  own_d = share_of(largest_in_group(own_d, w.scratch), own_x);
  const correction made = {own_x, larger(of_d, own_d),
                           METHOD == FACTORS ? (reals)0 : largest_in_group(unit, w.scratch) / of_x};
  return made;
}

// What is known of each lane's member. The first four are the worst over its columns.
typedef struct {
  measures worst;
  reals error, error_of_parts, iterations;
  // From the probe: how much of an error one correction left, and its solves' backward error.
  reals left_by_a_solve, error_of_factors;
  // The reduction that makes a run halve an error, and how many times M r an error has been.
  reals reduction, gain;
  // The corrections that did not halve it, and whether the probe has failed.
  reals setbacks, is_singular;
  // For an iteration, from survey_members().
  reals is_whole;
} findings;

typedef struct {
  real tolerance, limit;
} goal;

// The probe's x is its own error. Returns which lanes go on. The first corrections may enlarge x,
// since unknowns in other units leak into each other.
INLINE reals judge_probe(findings* found, const run* now, reals is_open, int turn, reals size,
                         reals before) {
  const reals is_left = is_open * FLAG(!(size <= PROBE_DEPTH));
  const reals resists = is_left * FLAG(!(size <= before / 2));
  if (turn == 0) found->left_by_a_solve = size;
  if (METHOD != FACTORS) found->gain = larger(found->gain, is_open > 0 ? before / now->size : (reals)0);
  found->setbacks += resists;
  const reals is_hopeless = METHOD == FACTORS
                                ? FLAG(found->setbacks > 2)
                                : FLAG(found->reduction <= REAL_EPSILON || now->iterations >= now->limit);
  found->reduction = resists > 0 ? larger(found->reduction / 1000, REAL_EPSILON) : found->reduction;
  found->is_singular = larger(found->is_singular, resists * is_hopeless);
  return is_left - resists * is_hopeless;
}

// A correction is at least half of the error before it. After a backward stable solve the error is
// about what the probe's own left, and if that is far within the tolerance it spares another.
INLINE reals error_after_factors(const findings* found, goal wanted, measures now, reals change) {
  const reals unseen = 10 * found->left_by_a_solve * change;
  const reals is_spared = FLAG(now.row_error <= WITHIN_ROUNDING * REAL_EPSILON &&
                               unseen <= wanted.tolerance / 100);
  return is_spared > 0 ? unseen : 2 * change;
}

// A run can miss an error whose residual is far below the rest, which the probe's gain allows for.
// One that was cut short shows nothing.
INLINE reals error_after_run(const findings* found, const run* now, correction last) {
  const reals hidden = now->size > 0 ? found->gain * now->size * last.weight : (reals)0;
  return now->is_complete > 0 ? 2 * last.change + hidden : (reals)INFINITY;
}

INLINE reals needs_more(const findings* found, goal wanted, measures now, reals error) {
  const reals is_at_rounding = FLAG(now.backward_error <= WITHIN_ROUNDING * REAL_EPSILON);
  if (METHOD == FACTORS)
    return (1 - found->is_singular) * (1 - is_at_rounding * FLAG(error <= wanted.tolerance));
  const reals is_near = larger(is_at_rounding, FLAG(now.residual <= wanted.tolerance));
  return 1 - is_near * larger(FLAG(error <= 100 * wanted.tolerance), found->is_singular);
}

INLINE void note_column(findings* found, measures seen, reals error, reals of_parts,
                        reals iterations) {
  found->worst.residual = larger(found->worst.residual, seen.residual);
  found->worst.backward_error = larger(found->worst.backward_error, seen.backward_error);
  found->worst.row_error = larger(found->worst.row_error, seen.row_error);
  found->error = larger(found->error, found->is_singular > 0 ? (reals)INFINITY : error);
  found->error_of_parts = larger(found->error_of_parts, of_parts);
  found->iterations = larger(found->iterations, iterations);
}

// Refines the probe's x, or else the solution for b, in the `wanted_lanes`. Only the CPU shape skips
// the residuals that it has no use for, since they have barriers.
INLINE void refine(plan p, room w, bool is_probe, goal wanted, reals wanted_lanes, findings* found) {
  const reals size_of_b = start_refining(p, w, is_probe);
  run now = {0, 0, 0, wanted.limit, 0, 0};
  reals is_open = wanted_lanes, error = 0, of_parts = 0, before = is_probe ? 1 : INFINITY;
  measures seen = {0, 0, 0, 0};
  if (is_probe || !CPU_SHAPE) seen = find_residual(p, w, is_probe, 0, size_of_b, found->is_whole);
  int turn = 0;
  do {
    now.is_open = is_open;
    now.reduction = is_probe || turn > 0 ? found->reduction : (reals)(wanted.tolerance / 2);
    if (METHOD == FACTORS) apply_factors(p, w, w.r, w.d);
    if (METHOD == CG) run_cg(p, w, &now);
    if (METHOD == BICGSTAB) run_bicgstab(p, w, &now);
    const correction last = add_correction(p, w, is_open);
    const reals of_field = METHOD == FACTORS ? (reals)0 : find_doubts(p, w, found->gain, is_probe);
    if (is_probe) is_open = judge_probe(found, &now, is_open, turn, last.size, before);
    if (!CPU_SHAPE || !is_probe || is_any(is_open))
      seen = find_residual(p, w, is_probe, turn + 1, size_of_b, found->is_whole);
    if (is_probe)
      found->error_of_factors = larger(found->error_of_factors, is_open > 0 ? seen.row_error : (reals)0);
    const reals change = METHOD == FACTORS ? larger(last.change, seen.moved) : last.change;
    if (!is_probe) {
      const reals estimate = METHOD == FACTORS ? error_after_factors(found, wanted, seen, change)
                                               : error_after_run(found, &now, last);
      error = is_open > 0 ? estimate + REAL_EPSILON : error;
      if (METHOD != FACTORS)
        of_parts = is_open > 0 ? larger(seen.moved, found->is_whole > 0 ? of_field : (reals)0) : of_parts;
      is_open *= needs_more(found, wanted, seen, larger(error, of_parts)) *
                 FLAG(change <= before / 2 && now.iterations < now.limit);
    }
    before = is_probe ? last.size : turn < 1 ? (reals)INFINITY : change;
    // Without this, PoCL 7.1's compiler aborts.
    SYNC_ALL();
  } while (is_any(is_open) & (++turn < MOST_ROUNDS));
  if (is_probe) found->is_singular = larger(found->is_singular, is_open);
  if (!is_probe) note_column(found, seen, error, of_parts, now.iterations);
}
