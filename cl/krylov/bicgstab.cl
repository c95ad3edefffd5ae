// The steps of BiCGStab between its products, fused so that each vector is read once a step.
// The launch shares the elements.

// The method's scalars, which stay on the device. The host reads the first three.
#define SQUARED_RESIDUAL state[0]
#define RHO state[1]
#define OMEGA state[2]
#define ALPHA state[3]
#define OLD_RHO state[4]

// The sums. The host asks for the first two by number.
#define SHADOW_R 0
#define SHADOW_V 1
#define T_R 2
#define T_T 3
#define R_R 4

// r -= alpha v
KERNEL half_step(SUMS, VECTOR(v), VECTOR(r)) {
  local scalar room[GROUP];
  const scalar rho = TOTAL(SHADOW_R);
  const scalar alpha = ratio(rho, TOTAL(SHADOW_V));
  if (IS_FIRST) {
    ALPHA = alpha;
    OLD_RHO = rho;
  }
  FOR_BLOCKS(i) store(r, i, plus_multiple(load(r, i), -alpha, load(v, i)));
}

// The sums are of alpha t. Alpha has the scale of the operator's inverse, so the square stays in
// range however the system is scaled.
KERNEL fit(SUMS, VECTOR(t), VECTOR(r)) {
  local scalar room[GROUP];
  const scalar alpha = ALPHA;
  lanes along = spread(ZERO), square = spread(ZERO);
  FOR_BLOCKS(i) {
    const lanes scaled = multiple(alpha, load(t, i));
    along = with_product(along, scaled, load(r, i));
    square = with_product(square, scaled, scaled);
  }
  leave_part(along, T_R, parts, room);
  leave_part(square, T_T, parts, room);
}

// x += alpha y + omega z and r -= omega t, where z may be r.
KERNEL full_step(SUMS, VECTOR(y), VECTOR(z), VECTOR(t), VECTOR(shadow), VECTOR(x), VECTOR(r)) {
  local scalar room[GROUP];
  const scalar along = TOTAL(T_R);
  const scalar alpha = ALPHA, omega = times(alpha, ratio(along, TOTAL(T_T)));
  if (IS_FIRST) OMEGA = omega;
  lanes rho = spread(ZERO), square = spread(ZERO);
  FOR_BLOCKS(i) {
    store(x, i, plus_multiple(plus_multiple(load(x, i), alpha, load(y, i)), omega, load(z, i)));
    const lanes residual = store(r, i, plus_multiple(load(r, i), -omega, load(t, i)));
    rho = with_product(rho, load(shadow, i), residual);
    square = with_product(square, residual, residual);
  }
  leave_part(rho, SHADOW_R, parts, room);
  leave_part(square, R_R, parts, room);
}

// p = r + beta (p - omega v)
KERNEL turn(SUMS, VECTOR(r), VECTOR(v), VECTOR(p)) {
  local scalar room[GROUP];
  const scalar rho = TOTAL(SHADOW_R), square = TOTAL(R_R);
  const scalar omega = OMEGA, beta = times(ratio(rho, OLD_RHO), ratio(ALPHA, omega));
  if (IS_FIRST) {
    RHO = rho;
    SQUARED_RESIDUAL = square;
  }
  FOR_BLOCKS(i)
    store(p, i, plus_multiple(load(r, i), beta, plus_multiple(load(p, i), -omega, load(v, i))));
}
