// What a solver does with new values that are on the device. Its own matrix has sorted rows, and
// 32-bit indices from 0. The launch shares the rows.

// Sets found[FLAGS] if the caller's pattern is not the solver's, entry for entry.
KERNEL compare_patterns(global const csr_index* offsets, long first_offset, long rows, long base,
                        global const csr_index* columns, long first_column, long entries,
                        global const int* own_offsets, global const int* own_columns,
                        global int* found) {
  bool differs = false;
  FOR_EACH(i, rows) differs |= (long)offsets[first_offset + i] - base != own_offsets[i];
  FOR_EACH(e, entries) differs |= (long)columns[first_column + e] - base != own_columns[e];
  if (differs) atomic_or(found + FLAGS, OTHER_PATTERN);
}

// Where column j is in row i, or -1.
INLINE int own_entry(global const int* offsets, global const int* columns, int i, int j) {
  return search(columns, offsets[i], offsets[i + 1], j);
}

typedef struct {
  global const int* offsets;
  global const int* columns;
  global const scalar* values;
} own_matrix;

INLINE scalar value_at(own_matrix a, int i, int j) {
  const int e = own_entry(a.offsets, a.columns, i, j);
  return e < 0 ? ZERO : a.values[e];
}

// These two are as in entries.hpp.
INLINE real size_of_entry(scalar a) {
  const real re = fabs(real_part(a)), im = fabs(imaginary_part(a));
  return re > im ? re : im;
}
INLINE bool mirrors(own_matrix a, int i, int j, scalar value, real noise) {
  const real difference = size_of_entry(value - conjugate(value_at(a, j, i)));
  return difference == 0 || difference <= noise * modulus(value) ||
         difference <= noise * sqrt(modulus(value_at(a, i, i))) * sqrt(modulus(value_at(a, j, j)));
}

// The flags that an entry other than zero raises. With no `noise`, its mirror image is ignored.
INLINE int flags_of(own_matrix a, int i, int j, scalar value, real noise) {
  const int sense = imaginary_part(value) != 0 ? POSITIVE_LINK | NEGATIVE_LINK
                   : j == i                   ? 0
                   : real_part(value) > 0     ? POSITIVE_LINK
                                              : NEGATIVE_LINK;
  return sense | (is_finite(value) ? 0 : NOT_FINITE) | (j > i ? ABOVE_DIAGONAL : 0) |
         (j < i ? BELOW_DIAGONAL : 0) |
         (noise > 0 && !mirrors(a, i, j, value, noise) ? UNMIRRORED : 0);
}

// Words start as zero, so the least of a range is kept as its distance from INT_MAX.
INLINE void note_range(global int* range, int least, int greatest) {
  atomic_max(range, INT_MAX - least);
  atomic_max(range + 1, greatest);
}

// Gathers the facts of inspect.cpp in `found`, and the largest size in each column in
// `column_sizes`. Both must be zero. Sizes are kept as their leading bits, which order them.
KERNEL inspect_values(long rows, global const int* offsets, global const int* columns,
                      global const scalar* values, long first_value,
                      global const scalar* old_values, scalar noise,
                      global int* column_sizes, global int* found) {
  const own_matrix a = {offsets, columns, values + first_value};
  int flags = 0, nonzeros = 0, least = INT_MAX, greatest = 0;
  FOR_EACH(i, rows) {
    int largest = 0;
    scalar sum = ZERO;
    for (int e = offsets[i]; e < offsets[i + 1]; ++e) {
      if (is_zero(a.values[e])) {
        flags |= is_zero(old_values[e]) ? 0 : LOST_ENTRY;
        continue;
      }
      // One entry without a mirror image is enough.
      const real allowed = flags & UNMIRRORED ? 0 : real_part(noise);
      flags |= flags_of(a, (int)i, columns[e], a.values[e], allowed);
      const int size = leading_bits(size_of_entry(a.values[e]));
      atomic_max(column_sizes + columns[e], size);
      largest = size > largest ? size : largest;
      sum += a.values[e];
      ++nonzeros;
    }
    const scalar diagonal = value_at(a, (int)i, (int)i);
    flags |= (is_zero(diagonal) ? ZERO_DIAGONAL : 0) | (real_part(diagonal) > 0 ? 0 : NOT_POSITIVE);
    flags |= real_part(diagonal) < 0 ? 0 : NOT_NEGATIVE;
    flags |= size_of_entry(sum) > real_part(noise) * size_of_entry(diagonal) ? GROUNDED : 0;
    least = largest < least ? largest : least;
    greatest = largest > greatest ? largest : greatest;
  }
  atomic_or(found + FLAGS, flags);
  atomic_add(found + NONZEROS, nonzeros);
  note_range(found + ROW_SIZES, least, greatest);
}

KERNEL inspect_columns(long rows, global const int* column_sizes, global int* found) {
  int least = INT_MAX, greatest = 0;
  FOR_EACH(j, rows) {
    least = column_sizes[j] < least ? column_sizes[j] : least;
    greatest = column_sizes[j] > greatest ? column_sizes[j] : greatest;
  }
  note_range(found + COLUMN_SIZES, least, greatest);
}

// Writes the values of B, whose row i is A's row_order[i], and in which A's column j is
// column_places[j]. The column scales are in A's order. Null scales are ones.
KERNEL prepare_values(long rows, global const int* offsets, global const int* columns,
                      global const scalar* values,
                      global const int* row_order, global const real* row_scales,
                      global const int* column_places, global const real* column_scales,
                      global const int* b_offsets, global const int* b_columns,
                      global scalar* b_values) {
  FOR_EACH(i, rows) {
    for (int e = offsets[row_order[i]]; e < offsets[row_order[i] + 1]; ++e) {
      const int j = columns[e];
      const real scale = (row_scales ? row_scales[i] : 1) * (column_scales ? column_scales[j] : 1);
      b_values[own_entry(b_offsets, b_columns, (int)i, column_places[j])] = values[e] * scale;
    }
  }
}
