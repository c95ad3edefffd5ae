// QR with column pivoting, in two launches for each column. `squares` has the sum of the squares
// of what is left of each column. It is taken afresh at each step, so nothing is lost to
// cancellation. `norms` are those by which the columns were scaled, and move with them.

// One group brings the largest column to place j, and makes its reflector.
KERNEL choose_reflector(global scalar* a_buffer, global const long* a_table, long8 a_view,
                        long m, long n, long j,
                        global scalar* tau, long tau_offset, long tau_stride,
                        global int* swaps, long swaps_offset, long swaps_stride,
                        global real* norms, global const real* squares) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  norms += GROUP_Z * n;
  local candidates rivals;
  local scalar scratch[GROUP];

  candidate mine = {-1, -1};
  FOR_GROUP(c, j, n) {
    const real scale = half_scale(norms[c], false);
    consider(&mine, pivot_size(from_real(sqrt(squares[GROUP_Z * n + c]) / scale / scale)), (int)c);
  }
  const long best = best_row(mine, &rivals);
  real part = 0;
  FOR_GROUP(i, 0, m) {
    exchange(address(a, i, j), address(a, i, best));
    part += i > j ? squared(get(a, i, j)) : 0;
  }
  SYNC_ALL();
  const scalar alpha = get(a, j, j);
  const reflector h = reflector_for(alpha, real_part(group_sum(from_real(part), true, scratch)));
  SYNC_ALL();
  FOR_GROUP(i, j, m) put(a, i, j, i == j ? from_real(h.beta) : times(get(a, i, j), h.scale));
  if (ITEM == 0) {
    tau[tau_offset + GROUP_Z * tau_stride + j] = h.tau;
    swaps[swaps_offset + GROUP_Z * swaps_stride + j] = (int)best;
    const real held = norms[j];
    norms[j] = norms[best];
    norms[best] = held;
  }
}

// A group applies the adjoint of reflector j to one later column. With j = -1 it only sums.
KERNEL apply_reflector(global scalar* a_buffer, global const long* a_table, long8 a_view,
                       long m, long n, long j,
                       global const scalar* tau, long tau_offset, long tau_stride,
                       global real* squares) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  const long c = j + 1 + GROUP_X, own = greater(j, 0), top = j + 1 + ITEM * LANES;
  local scalar scratch[GROUP];

  lanes sum = spread(ZERO);
  for (long i = top; i < (j < 0 ? 0 : m); i += GROUP * LANES)
    sum = lanes_minus_product(sum, lanes_conjugate(get_lanes(a, i, own, m - i)),
                              get_lanes(a, i, c, m - i));
  const scalar head = j < 0 ? ZERO : get(a, own, c);
  const scalar factor = j < 0 ? ZERO : conjugate(tau[tau_offset + GROUP_Z * tau_stride + own]);
  const scalar weight = times(factor, head - group_sum(lanes_sum(sum), true, scratch));
  SYNC_ALL();

  sum = spread(ZERO);
  for (long i = top; i < m; i += GROUP * LANES) {
    lanes value = get_lanes(a, i, c, m - i);
    if (j >= 0) {
      value = lanes_minus_product(value, get_lanes(a, i, own, m - i), spread(weight));
      put_lanes(a, i, c, m - i, value);
    }
    sum = lanes_minus_product(sum, lanes_conjugate(value), value);
  }
  const real left = fabs(real_part(group_sum(lanes_sum(sum), true, scratch)));
  if (ITEM == 0) squares[GROUP_Z * n + c] = left;
  if (ITEM == 0 && j >= 0) put(a, j, c, head - weight);
}
