// The steps of conjugate gradients between its products. The launch shares the elements.

// The method's scalars, which stay on the device. The host reads the first two.
#define SQUARED_RESIDUAL state[0]
#define ALPHA state[1]
#define OLD_RHO state[2]

// The sums. The host asks for them by number.
#define R_Z 0
#define P_Q 1
#define R_R 2

// x += alpha p and r -= alpha q
KERNEL advance(SUMS, VECTOR(p), VECTOR(q), VECTOR(x), VECTOR(r)) {
  local scalar room[GROUP];
  const scalar rho = TOTAL(R_Z);
  const scalar alpha = ratio(rho, TOTAL(P_Q));
  if (IS_FIRST) {
    ALPHA = alpha;
    OLD_RHO = rho;
  }
  lanes square = spread(ZERO);
  FOR_BLOCKS(i) {
    store(x, i, plus_multiple(load(x, i), alpha, load(p, i)));
    const lanes residual = store(r, i, plus_multiple(load(r, i), -alpha, load(q, i)));
    square = with_product(square, residual, residual);
  }
  leave_part(square, R_R, parts, room);
}

// p = z + beta p
KERNEL turn(SUMS, VECTOR(z), VECTOR(p)) {
  local scalar room[GROUP];
  const scalar beta = ratio(TOTAL(R_Z), OLD_RHO), square = TOTAL(R_R);
  if (IS_FIRST) SQUARED_RESIDUAL = square;
  FOR_BLOCKS(i) store(p, i, plus_multiple(load(z, i), beta, load(p, i)));
}
