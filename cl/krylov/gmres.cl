// The steps of GMRES between its products. The launch shares the elements, except where it says.
// The basis has room for `restart` vectors, of which `known` have been found.

#define ARNOLDI SUMS, long restart, long known, long groups, global scalar *basis
#define BASIS(j) (basis + (j) * blocks * LANES)

// The method's scalars, which stay on the device. The host reads the first three.
#define RESIDUAL state[0]
#define LENGTH state[1]
#define DIAGONAL state[2]
// What is taken from w along each vector of the basis.
#define WEIGHTS (state + 3)
#define COSINES (WEIGHTS + restart)
#define SINES (COSINES + restart)
// The least-squares problem, which the rotations keep triangular: its right side and its columns.
#define RIGHT_SIDE (SINES + restart)
#define COLUMN(j) (RIGHT_SIDE + restart + 1 + (j) * ((j) + 1) / 2)

// Vectors of the basis are taken a few at a time, so that w is read less often.
#define FEW 4

// Sum j is (basis j, w).
KERNEL project(ARNOLDI, VECTOR(w)) {
  local scalar room[GROUP];
  for (long j = 0; j < known; j += FEW) {
    lanes sums[FEW];
    UNROLLED(k, FEW) sums[k] = spread(ZERO);
    FOR_BLOCKS(i) {
      const lanes value = load(w, i);
      UNROLLED(k, FEW) sums[k] = with_product(sums[k], load(BASIS(lesser(j + k, known - 1)), i), value);
    }
    UNROLLED(k, FEW) leave_part(sums[k], j + k, parts, room);
  }
}

// Group j adds up sum j, and enters it in the new column, which `again` says has been begun.
KERNEL weigh(ARNOLDI, long again) {
  local scalar room[GROUP];
  const scalar weight = total_of(parts + GROUP_X * groups, groups, room);
  if (ITEM != 0) return;
  global scalar* const entry = COLUMN(known - 1) + GROUP_X;
  WEIGHTS[GROUP_X] = weight;
  *entry = again ? *entry + weight : weight;
}

// w = keep w - the weighted basis, where `keep` is 1 or 0. Sum 0 is the square of w times `unit`,
// which the host chooses to keep it in range.
KERNEL subtract(ARNOLDI, long keep, scalar unit, VECTOR(w)) {
  local scalar room[GROUP];
  lanes square = spread(ZERO);
  FOR_BLOCKS(i) {
    lanes value = keep ? load(w, i) : spread(ZERO);
    for (long j = 0; j < known; ++j) {
      PREFETCH(BASIS(j) + (i + 4) * LANES);
      value = plus_multiple(value, -WEIGHTS[j], load_adjacent(BASIS(j) + i * LANES));
    }
    const lanes scaled = multiple(unit, store(w, i, value));
    square = with_product(square, scaled, scaled);
  }
  leave_part(square, 0, parts, room);
}

// One work-item applies the earlier Givens rotations to the new column, and finds the next.
INLINE void apply_givens(global scalar* state, long restart, long last, real norm) {
  global scalar* const h = COLUMN(last);
  for (long j = 0; j < last; ++j) {
    const scalar above = h[j], below = h[j + 1];
    h[j] = plus_product(times(conjugate(COSINES[j]), above), SINES[j], below);
    h[j + 1] = minus_product(times(COSINES[j], below), SINES[j], above);
  }
  const scalar diagonal = from_real(hypot(modulus(h[last]), norm));
  const bool singular = is_zero(diagonal);
  COSINES[last] = ratio(h[last], diagonal);
  SINES[last] = singular ? ONE : over(from_real(norm), diagonal);
  DIAGONAL = h[last] = diagonal;
  RESIDUAL = RIGHT_SIDE[last + 1] = -times(SINES[last], RIGHT_SIDE[last]);
  RIGHT_SIDE[last] = times(conjugate(COSINES[last]), RIGHT_SIDE[last]);
}

// Scales w to length 1, and makes it the next vector of the basis if there is room.
KERNEL extend(ARNOLDI, scalar unit, VECTOR(w)) {
  local scalar room[GROUP];
  const real scaled_norm = sqrt(real_part(TOTAL(0))), norm = scaled_norm / real_part(unit);
  if (IS_FIRST) {
    LENGTH = from_real(norm);
    if (known == 0) {
      RIGHT_SIDE[0] = from_real(norm);
    } else {
      apply_givens(state, restart, known - 1, norm);
    }
  }
  const scalar shrink = ratio(ONE, from_real(scaled_norm));
  if (known < restart)
    FOR_BLOCKS(i) store(BASIS(known), i, store(w, i, multiple(shrink, multiple(unit, load(w, i)))));
}

// One group solves the least-squares problem. Subtracting these weights from zero gives the answer.
KERNEL find_weights(ARNOLDI) {
  for (long j = known - 1; j >= 0; --j) {
    const scalar weight = -ratio(RIGHT_SIDE[j], COLUMN(j)[j]);
    FOR_GROUP(i, 0, j + 1) {
      if (i == j) {
        WEIGHTS[j] = weight;
      } else {
        RIGHT_SIDE[i] = plus_product(RIGHT_SIDE[i], weight, COLUMN(j)[i]);
      }
    }
    SYNC_ALL();
  }
}
