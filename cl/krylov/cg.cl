// The steps of conjugate gradients between its products.

// x += alpha p and r -= alpha q
KERNEL update_solution(long blocks, global scalar* partial_sums, global scalar* scalars,
                       global const scalar* p, global const scalar* q, global scalar* x,
                       global scalar* r) {
  local scalar scratch[GROUP];
  const scalar rho = total(R_Z, partial_sums, scratch);
  const scalar alpha = ratio(rho, total(P_Q, partial_sums, scratch));
  if (is_first_item()) {
    scalars[ALPHA] = alpha;
    scalars[OLD_RHO] = rho;
  }
  lanes square = spread(ZERO);
  FOR_EACH(i, blocks) {
    store(x, i, axpy(alpha, load(p, i), load(x, i)));
    const lanes residual = store(r, i, axpy(-alpha, load(q, i), load(r, i)));
    square = plus_dot(square, residual, residual);
  }
  store_dot(square, R_R, partial_sums, scratch);
}

// p = z + beta p
KERNEL update_direction(long blocks, global const scalar* partial_sums, global scalar* scalars,
                        global const scalar* z, global scalar* p) {
  local scalar scratch[GROUP];
  const scalar beta = ratio(total(R_Z, partial_sums, scratch), scalars[OLD_RHO]);
  const scalar square = total(R_R, partial_sums, scratch);
  if (is_first_item()) scalars[SQUARED_RESIDUAL] = square;
  FOR_EACH(i, blocks) store(p, i, axpy(beta, load(p, i), load(z, i)));
}
