// Krylov methods, with the factors as their preconditioner M. Each lane stops by itself, once M's
// image of its residual has fallen by its `reduction`. That does not depend on the rows' sizes.

typedef struct {
  reals is_open, reduction, iterations;
  real limit;
  // Of the last run: the size of M r at its start, and whether it reached its reduction.
  reals size, is_complete;
} run;

// In the unknowns' own units.
INLINE reals largest_of(plan p, room w, global const lanes* v) {
  reals most = 0;
  FOR_GROUP(k, 0, p.size) most = larger(most, lanes_magnitude(v[k]) / unit_of(p, w, k));
  return largest_in_group(most, w.scratch);
}

// BiCGStab's is in the unknowns' own units. CG's sums do not depend on those.
INLINE lanes dot_of(plan p, room w, global const lanes* u, global const lanes* v) {
  lanes sum = spread(ZERO);
  FOR_GROUP(k, 0, p.size) {
    lanes left = lanes_conjugate(u[k]), right = v[k];
    if (METHOD == BICGSTAB) {
      const lanes weight = lanes_from_real(1 / unit_of(p, w, k));
      left = lanes_times(left, weight);
      right = lanes_times(right, weight);
    }
    sum = lanes_plus_product(sum, left, right);
  }
  return sum_in_group(sum, w.scratch);
}

// y = A v
INLINE void multiply_members(plan p, room w, global const lanes* v, global lanes* y) {
  global const int* offsets = list_of(p, OFFSETS);
  global const int* columns = list_of(p, PLACED_COLUMNS);
  SYNC_ALL();
  FOR_GROUP(i, 0, p.size) {
    lanes sum = spread(ZERO);
    ROLLED
    for (long e = offsets[i]; e < offsets[i + 1]; ++e)
      sum = lanes_plus_product(sum, w.a[e], v[columns[e]]);
    y[list_of(p, ROW_PLACES)[i]] = sum;
  }
  SYNC_ALL();
}

// Sets z to M r, and d to zero. It then divides z and r by z's size.
INLINE void start_run(plan p, room w, run* now, global lanes* z) {
  apply_factors(p, w, w.r, z);
  const reals size = now->size = largest_of(p, w, z);
  now->is_complete = FLAG(size == 0);
  now->is_open *= FLAG(size > 0 && now->iterations < now->limit);
  const lanes factor = quotient_if(now->is_open, spread(ONE), lanes_from_real(size));
  FOR_GROUP(k, 0, p.size) {
    w.first[k] = z[k];
    z[k] = lanes_times(z[k], factor);
    w.r[k] = lanes_times(w.r[k], factor);
    w.d[k] = spread(ZERO);
  }
}

// A step of zero is a breakdown, after which refinement starts another run.
INLINE void count_iteration(run* now, reals left, lanes stride) {
  now->iterations += now->is_open;
  now->is_complete += now->is_open * FLAG(left <= now->reduction);
  now->is_open *=
      FLAG(left > now->reduction && now->iterations < now->limit && lanes_magnitude(stride) > 0);
}

INLINE void end_run(plan p, room w, reals size) {
  FOR_GROUP(k, 0, p.size) w.d[k] = lanes_times(w.d[k], lanes_from_real(size));
  SYNC_ALL();
}

// These solve A d = r roughly, and spoil r.
INLINE void run_cg(plan p, room w, run* now) {
  global lanes *z = w.more, *direction = z + p.size;
  start_run(p, w, now, z);
  lanes rho = dot_of(p, w, w.r, z);
  FOR_GROUP(k, 0, p.size) direction[k] = z[k];
  do {
    multiply_members(p, w, direction, z);
    const lanes alpha = quotient_if(now->is_open, rho, dot_of(p, w, direction, z));
    FOR_GROUP(k, 0, p.size) {
      w.d[k] = lanes_plus_product(w.d[k], alpha, direction[k]);
      w.r[k] = lanes_minus_product(w.r[k], alpha, z[k]);
    }
    SYNC_ALL();
    apply_factors(p, w, w.r, z);
    count_iteration(now, largest_of(p, w, z), alpha);
    const lanes next = dot_of(p, w, w.r, z), beta = quotient_if(now->is_open, next, rho);
    rho = next;
    FOR_GROUP(k, 0, p.size) direction[k] = lanes_plus_product(z[k], beta, direction[k]);
  } while (is_any(now->is_open));
  end_run(p, w, now->size);
}

// On M A d = M r.
INLINE void run_bicgstab(plan p, room w, run* now) {
  global lanes *z = w.more, *direction = z + p.size, *shadow = direction + p.size;
  global lanes *v = shadow + p.size, *t = w.r;
  start_run(p, w, now, z);
  lanes rho = dot_of(p, w, z, z);
  FOR_GROUP(k, 0, p.size) direction[k] = shadow[k] = z[k];
  do {
    multiply_members(p, w, direction, v);
    apply_factors(p, w, v, v);
    const lanes alpha = quotient_if(now->is_open, rho, dot_of(p, w, shadow, v));
    FOR_GROUP(k, 0, p.size) z[k] = lanes_minus_product(z[k], alpha, v[k]);
    multiply_members(p, w, z, t);
    apply_factors(p, w, t, t);
    const lanes along = dot_of(p, w, t, z);
    const lanes omega = quotient_if(now->is_open, along, dot_of(p, w, t, t));
    FOR_GROUP(k, 0, p.size) {
      w.d[k] = lanes_plus_product(lanes_plus_product(w.d[k], alpha, direction[k]), omega, z[k]);
      z[k] = lanes_minus_product(z[k], omega, t[k]);
    }
    count_iteration(now, largest_of(p, w, z), lanes_times(alpha, omega));
    const lanes next = dot_of(p, w, shadow, z);
    const lanes beta = quotient_if(now->is_open, lanes_times(next, alpha), lanes_times(rho, omega));
    rho = next;
    FOR_GROUP(k, 0, p.size)
      direction[k] = lanes_plus_product(z[k], beta, lanes_minus_product(direction[k], omega, v[k]));
  } while (is_any(now->is_open));
  end_run(p, w, now->size);
}
