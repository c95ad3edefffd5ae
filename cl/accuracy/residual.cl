// R = B - A X in twice the precision, and the sizes of its rows, S = |A| |X| + |B|: what sparse and
// dense matrices share. R may be B, and either result may be left out. GROUP_Y is the column.

#define RESIDUAL_PARAMETERS                                              \
  global scalar *b_buffer, global const long *b_table, long8 b_view,     \
      global scalar *x_buffer, global const long *x_table, long8 x_view, \
      global scalar *r_buffer, global const long *r_table, long8 r_view, \
      global scalar *s_buffer, global const long *s_table, long8 s_view

// Each from one column on.
typedef struct {
  matrix b, x, r, s;
  bool has_b, has_r, has_s;
} operands;

#define OPEN_OPERANDS(name, column)                                               \
  const operands name = {from(open_any(b_buffer, b_table, b_view), 0, column) ,   \
                         from(open_any(x_buffer, x_table, x_view), 0, column) ,   \
                         from(open_any(r_buffer, r_table, r_view), 0, column) ,   \
                         from(open_any(s_buffer, s_table, s_view), 0, column) ,   \
                         b_buffer != 0, r_buffer != 0, s_buffer != 0}

// `sum` is minus the row of A X.
INLINE void store_row(const operands* o, long i, pair sum, real size) {
  scalar given = ZERO;
  if (o->has_b) given = get(o->b, i, 0);
  const pair residual = plus_exactly(sum, given);
  if (o->has_r) put(o->r, i, 0, residual.high + residual.low);
  if (o->has_s) put(o->s, i, 0, from_real(size + magnitude(given)));
}

// The same for a row that a team shares, whose members are `apart` in the group. The whole group
// must call it.
INLINE void store_shared_row(const operands* o, long i, bool stores, pair sum, real size, int team,
                             int first_member, int apart, local pair* sums, local real* sizes) {
  sums[ITEM] = sum;
  sizes[ITEM] = size;
  SYNC();
  if (!stores || ITEM != first_member) return;
  pair whole = pair_of(ZERO, ZERO);
  real whole_size = 0;
  for (int k = first_member; k < first_member + team * apart; k += apart) {
    whole = plus_pair(whole, sums[k]);
    whole_size += sizes[k];
  }
  store_row(o, i, whole, whole_size);
}
