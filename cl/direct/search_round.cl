// A round tries a front's candidates in turn, until it has a block of pivots or all have failed.
// Every work-item makes the same choices.

// Of a line: its largest entry, and the largest among the other candidates, with its place.
typedef struct {
  real largest, rival;
  int place;
} extremes;

// Updates column j, or row j, from row or column `done` to `end`. Returns its extremes.
INLINE extremes find_line(const search_job* job, const square* s, int done, int width, int j,
                          bool is_row, int end, global scalar* line, local extremes* shares) {
  global const scalar* along = is_row ? s->u : s->l;
  global const scalar* across = (is_row ? s->l : s->u) + j;
  FOR_GROUP(v, done / LANES, (end + LANES - 1) / LANES) {
    scalar each[LANES];
    UNROLLED(lane, LANES) {
      const int t = more(fewer((int)v * LANES + lane, s->order - 1), done);
      each[lane] = entry_of(job, s, is_row ? j : t, is_row ? t : j);
    }
    lanes sum = load_private(each);
    ROLLED
    for (int c = 0; c < width; ++c)
      sum = lanes_minus_product(sum, load_adjacent(along + c * s->pitch + v * LANES),
                                spread(across[c * s->pitch]));
    store_adjacent(line + v * LANES, sum);
  }
  real largest = 0, rival = 0;
  int place = j;
  FOR_GROUP(i, done, end) {
    const real size = magnitude(line[i]);
    largest = size > largest ? size : largest;
    const bool is_rival = (int)i < s->candidates && (int)i != j && size > rival;
    place = is_rival ? (int)i : place;
    rival = is_rival ? size : rival;
  }
  shares[ITEM].largest = largest;
  shares[ITEM].rival = rival;
  shares[ITEM].place = place;
  SYNC_ALL();
  extremes merged = {0, 0, j};
  for (int k = 0; k < fewer(end - done, GROUP); ++k) {
    merged.largest = shares[k].largest > merged.largest ? shares[k].largest : merged.largest;
    merged.place = shares[k].rival > merged.rival ? shares[k].place : merged.place;
    merged.rival = shares[k].rival > merged.rival ? shares[k].rival : merged.rival;
  }
  return merged;
}

// A NaN passes, since waiting would not help it.
INLINE bool is_large_enough(const search_job* job, scalar pivot, real threshold, real largest) {
  const real size = magnitude(pivot);
  return !((size < job->least ? job->least : size) < threshold * largest);
}

// `size` is 0 for a candidate that failed. For LU the pivot is in row `other`, and otherwise that
// is the second row of a block of two. The rest are the entries of the pivot's inverse.
typedef struct {
  int size, column, other;
  scalar top, lower, bottom;
} trial;

INLINE scalar real_if_hermitian(const search_job* job, scalar a) {
  return job->hermitian ? from_real(real_part(a)) : a;
}

INLINE void invert_alone(const search_job* job, scalar pivot, trial* t) {
  t->size = 1;
  t->top = divide(ONE, magnitude(pivot) <= job->least
                           ? from_real(real_part(pivot) < 0 ? -job->least : job->least)
                           : pivot);
}

// Duff and Reid's test, for a block that has an eigenvalue of each sign.
INLINE void try_pair(const search_job* job, const square* s, real threshold, real first_largest,
                     real second_largest, trial* t) {
  const scalar a = real_if_hermitian(job, s->first[t->column]), b = s->first[t->other];
  const scalar c = real_if_hermitian(job, s->second[t->other]);
  const real most = (real)0.64f * magnitude(b);
  if (!(magnitude(a) < most && magnitude(c) < most)) return;
  const pair p = pair_of(a, mirror_of(job, b), b, c);
  scalar top = ONE, lower = ZERO, upper = ZERO, bottom = ONE;
  solve_pair(p, &top, &lower);
  solve_pair(p, &upper, &bottom);
  if (threshold * (magnitude(top) * first_largest + magnitude(lower) * second_largest) > 1 ||
      threshold * (magnitude(lower) * first_largest + magnitude(bottom) * second_largest) > 1)
    return;
  t->size = 2;
  t->top = top;
  t->lower = lower;
  t->bottom = bottom;
}

// A pivot's lines are dropped, and those that it displaces from the front move into their places.
typedef struct {
  int to0, from0, to1, from1;
} moves;

INLINE int source_of(const moves* m, int i) {
  return i == m->to0 ? m->from0 : i == m->to1 ? m->from1 : i;
}

INLINE void move_in_symmetric(const search_job* job, const square* s, const moves* m, int next) {
  FOR_GROUP(at, next, s->order) {
    const int t = (int)at;
    UNROLLED(k, 2) {
      const int to = k == 0 ? m->to0 : m->to1;
      if (to < next || (k == 1 && t == m->to0)) continue;
      const scalar value = entry_of(job, s, k == 0 ? m->from0 : m->from1, source_of(m, t));
      s->a[more(to, t) + fewer(to, t) * s->pitch] = to < t ? mirror_of(job, value) : value;
    }
  }
}

INLINE void move_in_general(const square* s, int done, int row, int column) {
  FOR_GROUP(at, done + 1, s->order) {
    const int t = (int)at;
    if (row > done) s->a[row + t * s->pitch] = s->a[done + (t == column ? done : t) * s->pitch];
    if (column > done && t != row) s->a[t + column * s->pitch] = s->a[t + done * s->pitch];
  }
}

// Appends the pivot's columns to `l` and `u`, and moves the rows of the earlier ones.
INLINE void extend_update(const search_job* job, const square* s, const trial* t, int done,
                          int width, const moves* rows, const moves* columns) {
  const int next = done + t->size;
  FOR_GROUP(at, done / CHUNK * CHUNK, s->pitch) {
    const int i = (int)at;
    const bool is_left = i >= next && i < s->order, has_second = job->sides == 2 || t->size == 2;
    const scalar one = is_left ? s->first[source_of(rows, i)] : ZERO;
    const scalar two = is_left && has_second ? s->second[source_of(columns, i)] : ZERO;
    const long place = i + width * s->pitch;
    s->l[place] = plus_product(times(one, t->top), two, t->lower);
    s->u[place] = job->sides == 2 ? two : mirror_of(job, one);
    if (t->size == 2) {
      s->l[place + s->pitch] = plus_product(times(two, t->bottom), one, mirror_of(job, t->lower));
      s->u[place + s->pitch] = mirror_of(job, two);
    }
  }
  FOR_GROUP(c, 0, width) {
    global scalar* l = s->l + c * s->pitch;
    global scalar* u = s->u + c * s->pitch;
    if (rows->to0 >= next) l[rows->to0] = l[rows->from0];
    if (rows->to1 >= next) l[rows->to1] = l[rows->from1];
    if (columns->to0 >= next) u[columns->to0] = u[columns->from0];
    if (columns->to1 >= next) u[columns->to1] = u[columns->from1];
  }
}

INLINE void note_pivot_found(const search_job* job, const square* s, int number, const trial* t,
                             int done, const moves* rows, const moves* columns) {
  const int row = job->sides == 2 ? t->other : t->column, next = done + t->size;
  job->found[s->columns[t->column]] = (int4)(number, done, s->rows[row], t->size);
  if (t->size == 2) job->found[s->columns[t->other]] = (int4)(number, done + 1, s->rows[t->other], 0);
  if (rows->to0 >= next) s->rows[rows->to0] = s->rows[rows->from0];
  if (rows->to1 >= next) s->rows[rows->to1] = s->rows[rows->from1];
  if (columns->to0 >= next) s->columns[columns->to0] = s->columns[columns->from0];
  if (columns->to1 >= next) s->columns[columns->to1] = s->columns[columns->from1];
}

INLINE void take_pivot(const search_job* job, const square* s, int number, const trial* t, int done,
                       int width, bool keeps_notes) {
  const int low = fewer(t->column, t->other), high = more(t->column, t->other);
  const bool is_pair = t->size == 2;
  const moves columns = {is_pair ? low : t->column, done, is_pair ? high : -1,
                         low == done + 1 ? done : done + 1};
  const moves rows = {job->sides == 2 ? t->other : columns.to0, done, columns.to1, columns.from1};
  if (job->sides == 2) move_in_general(s, done, t->other, t->column);
  else move_in_symmetric(job, s, &columns, done + t->size);
  extend_update(job, s, t, done, width, &rows, &columns);
  if (keeps_notes) note_pivot_found(job, s, number, t, done, &rows, &columns);
}

// LU keeps to the diagonal unless another row is far larger, since leaving it adds fill. Its pivot
// is tested in its row too, which stops growth and shows the rank.
INLINE trial try_candidate(const search_job* job, const square* s, int done, int width, int j,
                           real threshold, local extremes* shares) {
  const bool is_lu = job->sides == 2;
  const extremes first = find_line(job, s, done, width, j, false, s->order, s->first, shares);
  const scalar own = real_if_hermitian(job, s->first[j]);
  const bool passes = is_large_enough(job, own, threshold, first.largest);
  const bool stays = passes && (!is_lu || is_large_enough(job, own, (real)0.1f, first.rival));
  trial t = {0, j, stays ? j : first.place, ZERO, ZERO, ZERO};
  const scalar chosen = stays ? own : s->first[t.other];
  const bool looks_further =
      is_lu ? is_large_enough(job, chosen, threshold, first.largest) : t.other != j;
  const extremes second = find_line(job, s, done, width, t.other, is_lu,
                                    looks_further ? s->order : 0, s->second, shares + GROUP);
  if (is_lu ? looks_further && is_large_enough(job, chosen, threshold / ROW_SLACK, second.largest)
            : passes)
    invert_alone(job, chosen, &t);
  if (is_lu || !looks_further) return t;
  try_pair(job, s, threshold, first.largest, second.largest, &t);
  // A neighbour that is a pivot by itself is tried next.
  if (t.size == 0 && !is_large_enough(job, real_if_hermitian(job, s->second[t.other]), threshold,
                                      second.largest))
    t.other = j;
  return t;
}

INLINE bool has_more_to_try(global const sought* state) {
  return state->failures < state->candidates - state->done;
}

// The work-item that does a step's odd jobs changes from step to step, which PoCL needs.
INLINE void seek_round(const search_job* job, int number, int turn, global int* delays,
                       local extremes* shares) {
  global sought* state = job->states + number;
  const square s = open_sought(job, number);
  int done = state->done, cursor = state->cursor, failures = state->failures, width = 0, tries = 0;
  real threshold = job->threshold;
  bool follows_neighbour = false;
  do {
    const trial t = try_candidate(job, &s, done, width, cursor, threshold, shares);
    const bool keeps_notes = ITEM == tries++ % GROUP;
    if (t.size > 0) take_pivot(job, &s, number, &t, done, width, keeps_notes);
    done += t.size;
    width += t.size;
    follows_neighbour = t.size == 0 && job->sides == 1 && t.other != cursor && !follows_neighbour;
    failures = t.size > 0 ? 0 : failures + !follows_neighbour;
    cursor = follows_neighbour ? t.other : cursor + 1 < s.candidates ? more(cursor + 1, done) : done;
    cursor = cursor < s.candidates ? cursor : done;
    // A root has nowhere to delay to. Only rounding or overflow can leave it stuck.
    if (s.order == s.candidates && failures > 0 && failures == s.candidates - done) {
      threshold = threshold > (real)1e-4f ? threshold / 8 : 0;
      failures = 0;
    }
    if (keeps_notes) {
      state->done = done;
      state->turn = turn;
      state->width = width;
      state->cursor = cursor;
      state->failures = failures;
      *delays = s.candidates - done;
    }
    SYNC_ALL();
  } while (failures < s.candidates - done && width < BLOCK - 1);
}
