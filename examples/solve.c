// Solves a sparse system from C.

#include <clsolve/clsolve.h>

#include <stdio.h>

int main(void) {
  const int32_t offsets[] = {0, 2, 5, 7};
  const int32_t columns[] = {0, 1, 0, 1, 2, 1, 2};
  const double values[] = {4, -1, -1, 4, -1, -1, 4};
  const double b[] = {2, 4, 10};
  double x[3];
  double error = 0;

  clsolve_options* options = NULL;
  clsolve_context* context = NULL;
  clsolve_matrix* a = NULL;
  clsolve_solver* solver = NULL;
  const int failed =
      clsolve_options_create(&options) || clsolve_options_set(options, "tolerance", "1e-10") ||
      clsolve_context_create(options, &context) ||
      clsolve_matrix_compressed(CLSOLVE_DOUBLE, CLSOLVE_ROW_MAJOR, CLSOLVE_ALL_ENTRIES, 3, 3, 7,
                                CLSOLVE_INT32, 0, offsets, columns, values, &a) ||
      clsolve_solver_create(context, a, options, &solver) ||
      clsolve_solver_solve(solver, NULL, 3, 1, b, x) ||
      clsolve_solver_figure(solver, 0, "forward_error", &error);

  if (failed) {
    fprintf(stderr, "%s\n", clsolve_message());
  } else {
    printf("x = %g %g %g\nto within %.0e\n", x[0], x[1], x[2], error);
  }
  clsolve_solver_destroy(solver);
  clsolve_matrix_destroy(a);
  clsolve_context_destroy(context);
  clsolve_options_destroy(options);
  return failed;
}
