// Factors, solves and checks the members of a batch. Nothing but x and the figures outlives a
// member's turn, so its matrix is read once, and the rest of the work can stay in the cache.

// Each group starts with the bundle of its own number. A processor's take the rest as they fall idle.
INLINE long next_bundle(long last, long bundles, global int* counter) {
#if CPU_SHAPE
  return GROUPS + draw_ticket(counter, bundles - GROUPS);
#else
  return last + GROUPS;
#endif
}

// Column q of each member from `first` on, where members are `apart` columns apart.
INLINE matrix columns_of(matrix whole, long first, long apart, long q) {
  const matrix made = {address(whole, 0, first * apart + q), whole.row_stride, whole.col_stride * apart,
                       GENERAL, whole.conjugated};
  return made;
}

INLINE void store_figure(global real* figures, long bundle, int which, reals value) {
  if (ITEM == 0) *(global unaligned_reals*)(figures + (bundle * FIGURES + which) * LANES) = value;
}

MOST_REGISTERS KERNEL solve_members(
    global const int* lists, global const real* units, long size, long given, long entries,
    long levels, long stored, long collects, long conjugates, long mirror, global lanes* rooms,
    long each_room, global scalar* values_buffer, global const long* values_table,
    long8 values_view, global scalar* b_buffer, global const long* b_table, long8 b_view,
    long b_apart, global scalar* x_buffer, global const long* x_table, long8 x_view,
    long columns, long count, scalar tolerance, long limit, global int* counter,
    global real* all_figures, long bundles_before) {
  local scalar scratch[GROUP];
  const plan p = {lists, units, size, given, entries, levels, stored};
  const room w = room_at(rooms + GROUP_X * each_room, p, collects, scratch);
  const goal wanted = {real_part(tolerance), (real)limit};
  global real* figures = all_figures + bundles_before * FIGURES * LANES;
  const matrix values = member_of(values_buffer, values_table, values_view, 0, GENERAL);
  const matrix b = member_of(b_buffer, b_table, b_view, 0, GENERAL);
  const matrix x = member_of(x_buffer, x_table, x_view, 0, GENERAL);
  if (ITEM == 0) w.a[entries] = spread(ZERO);
  const long bundles = (count + LANES - 1) / LANES;
  long bundle = GROUP_X;
  do {
    const long first = bundle * LANES;
    reals faults = load_members(columns_of(values, first, 1, 0), given, count - first, w.given, scratch);
    if (collects) collect_members(p, w, conjugates);
    SYNC_ALL();
    const reals is_finite_matrix = FLAG(faults == 0);
    store_figure(figures, bundle, NOT_POSITIVE, factor_members(p, w, mirror));

    findings found = {{0, 0, 0, 0}, 0, 0, 0, 0, 0, 1e-3f, 0, 0, 0, 0};
    if (METHOD != FACTORS) found.is_whole = survey_members(p, w);
    long q = -1;
    do {
      // The probe comes first. It has no b to load, and no x to store.
      const matrix own = columns_of(b, first, b_apart, greater(q, 0));
      faults += load_members(own, q < 0 ? 0 : size, count - first, w.b, scratch);
      refine(p, w, q < 0, wanted, is_finite_matrix, &found);
      store_solutions(p, w, columns_of(x, first, columns, greater(q, 0)), q < 0 ? 0 : count - first);
    } while (++q < columns);
    store_figure(figures, bundle, RESIDUAL, found.worst.residual);
    store_figure(figures, bundle, BACKWARD_ERROR, found.worst.backward_error);
    store_figure(figures, bundle, ROW_ERROR, found.worst.row_error);
    store_figure(figures, bundle, FORWARD_ERROR, found.error);
    store_figure(figures, bundle, ERROR_OF_PARTS, found.error_of_parts);
    store_figure(figures, bundle, ITERATIONS, found.iterations);
    store_figure(figures, bundle, ERROR_OF_FACTORS, found.error_of_factors);
    store_figure(figures, bundle, NOT_FINITE, FLAG(faults != 0));
  } while ((bundle = next_bundle(bundle, bundles, counter)) < bundles);
}
