// The steps of BiCGStab between its products, fused so that each vector is read once a step.
// The launch shares the elements, except in the find_ kernels, which are one group.

// The method's scalars, which stay on the device. The host reads the first three.
#define SQUARED_RESIDUAL state[0]
#define RHO state[1]
#define OMEGA state[2]
#define ALPHA state[3]
#define BETA state[4]

#define VECTOR(name) global scalar* name
#define SUMS global scalar *state, global scalar *parts

// Zero where there is no finite quotient, which leaves the iterate alone. The host sees a breakdown.
INLINE scalar ratio(scalar a, scalar b) {
  const scalar quotient = over(a, b);
  return is_finite(quotient) || !is_finite(a) || !is_finite(b) ? quotient : ZERO;
}

// Sum 0 is (shadow, v).
KERNEL project(long n, SUMS, VECTOR(shadow), VECTOR(v)) {
  local scalar room[GROUP];
  scalar sum = ZERO;
  FOR_EACH(i, n) sum = plus_product(sum, conjugate(shadow[i]), v[i]);
  leave_part(sum, 0, parts, room);
}

KERNEL find_rho(long groups, SUMS) {
  local scalar room[GROUP];
  const scalar rho = add_parts(0, parts, groups, room);
  if (ITEM == 0) RHO = rho;
}

KERNEL find_alpha(long groups, SUMS) {
  local scalar room[GROUP];
  const scalar projection = add_parts(0, parts, groups, room);
  if (ITEM == 0) ALPHA = ratio(RHO, projection);
}

// r -= alpha v
KERNEL half_step(long n, SUMS, VECTOR(v), VECTOR(r)) {
  const scalar alpha = ALPHA;
  FOR_EACH(i, n) r[i] = minus_product(r[i], alpha, v[i]);
}

// The sums are (alpha t, r) and (alpha t, alpha t). Alpha has the scale of the operator's inverse,
// so the square stays in range however the system is scaled.
KERNEL fit(long n, SUMS, VECTOR(t), VECTOR(r)) {
  local scalar room[GROUP];
  const scalar alpha = ALPHA;
  scalar along = ZERO;
  real length = 0;
  FOR_EACH(i, n) {
    const scalar scaled = times(alpha, t[i]);
    along = plus_product(along, conjugate(scaled), r[i]);
    length += squared(scaled);
  }
  leave_part(along, 0, parts, room);
  leave_part(from_real(length), 1, parts, room);
}

KERNEL find_omega(long groups, SUMS) {
  local scalar room[GROUP];
  const scalar along = add_parts(0, parts, groups, room);
  const scalar length = add_parts(1, parts, groups, room);
  if (ITEM == 0) OMEGA = times(ALPHA, ratio(along, length));
}

// x += alpha y + omega z and r -= omega t, where z may be r. The sums are (shadow, r) and (r, r).
KERNEL full_step(long n, SUMS, VECTOR(y), VECTOR(z), VECTOR(t), VECTOR(shadow), VECTOR(x),
                 VECTOR(r)) {
  local scalar room[GROUP];
  const scalar alpha = ALPHA, omega = OMEGA;
  scalar rho = ZERO;
  real length = 0;
  FOR_EACH(i, n) {
    x[i] = plus_product(plus_product(x[i], alpha, y[i]), omega, z[i]);
    const scalar residual = r[i] = minus_product(r[i], omega, t[i]);
    rho = plus_product(rho, conjugate(shadow[i]), residual);
    length += squared(residual);
  }
  leave_part(rho, 0, parts, room);
  leave_part(from_real(length), 1, parts, room);
}

KERNEL find_beta(long groups, SUMS) {
  local scalar room[GROUP];
  const scalar rho = add_parts(0, parts, groups, room);
  const scalar length = add_parts(1, parts, groups, room);
  if (ITEM == 0) {
    BETA = times(ratio(rho, RHO), ratio(ALPHA, OMEGA));
    RHO = rho;
    SQUARED_RESIDUAL = length;
  }
}

// p = r + beta (p - omega v)
KERNEL turn(long n, SUMS, VECTOR(r), VECTOR(v), VECTOR(p)) {
  const scalar beta = BETA, omega = OMEGA;
  FOR_EACH(i, n) p[i] = plus_product(r[i], beta, minus_product(p[i], omega, v[i]));
}
