// Factors A into L U on their own pattern, by L's schedule. A team takes a row from the caller's
// values and subtracts from it a multiple of each earlier row of U, wherever the patterns meet.
//
// For a Hermitian A, U is D L^H: a row works out only its left side, and writes each entry's mirror
// image into U. That is the Cholesky factorization without its square roots.
MANY_REGISTERS KERNEL ilu(
    global const task* tasks, global const int* needs, global uint* progress, long first_task,
    long end_task, long dealing, long wait_limit,
    global const int* l_order, global const int* l_slots, global const int* l_starts,
    global const int* l_columns, global scalar* l_values,
    global const int* u_order, global const int* u_slots, global const int* u_starts,
    global const int* u_columns, global scalar* u_values,
    global const int* shortcuts, global const int* diagonals, global const int* sources,
    global const int* duplicates,
    global const scalar* values, long first_value,
    global scalar* pivots, long hermitian, scalar shift, scalar tolerance,
    scalar boost, global int* boosts) {
  const triangle l = {l_order, l_slots, l_starts, l_columns, l_values};
  const triangle u = {u_order, u_slots, u_starts, u_columns, u_values};
  const origin a = {diagonals, sources, duplicates, values + first_value};
  const pivot_rules rules = {real_part(shift), real_part(tolerance), real_part(boost), boosts};
  const factors m = {l, u, shortcuts, pivots, rules, hermitian};
  local int tables[2 * TABLE_SHARE * GROUP];
  local scalar sums[GROUP];
  const local_memory memory = {tables, sums};
  const schedule plan = {needs, progress, first_task, end_task, dealing, wait_limit};
  local long claimed[2];
  for (long number = -1; (number = next_task(plan, number, claimed)) < end_task;)
    factor_task(m, a, tasks[number], memory);
}
