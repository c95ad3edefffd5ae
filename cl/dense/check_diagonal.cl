// Lowers first_bad[0] to the first element that is zero, and first_bad[1] to the first that is not
// finite. The launch shares the elements.
KERNEL check_diagonal(MATRIX(diagonal), long size, global int* first_bad) {
  OPEN(diagonal, GENERAL);
  FOR_EACH(i, size) {
    const scalar pivot = get(diagonal, i, 0);
    if (is_zero(pivot)) atomic_min(first_bad, (int)i);
    if (!is_finite(pivot)) atomic_min(first_bad + 1, (int)i);
  }
}
