// Finds the pivots that are zero to rounding. A pivot is an eigenvalue times the lengths of its left
// and right vectors, and so is the rounding error in it. Random vectors, in `count` columns, show
// those lengths once they have been through a triangle's inverse. A work-item takes a pivot.

// In a block of two, the sizes are about those of its eigenvalues.
INLINE real size_of_pivot(global const pivot* p) {
  return 1 / fmax(magnitude(widened(p->inverse)), magnitude(widened(p->inverse_across)));
}

// Rounding is coarser in the rows whose pivots have grown, so those weigh more.
KERNEL weigh_probes(long n, long count, global const pivot* pivots, global scalar* probes) {
  FOR_EACH(i, n) {
    const real weight = sqrt(fmax(size_of_pivot(pivots + i), (real)1) / (int)count);
    for (long k = 0; k < count; ++k) probes[i + k * n] *= weight;
  }
}

typedef struct {
  long n, count;
  global const pivot* pivots;
  global const scalar *left, *right;
  real rounding, least, most;
} null_test;

INLINE real length_of_row(const null_test* t, global const scalar* probes, long i) {
  real sum = 0;
  for (long k = 0; k < t->count; ++k)
    sum += real_part(times(probes[i + k * t->n], conjugate(probes[i + k * t->n])));
  return fmax(sqrt(sum), (real)1);
}

INLINE bool is_null_pivot(const null_test* t, long i) {
  const real size = size_of_pivot(t->pivots + i);
  return size <= t->least ||
         (size <= t->most &&
          size <= t->rounding * length_of_row(t, t->left, i) * length_of_row(t, t->right, i));
}

// A null pivot's mark is 1, or -1 if it was counted as negative. A block of two was counted as one
// negative eigenvalue, and its smaller has its inverse's sign.
KERNEL mark_null_pivots(long n, long count, global const pivot* pivots, global const scalar* left,
                        global const scalar* right, scalar rounding, scalar least, scalar most,
                        global int* marks) {
  const null_test t = {n,     count, pivots, left, right, real_part(rounding), real_part(least),
                       real_part(most)};
  FOR_EACH(i, n) {
    const int partner = pivots[i].partner;
    const bool was_negative = partner != 0 && is_null_pivot(&t, i + partner)
                                  ? partner > 0
                                  : real_part(widened(pivots[i].inverse)) < 0;
    marks[i] = !is_null_pivot(&t, i) ? 0 : was_negative ? -1 : 1;
  }
}
