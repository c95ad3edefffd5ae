// The steps of conjugate gradients between its products.

// r -= alpha q
KERNEL update_residual(long blocks, global scalar* partial_sums, global scalar* scalars,
                       global const scalar* q, global scalar* r) {
  local scalar scratch[GROUP];
  const scalar rho = total(R_Z, partial_sums, scratch);
  const scalar alpha = ratio(rho, total(P_Q, partial_sums, scratch));
  if (is_first_item()) {
    scalars[ALPHA] = alpha;
    scalars[OLD_RHO] = rho;
  }
  lanes square = spread(ZERO);
  FOR_EACH(i, blocks) {
    const lanes residual = store(r, i, axpy(-alpha, load(q, i), load(r, i)));
    square = plus_dot(square, residual, residual);
  }
  store_dot(square, R_R, partial_sums, scratch);
}

// x += alpha p and p = z + beta p
KERNEL update_solution(long blocks, global const scalar* partial_sums, global scalar* scalars,
                       global const scalar* z, global scalar* p, global scalar* x) {
  local scalar scratch[GROUP];
  const scalar beta = ratio(total(R_Z, partial_sums, scratch), scalars[OLD_RHO]);
  const scalar square = total(R_R, partial_sums, scratch);
  const scalar alpha = scalars[ALPHA];
  if (is_first_item()) {
    const scalar direction = ONE + scalars[CARRIED];
    scalars[SQUARED_RESIDUAL] = square;
    scalars[GAIN] = plus_product(scalars[GAIN], alpha, direction);
    scalars[CARRIED] = times(beta, direction);
  }
  FOR_EACH(i, blocks) {
    const lanes direction = load(p, i);
    store(x, i, axpy(alpha, direction, load(x, i)));
    store(p, i, axpy(beta, direction, load(z, i)));
  }
}
