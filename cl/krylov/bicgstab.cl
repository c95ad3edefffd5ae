// The steps of BiCGStab between its products, fused so that each vector is read once a step.

// r -= alpha v
KERNEL half_step(long blocks, global const scalar* partial_sums, global scalar* scalars,
                 global const scalar* v, global scalar* r) {
  local scalar scratch[GROUP];
  const scalar rho = total(SHADOW_R, partial_sums, scratch);
  const scalar alpha = ratio(rho, total(SHADOW_V, partial_sums, scratch));
  if (is_first_item()) {
    scalars[ALPHA] = alpha;
    scalars[OLD_RHO] = rho;
  }
  FOR_EACH(i, blocks) store(r, i, axpy(-alpha, load(v, i), load(r, i)));
}

// The inner products for omega, of alpha t in place of t. Alpha has the scale of the operator's
// inverse, so the square stays in range however the system is scaled.
KERNEL omega_dots(long blocks, global scalar* partial_sums, global const scalar* scalars,
                  global const scalar* t, global const scalar* r) {
  local scalar scratch[GROUP];
  const scalar alpha = scalars[ALPHA];
  lanes along = spread(ZERO), square = spread(ZERO);
  FOR_EACH(i, blocks) {
    const lanes scaled = scal(alpha, load(t, i));
    along = plus_dot(along, scaled, load(r, i));
    square = plus_dot(square, scaled, scaled);
  }
  store_dot(along, T_R, partial_sums, scratch);
  store_dot(square, T_T, partial_sums, scratch);
}

// x += alpha y + omega z and r -= omega t, where z may be r.
KERNEL update_solution(long blocks, global scalar* partial_sums, global scalar* scalars,
                       global const scalar* y, global const scalar* z, global const scalar* t,
                       global const scalar* shadow, global scalar* x, global scalar* r) {
  local scalar scratch[GROUP];
  const scalar along = total(T_R, partial_sums, scratch);
  const scalar alpha = scalars[ALPHA];
  const scalar omega = times(alpha, ratio(along, total(T_T, partial_sums, scratch)));
  if (is_first_item()) scalars[OMEGA] = omega;
  lanes rho = spread(ZERO), square = spread(ZERO);
  FOR_EACH(i, blocks) {
    store(x, i, axpy(omega, load(z, i), axpy(alpha, load(y, i), load(x, i))));
    const lanes residual = store(r, i, axpy(-omega, load(t, i), load(r, i)));
    rho = plus_dot(rho, load(shadow, i), residual);
    square = plus_dot(square, residual, residual);
  }
  store_dot(rho, SHADOW_R, partial_sums, scratch);
  store_dot(square, R_R, partial_sums, scratch);
}

// p = r + beta (p - omega v)
KERNEL update_direction(long blocks, global const scalar* partial_sums, global scalar* scalars,
                        global const scalar* r, global const scalar* v, global scalar* p) {
  local scalar scratch[GROUP];
  const scalar rho = total(SHADOW_R, partial_sums, scratch);
  const scalar square = total(R_R, partial_sums, scratch);
  const scalar omega = scalars[OMEGA];
  const scalar beta = times(ratio(rho, scalars[OLD_RHO]), ratio(scalars[ALPHA], omega));
  if (is_first_item()) {
    scalars[RHO] = rho;
    scalars[SQUARED_RESIDUAL] = square;
    const scalar direction = ONE + scalars[CARRIED];
    scalars[GAIN] = plus_product(scalars[GAIN] + omega, scalars[ALPHA], direction);
    scalars[CARRIED] = times(beta, direction);
  }
  FOR_EACH(i, blocks) store(p, i, axpy(beta, axpy(-omega, load(v, i), load(p, i)), load(r, i)));
}
