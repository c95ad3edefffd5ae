// The steps of MINRES between its products. v is Lanczos's latest vector and z = M^-1 v. Neither is
// normalised: beta is the square root of (v, z). If M is negative definite, z stands for -z.
//
// An iteration reads the scalars that the last one left, and leaves its own in the other half of
// the state, so no group waits for another.

INLINE global scalar* half_of(global scalar* scalars, long number) {
  return scalars + FIRST_STATE + (number & 1) * STATE_SIZE;
}

INLINE real over(real a, real b) { return real_part(ratio(from_real(a), from_real(b))); }

KERNEL start_lanczos(long blocks, global const scalar* partial_sums, global scalar* scalars) {
  local scalar scratch[GROUP];
  const real square = real_part(total(V_Z, partial_sums, scratch));
  if (!is_first_item()) return;
  global scalar* state = half_of(scalars, 0);
  for (int k = 0; k < STATE_SIZE; ++k) state[k] = ZERO;
  state[BETA] = state[PHI] = from_real(sqrt(fabs(square)));
  state[COSINE] = -ONE;
  state[V] = ONE;
  scalars[SIGN] = square < 0 ? -ONE : ONE;
}

// Overwrites the vector before v with the next, given q = A z.
KERNEL extend_lanczos(long blocks, global const scalar* partial_sums, global scalar* scalars,
                      long number, global const scalar* q, global const scalar* v,
                      global scalar* other) {
  local scalar scratch[GROUP];
  global const scalar* state = half_of(scalars, number);
  const real beta = real_part(state[BETA]), inverse = over(1, beta);
  const real alpha = real_part(total(Z_Q, partial_sums, scratch)) * inverse * inverse;
  const scalar of_q = scalars[SIGN] * inverse, of_v = from_real(-alpha * inverse);
  const scalar of_other = from_real(-over(beta, real_part(state[OLD_BETA])));
  FOR_EACH(i, blocks)
    store(other, i, axpy(of_q, load(q, i), axpy(of_v, load(v, i), scal(of_other, load(other, i)))));
}

// Rotates the new column of the tridiagonal matrix, overwrites the older direction with the next,
// and updates x and its residual r.
KERNEL update_solution(long blocks, global scalar* partial_sums, global scalar* scalars,
                       long number, global const scalar* z, global const scalar* next_v,
                       global const scalar* w, global scalar* older_w, global scalar* x,
                       global scalar* r) {
  local scalar scratch[GROUP];
  global const scalar* state = half_of(scalars, number);
  const real polarity = real_part(scalars[SIGN]), inverse = over(1, real_part(state[BETA]));
  const real alpha = real_part(total(Z_Q, partial_sums, scratch)) * inverse * inverse;
  const real square = polarity * real_part(total(V_Z, partial_sums, scratch));
  const real beta = square < 0 ? 0 : sqrt(square);
  const real old_cosine = real_part(state[COSINE]), old_sine = real_part(state[SINE]);
  const real delta = old_cosine * real_part(state[ABOVE]) + old_sine * alpha;
  const real diagonal = old_sine * real_part(state[ABOVE]) - old_cosine * alpha;
  const real shrink = over(1, hypot(diagonal, beta));
  const real cosine = diagonal * shrink, sine = beta * shrink, phi = real_part(state[PHI]);
  const scalar of_z = from_real(polarity * inverse * shrink), of_w = from_real(-delta * shrink);
  const scalar of_older = state[TWO_ABOVE] * -shrink, stride = from_real(cosine * phi);
  if (is_first_item()) {
    global scalar* next = half_of(scalars, number + 1);
    next[OLD_BETA] = state[BETA];
    next[BETA] = scalars[NEXT_BETA] = from_real(beta);
    next[COSINE] = from_real(cosine);
    next[SINE] = from_real(sine);
    next[ABOVE] = from_real(-old_cosine * beta);
    next[TWO_ABOVE] = from_real(old_sine * beta);
    next[PHI] = from_real(sine * phi);
    next[V] = state[V] * (-alpha * inverse) -
              state[OLD_V] * over(real_part(state[BETA]), real_part(state[OLD_BETA]));
    next[W] = times(of_z, state[V]) + times(of_w, state[W]) + times(of_older, state[OLD_W]);
    next[OLD_V] = state[V];
    next[OLD_W] = state[W];
    scalars[GAIN] = plus_product(scalars[GAIN], stride, next[W]);
  }
  const scalar of_r = from_real(shrink == 0 ? 1 : sine * sine), of_v = stride * -shrink;
  lanes sum = spread(ZERO);
  FOR_EACH(i, blocks) {
    const lanes earlier = axpy(of_w, load(w, i), scal(of_older, load(older_w, i)));
    const lanes direction = store(older_w, i, axpy(of_z, load(z, i), earlier));
    store(x, i, axpy(stride, direction, load(x, i)));
    const lanes residual = store(r, i, axpy(of_v, load(next_v, i), scal(of_r, load(r, i))));
    sum = plus_dot(sum, residual, residual);
  }
  store_dot(sum, R_R, partial_sums, scratch);
}

KERNEL note_residual(long blocks, global const scalar* partial_sums, global scalar* scalars) {
  local scalar scratch[GROUP];
  const scalar square = total(R_R, partial_sums, scratch);
  if (is_first_item()) scalars[SQUARED_RESIDUAL] = square;
}
