// The steps of GMRES between its products. V is the basis, of which `known` vectors have been
// found. Givens rotations keep the Hessenberg matrix H triangular, and g is the right side of its
// least-squares problem.

INLINE global scalar* basis_vector(global scalar* v, long blocks, long j) {
  return v + j * blocks * LANES;
}

// H is packed column after column, without what the rotations make zero.
INLINE global scalar* column_of(global scalar* h, long j) { return h + j * (j + 1) / 2; }

// Leaves V^H w as sums 0 to `known`.
KERNEL project(long blocks, global scalar* partial_sums, global scalar* v, long known,
               global const scalar* w) {
  local scalar scratch[GROUP];
  for (long j = 0; j < known; j += AT_ONCE) {
    lanes sums[AT_ONCE];
    UNROLLED(k, AT_ONCE) sums[k] = spread(ZERO);
    FOR_EACH(i, blocks) {
      const lanes value = load(w, i);
      UNROLLED(k, AT_ONCE) {
        sums[k] =
            plus_dot(sums[k], load(basis_vector(v, blocks, lesser(j + k, known - 1)), i), value);
      }
    }
    UNROLLED(k, AT_ONCE) store_dot(sums[k], j + k, partial_sums, scratch);
  }
}

// Group j adds up the `parts` of sum j into y[j], and enters it in H's newest column. A second pass
// adds to what the first entered.
KERNEL enter_column(global const scalar* partial_sums, long parts, global scalar* y,
                    global scalar* h, long known, long second_pass) {
  local scalar scratch[GROUP];
  const scalar projection = sum_of(partial_sums + GROUP_X * parts, parts, scratch);
  if (ITEM != 0) return;
  global scalar* const entry = column_of(h, known - 1) + GROUP_X;
  y[GROUP_X] = projection;
  *entry = second_pass ? *entry + projection : projection;
}

// w -= V y, or w = -V y unless `keep` is set. Leaves the square of `unit` times w as sum 0. The
// host chooses the unit to keep that in range.
KERNEL subtract_basis(long blocks, global scalar* partial_sums, global scalar* v, long known,
                      global const scalar* y, long keep, scalar unit, global scalar* w) {
  local scalar scratch[GROUP];
  lanes square = spread(ZERO);
  FOR_EACH(i, blocks) {
    lanes value = keep ? load(w, i) : spread(ZERO);
    for (long j = 0; j < known; ++j) {
      PREFETCH(basis_vector(v, blocks, j) + (i + 4) * LANES);
      value = axpy(-y[j], load_adjacent(basis_vector(v, blocks, j) + i * LANES), value);
    }
    const lanes scaled = scal(unit, store(w, i, value));
    square = plus_dot(square, scaled, scaled);
  }
  store_dot(square, 0, partial_sums, scratch);
}

// Applies the earlier rotations to column `last` of H, then finds the one that zeroes the entry
// `below` its diagonal, and applies that to g.
INLINE void apply_givens(global scalar* column, global scalar* cosines, global scalar* sines,
                         global scalar* g, long last, real below) {
  for (long j = 0; j < last; ++j) {
    const scalar upper = column[j], lower = column[j + 1];
    column[j] = plus_product(times(conjugate(cosines[j]), upper), sines[j], lower);
    column[j + 1] = minus_product(times(cosines[j], lower), sines[j], upper);
  }
  const scalar diagonal = from_real(hypot(modulus(column[last]), below));
  cosines[last] = ratio(column[last], diagonal);
  sines[last] = is_zero(diagonal) ? ONE : divide(from_real(below), diagonal);
  column[last] = diagonal;
  g[last + 1] = -times(sines[last], g[last]);
  g[last] = times(conjugate(cosines[last]), g[last]);
}

// The next number of the basis for an eigenvalue of zero, from a column of H before its rotation.
INLINE scalar next_at_zero(global const scalar* at_zero, global const scalar* column, long known,
                           real below) {
  scalar rest = known == 0 ? ONE : ZERO;
  for (long j = 0; j < known; ++j) rest = minus_product(rest, column[j], at_zero[j]);
  return ratio(rest, from_real(below));
}

// Scales w to length 1 and, unless the basis is full, appends it. One work-item also finishes H's
// newest column with w's length.
KERNEL extend_basis(long blocks, global const scalar* partial_sums, global scalar* scalars,
                    global scalar* v, long known, long restart, global scalar* h,
                    global scalar* cosines, global scalar* sines, global scalar* g,
                    global scalar* at_zero, scalar unit, global scalar* w) {
  local scalar scratch[GROUP];
  const real scaled_norm = sqrt(real_part(total(0, partial_sums, scratch)));
  const real norm = scaled_norm / real_part(unit);
  // Intel's CPU runtime makes the loads of both branches, so this must be in range for either.
  const long last = greater(known - 1, 0);
  if (is_first_item()) {
    scalars[SUBDIAGONAL] = from_real(norm);
    at_zero[known] = next_at_zero(at_zero, column_of(h, last), known, norm);
    if (known == 0) {
      g[0] = from_real(norm);
    } else {
      apply_givens(column_of(h, last), cosines, sines, g, last, norm);
      scalars[DIAGONAL] = column_of(h, last)[last];
      scalars[RESIDUAL] = g[known];
    }
  }
  const scalar shrink = ratio(ONE, from_real(scaled_norm));
  if (known < restart) {
    FOR_EACH(i, blocks) {
      store(basis_vector(v, blocks, known), i, store(w, i, scal(shrink, scal(unit, load(w, i)))));
    }
  }
}

// One group solves H y = -g by back substitution. The sign is for subtract_basis().
KERNEL solve_least_squares(global scalar* h, global scalar* g, long known,
                           global const scalar* at_zero, global scalar* y, global scalar* scalars) {
  for (long j = known - 1; j >= 0; --j) {
    const scalar solved = -ratio(g[j], column_of(h, j)[j]);
    FOR_GROUP(i, 0, j + 1) {
      if (i == j) {
        y[j] = solved;
        scalars[GAIN] = minus_product(scalars[GAIN], solved, at_zero[j]);
      } else {
        g[i] = plus_product(g[i], solved, column_of(h, j)[i]);
      }
    }
    SYNC_ALL();
  }
}
