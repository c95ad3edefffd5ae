// QR of a panel of at most WIDEST columns. Step j passes over it once: it applies reflector j - 1,
// and takes the products of column j with the rest, which are all that reflector j needs.
//
// The groups share the rows. Each step leaves its row, and then each group's products, in one half
// of `mailbox`. With several groups, a launch takes one step.

// A team takes HELD columns at a time.
enum { TEAM = GROUP < 16 ? GROUP : 16, TEAMS = GROUP / TEAM, HELD = CPU_SHAPE ? 4 : 1 };

INLINE void update_rows(matrix a, long i, long count, long j, long c, const int width,
                        const lanes* weight, lanes* sum) {
  const lanes v = get_lanes(a, i, greater(j - 1, 0), count);
  const lanes x = lanes_conjugate(get_lanes(a, i, j, count));
  UNROLLED(k, width) {
    lanes value = get_lanes(a, i, c + k, count);
    if (c > j && j > 0) {
      value = lanes_minus_product(value, v, weight[k]);
      put_lanes(a, i, c + k, count, value);
    }
    sum[k] = lanes_minus_product(sum[k], x, value);
  }
}

// This work-item's share of rows `top` to `bottom`, in `width` columns from c. Column j is up to
// date already.
INLINE void update_and_multiply(matrix a, long top, long bottom, long j, long c, const int width,
                                local const scalar* weights, local scalar (*parts)[TEAM]) {
  lanes weight[HELD], sum[HELD];
  UNROLLED(k, width) {
    weight[k] = spread(weights[c + k]);
    sum[k] = spread(ZERO);
  }
  long i = top + ITEM % TEAM * LANES;
  // Rusticl loses the sums of the first loop in other layouts.
  for (; A_LAYOUT == COLUMN_MAJOR && i + LANES <= bottom; i += TEAM * LANES)
    update_rows(a, i, LANES, j, c, width, weight, sum);
  for (; i < bottom; i += TEAM * LANES) update_rows(a, i, bottom - i, j, c, width, weight, sum);
  UNROLLED(k, width) parts[c + k][ITEM % TEAM] = ZERO - lanes_sum(sum[k]);
}

INLINE scalar product_from_groups(global const scalar* letters, long n, long c) {
  scalar sum = ZERO;
  for (long g = 1; g <= GROUPS; ++g) sum += letters[g * n + c];
  return sum;
}

// Takes steps `first` to `last`, of min(m, n) + 1.
MANY_REGISTERS KERNEL geqr2(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long m, long n, long first, long last,
    global scalar* tau, long tau_offset, long tau_stride, global scalar* mailbox) {
  const matrix given = open_a(a_buffer, a_table, a_view);
  const matrix a = {given.data, A_LAYOUT == COLUMN_MAJOR ? 1 : given.row_stride, given.col_stride,
                    A_LAYOUT, 0};
  tau += tau_offset + GROUP_Z * tau_stride;
  const long half_size = (GROUPS + 1) * n;
  mailbox += GROUP_Z * 2 * half_size;
  local scalar weights[WIDEST], parts[WIDEST][TEAM];

  for (long j = first; j < last; ++j) {
    const long p = greater(j - 1, 0), ends = j < lesser(m, n) ? n : j;
    global const scalar* received = mailbox + (j + 1) % 2 * half_size;
    global scalar* sent = mailbox + j % 2 * half_size;
    // The reflector's own column has its scale for a weight.
    FOR_GROUP(c, p, n) {
      weights[c] = ZERO;
      if (j == 0) continue;
      const reflector h =
          reflector_for(received[p], real_part(product_from_groups(received, n, p)));
      const scalar weight =
          times(conjugate(h.tau),
                plus_product(received[c], conjugate(h.scale), product_from_groups(received, n, c)));
      weights[c] = c == p ? h.scale : weight;
      if (GROUP_X == 0) put(a, p, c, c == p ? from_real(h.beta) : received[c] - weight);
      if (GROUP_X == 0 && c == p) tau[p] = given.conjugated ? conjugate(h.tau) : h.tau;
    }
    SYNC();

    const long below = greater(m - j - 1, 0);
    const long top = j + 1 + below * GROUP_X / GROUPS;
    const long bottom = j + 1 + below * (GROUP_X + 1) / GROUPS;
    const long stop = j == 0 ? 0 : lesser(bottom, m);
    for (long i = (GROUP_X == 0 ? j : top) + ITEM * LANES; i < stop; i += GROUP * LANES) {
      const lanes v = lanes_times(get_lanes(a, i, p, stop - i), spread(weights[p]));
      put_lanes(a, i, p, stop - i, v);
      if (j >= n) continue;
      put_lanes(a, i, j, stop - i,
                lanes_minus_product(get_lanes(a, i, j, stop - i), v, spread(weights[j])));
    }
    SYNC_ALL();

    for (long c = j + ITEM / TEAM; c < ends;) {
      if (HELD > 1 && c > j && c + HELD <= ends) {
        update_and_multiply(a, top, bottom, j, c, HELD, weights, parts);
        c += HELD;
      } else {
        update_and_multiply(a, top, bottom, j, c, 1, weights, parts);
        c += TEAMS;
      }
    }
    SYNC();

    FOR_GROUP(c, j, ends) {
      scalar sum = ZERO;
      UNROLLED(k, TEAM) sum += parts[c][k];
      sent[(GROUP_X + 1) * n + c] = sum;
      if (GROUP_X > 0) continue;
      sent[c] =
          c > j && j > 0 ? minus_product(get(a, j, c), get(a, j, p), weights[c]) : get(a, j, c);
    }
    SYNC_ALL();
  }
}
