// Lowers *code to twice the row of a bad pivot, plus one if it is not finite.
INLINE void note_pivot(global uint* code, long row, scalar pivot, bool must_be_positive) {
  const bool finite = is_finite(pivot);
  if (!finite || (must_be_positive ? real_part(pivot) <= 0 : is_zero(pivot)))
    atomic_min(code, 2 * (uint)row + !finite);
}

// Cholesky's diagonal entry. A pivot that is not positive is left as it is, for note_pivot() to
// find.
INLINE real root_of(scalar pivot) {
  return real_part(pivot) > 0 ? sqrt(real_part(pivot)) : real_part(pivot);
}
