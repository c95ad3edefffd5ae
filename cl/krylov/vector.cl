// Vector operations that every Krylov method needs. The launch shares the elements.

// y = alpha x + beta y. A vector whose coefficient is zero is not read.
KERNEL combine(long n, scalar alpha, MATRIX(x), scalar beta, MATRIX(y)) {
  OPEN_VECTOR(x, GENERAL);
  OPEN_VECTOR(y, GENERAL);
  FOR_EACH(i, n) {
    const scalar first = is_zero(alpha) ? ZERO : times(alpha, x[i * x_stride]);
    y[i * y_stride] = is_zero(beta) ? first : plus_product(first, beta, y[i * y_stride]);
  }
}

// y[i] = scales[i] x[order[i]], or scales[i] x[i] if there is no order.
KERNEL permute(long n, global const int* order, global const real* scales, ARRAY(const scalar, x),
               ARRAY(scalar, y)) {
  OPEN_ARRAY(const scalar, x);
  OPEN_ARRAY(scalar, y);
  FOR_EACH(i, n) y[i] = x[order ? order[i] : i] * scales[i];
}

// A fixed pseudo-random number for each i and seed, of either sign and of size 1/2 to 1.
INLINE real noise(long i, long seed) {
  uint bits = ((uint)i + 1) * 0x9e3779b9u ^ (uint)seed * 0x68e31da5u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
  bits ^= bits >> 16;
  const real size = (real)(0x800000 + (bits >> 9)) / 0x1000000;
  return bits & 0x100 ? -size : size;
}

KERNEL fill_with_noise(long n, long seed, global scalar* y) {
  FOR_EACH(i, n) y[i] = from_real(noise(i, seed));
}

KERNEL scramble(long n, long seed, MATRIX(x), global scalar* y) {
  OPEN_VECTOR(x, GENERAL);
  FOR_EACH(i, n) y[i] = x[i * x_stride] * noise(i, seed);
}

// Blue's sums of squares, which neither overflow nor underflow. Elements above `limit` are
// multiplied by `shrink` and go to sum 0, those below 1 / limit are divided by it and go to sum 2,
// and the rest go to sum 1.
KERNEL sum_squares(long n, MATRIX(x), scalar limit, scalar shrink, global scalar* parts) {
  OPEN_VECTOR(x, GENERAL);
  local scalar room[GROUP];
  const real high = real_part(limit), low = 1 / high;
  const real down = real_part(shrink), up = 1 / down;
  real large = 0, medium = 0, small = 0;
  FOR_EACH(i, n) {
    const scalar value = x[i * x_stride];
    if (magnitude(value) > high) {
      large += squared(value * down);
    } else if (magnitude(value) < low) {
      small += squared(value * up);
    } else {
      medium += squared(value);
    }
  }
  const real sums[3] = {large, medium, small};
  UNROLLED(k, 3) {
    const scalar part = team_sum(from_real(sums[k]), GROUP, room);
    if (ITEM == 0) parts[k * GROUPS + GROUP_X] = part;
  }
}
