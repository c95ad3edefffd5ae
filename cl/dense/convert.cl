// Between double precision and single. Column j of the single matrix is in units of the power of
// two next below scales[j], so that a small residual does not underflow; a null `scales` means 1.
// The groups of one GROUP_Y share the rows of every so many columns.

#if COMPLEX
typedef float2 single;
#define TO_SINGLE(x) convert_float2(x)
#define TO_DOUBLE(x) convert_double2(x)
#else
typedef float single;
#define TO_SINGLE(x) ((float)(x))
#define TO_DOUBLE(x) ((double)(x))
#endif

#define FOR_COLUMNS(j) for (long j = GROUP_Y; j < cols; j += GROUPS_Y)

INLINE real unit_of(global const real* scales, long j) {
  return scales && scales[j] > 0 ? ldexp((real)1, clamp(ilogb(scales[j]), -1022, 1022)) : 1;
}

KERNEL narrow(MATRIX(wide), ARRAY(single, thin), long rows, long cols, global const real* scales) {
  OPEN(wide, GENERAL);
  OPEN_ARRAY(single, thin);
  FOR_COLUMNS(j) {
    const real shrink = 1 / unit_of(scales, j);
    FOR_EACH(i, rows) {
      READ_AHEAD(address(wide, i, j));
      thin[i + j * thin_view.s2] = TO_SINGLE(get(wide, i, j) * shrink);
    }
  }
}

// With `add`, adds to the wide matrix instead of replacing it.
KERNEL widen(MATRIX(wide), ARRAY(single, thin), long rows, long cols, global const real* scales,
             long add) {
  OPEN(wide, GENERAL);
  OPEN_ARRAY(single, thin);
  FOR_COLUMNS(j) {
    const real unit = unit_of(scales, j);
    FOR_EACH(i, rows) {
      const scalar value = TO_DOUBLE(thin[i + j * thin_view.s2]) * unit;
      put(wide, i, j, add ? get(wide, i, j) + value : value);
    }
  }
}

// The same for a correction that is in double precision already.
KERNEL accumulate(MATRIX(wide), MATRIX(correction), long rows, long cols) {
  OPEN(wide, GENERAL);
  OPEN(correction, GENERAL);
  FOR_COLUMNS(j) FOR_EACH(i, rows) put(wide, i, j, get(wide, i, j) + get(correction, i, j));
}
