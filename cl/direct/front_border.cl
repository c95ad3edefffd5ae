// For a Schur complement, the last front has the kept unknowns, and the `border` is their rows in
// the others.

// Puts the identity in the kept rows and columns, which are those whose `selection` is past n.
KERNEL mask_kept(long n, global const int* offsets, global const int* columns,
                 global const int* selection, global const scalar* whole, global scalar* masked) {
  FOR_EACH(i, n)
    for (int e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
      const bool is_kept = selection[i] >= (int)n || selection[columns[e]] >= (int)n;
      const scalar of_identity = columns[e] == (int)i ? ONE : ZERO;
      masked[e] = is_kept ? of_identity : whole[e];
    }
}

// Copies the last front, as it was assembled, to a square in the caller's order and units.
KERNEL take_complement(HEAP_PARAMETERS, global const front* fronts, long count, long sides,
                       long hermitian, global const int* kept, global const int* places,
                       global const real* scales, global scalar* complement) {
  const heap h = HEAP_BUFFERS;
  global const front* f = fronts + count - 1;
  global const scalar* data = in_heap(&h, f->factor);
  const long m = f->pivots, n = f->first + m;
  FOR_EACH(at, m * m) {
    const int row = places[kept[at % m]], column = places[kept[at / m]];
    const int i = more(row, column) - f->first, j = fewer(row, column) - f->first;
    const scalar entry = data[(row < column ? sides - 1 : 0) * packed_size(m, m) + packed_at(m, i, j)];
    const scalar mirrored = row == column ? from_real(real_part(entry)) : conjugate(entry);
    complement[at] = (hermitian && row <= column ? mirrored : entry) *
                     (1 / scales[row]) * (1 / scales[(sides - 1) * n + column]);
  }
}

// Leaves the factors of the masked matrix. The groups of one GROUP_Y take every so many columns.
KERNEL clear_border(HEAP_PARAMETERS, global const front* fronts, long count, long sides,
                    global const int* rows, global pivot* pivots, global real* scales) {
  const heap h = HEAP_BUFFERS;
  const int first_kept = fronts[count - 1].first, kept = fronts[count - 1].pivots;
  for (long number = GROUP_X; number < count; number += GROUPS) {
    global const front* f = fronts + number;
    const int top = number == count - 1 ? 0 : f->pivots + first_reaching(rows + f->rows, f->order - f->pivots, first_kept);
    for (long k = GROUP_Y; k < (top < f->order ? sides * f->pivots : 0); k += GROUPS_Y) {
      const long j = k / sides;
      global scalar* column = in_heap(&h, f->factor) + k % sides * packed_size(f->order, f->pivots) +
                              packed_size(f->order, j);
      FOR_GROUP(i, more(top, j), f->order) column[i - j] = ZERO;
    }
  }
  FOR_EACH(k, GROUP_Y == 0 ? kept : 0) {
    global pivot* p = pivots + first_kept + k;
    p->inverse = ONE;
    p->inverse_across = p->across = ZERO;
    p->source = p->partner = 0;
    scales[first_kept + k] = scales[(sides - 1) * (first_kept + kept) + first_kept + k] = 1;
  }
}
