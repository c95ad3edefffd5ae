// ILU0 of a matrix of blocks, held as M = D (I + L) (I + U) with the inverses of D's blocks. Both
// triangles then have unit diagonals, so the scalar rows of a block row are solved independently.
//
// For a Hermitian matrix that is the incomplete Cholesky factorization. Its upper blocks, and the
// upper halves of its diagonal ones, are mirrored from the lower.

typedef struct {
  origin from;
  bool row_major, hermitian;
  real shift;
} given_blocks;

// Element (r, c) of the block that `entry` of the pattern stands for. See sources.cl.
INLINE scalar element_of(given_blocks a, int entry, int r, int c, bool mirrored) {
  global const scalar* values =
      a.from.values + (a.row_major != mirrored ? r * BLOCK + c : r + c * BLOCK);
  const int source = a.from.sources ? a.from.sources[entry] : entry;
  scalar sum = source >= 0 ? values[(long)source * AREA] : ZERO;
  if (source < -1) {
    global const int* list = a.from.duplicates + (-2 - source);
    ROLLED
    for (int k = 1; k <= list[0]; ++k) sum += values[(long)list[k] * AREA];
  }
  return mirrored ? conjugate(sum) : sum;
}

// Block row i: its blocks in L are from `l_start` to `l_end`, and likewise in U.
typedef struct {
  int i, l_start, l_end, u_start, u_end;
  global scalar* diagonal;
} block_row;

// The work of the factorization is shared out by scalar rows. A CPU task takes all at once.
enum { AT_ONCE = CPU_SHAPE ? BLOCK : 1 };
#define FOR_ELEMENTS(r, c, first) \
  UNROLLED(c, BLOCK) _Pragma("unroll") for (int r = (first); r < (first) + AT_ONCE; ++r)

INLINE void load_rows(block_row row, int first, triangle l, triangle u, given_blocks a) {
  const int middle = a.from.diagonals[row.i];
  ROLLED
  for (int k = row.l_start - row.l_end; k <= row.u_end - row.u_start; ++k) {
    global scalar* to = k < 0   ? l.values + (long)(row.l_end + k) * AREA
                        : k > 0 ? u.values + (long)(row.u_start + k - 1) * AREA
                                : row.diagonal;
    if (k != 0 && !a.from.sources && !a.row_major) {
      FOR_ELEMENTS(r, c, first)
        to[r + c * BLOCK] = a.from.values[(long)(middle + k) * AREA + r + c * BLOCK];
      continue;
    }
    ROLLED
    for (int at = 0; at < BLOCK * AT_ONCE; ++at) {
      const int r = first + at % AT_ONCE, c = at / AT_ONCE;
      const bool mirrored = a.hermitian && (k > 0 || (k == 0 && c > r));
      to[r + c * BLOCK] =
          element_of(a, middle + k, r, c, mirrored) * (k == 0 && r == c ? 1 + a.shift : 1);
    }
  }
}

// Subtracts, for each block of L in turn, its product with that earlier row of U. Both rows are
// sorted, so they are merged, unless one is far longer than the other.
INLINE void eliminate_rows(block_row row, int first, triangle l, triangle u) {
  for (int e = row.l_start; e < row.l_end; ++e) {
    scalar left[BLOCK * AT_ONCE];
    FOR_ELEMENTS(r, c, first)
      left[r - first + c * AT_ONCE] = l.values[(long)e * AREA + r + c * BLOCK];
    const int other = slot_of(u, l.columns[e]);
    int in_l = e + 1, in_u = row.u_start;
    for (int f = u.starts[other]; f < u.starts[other + 1]; ++f) {
      const int j = u.columns[f];
      global scalar* to = row.diagonal;
      if (j < row.i) {
        in_l = advance(l.columns, in_l, row.l_end, j);
        if (in_l == row.l_end || l.columns[in_l] != j) continue;
        to = l.values + (long)in_l * AREA;
      } else if (j > row.i) {
        in_u = advance(u.columns, in_u, row.u_end, j);
        if (in_u == row.u_end) break;
        if (u.columns[in_u] != j) continue;
        to = u.values + (long)in_u * AREA;
      }
      global const scalar* right = u.values + (long)f * AREA;
      FOR_ELEMENTS(r, c, first) {
        scalar sum = to[r + c * BLOCK];
        UNROLLED(k, BLOCK)
          sum = minus_product(sum, left[r - first + k * AT_ONCE], right[k + c * BLOCK]);
        to[r + c * BLOCK] = sum;
      }
    }
  }
}

INLINE void scale_blocks(global const scalar* inverse, global scalar* values, int start, int end,
                         int team) {
  for (long k = (long)start * BLOCK + place_in(team); k < (long)end * BLOCK; k += team)
    apply_block(inverse, values + k * BLOCK, values + k * BLOCK);
}

// It runs over L's schedule. A team takes a block row, and those past a task's end come too, to
// reach the barriers.
MOST_REGISTERS KERNEL block_ilu(
    global const task* tasks, global const int* needs, global uint* progress, long first_task,
    long end_task, long dealing, long wait_limit,
    global const int* l_order, global const int* l_slots, global const int* l_starts,
    global const int* l_columns, global scalar* l_values,
    global const int* u_order, global const int* u_slots, global const int* u_starts,
    global const int* u_columns, global scalar* u_values,
    global const int* diagonals, global const int* sources, global const int* duplicates,
    global const scalar* values, long first_value, long row_major, long hermitian, scalar shift,
    global scalar* inverses, global scalar* pivots) {
  const triangle l = {l_order, l_slots, l_starts, l_columns, l_values};
  const triangle u = {u_order, u_slots, u_starts, u_columns, u_values};
  const given_blocks a = {{diagonals, sources, duplicates, values + first_value},
                          row_major, hermitian, real_part(shift)};
  const schedule plan = {needs, progress, first_task, end_task, dealing, wait_limit};
  local long claimed[2];
  for (long number = -1; (number = next_task(plan, number, claimed)) < end_task;) {
    const task rows = tasks[number];
    const int team = team_size(rows.team);
    int slot = first_slot_of(rows);
    do {
      const bool active = slot < rows.end_slot;
      const int own = active ? slot : 0, i = row_in(l, own), u_slot = slot_of(u, i);
      const block_row row = {i, l.starts[own], l.starts[own + active], u.starts[u_slot],
                             u.starts[u_slot + active], inverses + (long)i * AREA};
      for (int r = active ? place_in(team) : BLOCK; r < BLOCK; r += team * AT_ONCE) {
        load_rows(row, CPU_SHAPE ? 0 : r, l, u, a);
        eliminate_rows(row, CPU_SHAPE ? 0 : r, l, u);
      }
      SYNC_ALL();
      if (active && place_in(team) == 0)
        invert_block(row.diagonal, pivots + (long)i * BLOCK, hermitian);
      SYNC_ALL();
      scale_blocks(row.diagonal, l.values, row.l_start, row.l_end, team);
      scale_blocks(row.diagonal, u.values, row.u_start, row.u_end, team);
    } while (CPU_SHAPE && ++slot < rows.end_slot);
  }
}
