// A program written against the C interface of 0.2.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clsolve/clsolve.h>

#include <stdio.h>
#include <string.h>

static int failures = 0;

static void check(int holds, int line) {
  if (holds) return;
  printf("line %d fails; the last message is: %s\n", line, clsolve_message());
  ++failures;
}
#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == 0)

static int agree(const double* x, const double* y, size_t count) {
  int all = 1;
  for (size_t i = 0; i < count; ++i) all = all && x[i] - y[i] < 1e-9 && y[i] - x[i] < 1e-9;
  return all;
}
#define DOUBLES(...) (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)

static cl_context opencl;
static cl_command_queue queue;
static cl_mem memory;

// All the operands of a call share one buffer.
static void put(const double* values, size_t count) {
  OK(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, count * 8, values, 0, NULL, NULL));
}
static int holds(size_t offset, const double* values, size_t count) {
  double found[32] = {0};
  OK(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset * 8, count * 8, found, 0, NULL, NULL));
  return agree(found, values, count);
}

// The constants are written as numbers, which may never change.
static void blas(void) {
  cl_event done = NULL;
  put(DOUBLES(1, 2, 3, 4, 1, 1, 0, 2, 1, 1, 1, 1));
  OK(clsolve_dgemm(101, 112, 111, 2, 2, 2, 1, memory, 0, 2, memory, 4, 2, 2, memory, 8, 2, &queue,
                   &done));
  OK(clWaitForEvents(1, &done) || clReleaseEvent(done));
  CHECK(holds(8, DOUBLES(3, 9, 4, 12)));
  OK(clsolve_dgemv(102, 111, 2, 2, 1, memory, 0, 2, memory, 5, 2, 0, memory, 8, 1, &queue, NULL));
  CHECK(holds(8, DOUBLES(7, 10)));
  OK(clsolve_daxpy(2, 2, memory, 0, 1, memory, 8, 1, &queue, NULL));
  OK(clsolve_ddot(2, memory, 10, memory, 0, 1, memory, 2, 1, &queue, NULL));
  OK(clsolve_dnrm2(2, memory, 11, memory, 2, 1, &queue, NULL));
  CHECK(holds(8, DOUBLES(9, 14, 11, 5)));
  OK(clsolve_dsyrk(101, 122, 111, 2, 2, 1, memory, 0, 2, 0, memory, 8, 2, &queue, NULL));
  CHECK(holds(8, DOUBLES(5, 14, 11, 25)));
  OK(clsolve_dtrmm(101, 142, 121, 111, 131, 2, 2, 2, memory, 0, 2, memory, 4, 2, &queue, NULL));
  CHECK(holds(4, DOUBLES(2, 12, 0, 16)));
  OK(clsolve_dtrsm(101, 142, 121, 111, 131, 2, 2, 0.5, memory, 0, 2, memory, 4, 2, &queue, NULL));
  OK(clsolve_dtrsv(101, 122, 112, 132, 2, memory, 0, 2, memory, 4, 1, &queue, NULL));
  CHECK(holds(4, DOUBLES(-2, 1, 0, 2)));

  const clsolve_complex_double i = {0, 1};
  const clsolve_complex_double zero = {0, 0};
  put(DOUBLES(1, 2, 3, 4));
  OK(clsolve_zgemm(102, 113, 111, 1, 1, 1, i, memory, 0, 1, memory, 1, 1, zero, memory, 2, 1,
                   &queue, NULL));
  CHECK(holds(4, DOUBLES(2, 11)));
}

static void lapack(void) {
  int64_t info[2] = {9, 9};
  put(DOUBLES(1, 2, 3, 4, 5, 11));
  OK(clsolve_dgetrf(101, 2, 2, memory, 0, 2, memory, 40, info, &queue, NULL));
  OK(clsolve_dgetrs(101, 111, 2, 1, memory, 0, 2, memory, 40, memory, 4, 1, &queue, NULL));
  CHECK(info[0] == 0 && holds(4, DOUBLES(1, 2)));

  put(DOUBLES(1, 2, 3, 4, 1, 1, 1, 1, 7, 10, 0, 0));
  CHECK(clsolve_dgetrf_strided_batched(101, 2, 2, memory, 0, 2, 4, memory, 40, info, 2, &queue,
                                       NULL) == 7);
  CHECK(info[0] == 0 && info[1] == 2);
  OK(clsolve_dgetrs_strided_batched(101, 112, 2, 1, memory, 0, 2, 4, memory, 40, memory, 8, 1, 2, 2,
                                    &queue, NULL));
  CHECK(holds(8, DOUBLES(1, 2)));

  put(DOUBLES(4, 2, 99, 5, 8, 12));
  OK(clsolve_dpotrf(102, 122, 2, memory, 0, 2, NULL, &queue, NULL));
  OK(clsolve_dpotrs(102, 122, 2, 1, memory, 0, 2, memory, 4, 2, &queue, NULL));
  CHECK(holds(4, DOUBLES(1, 2)));

  put(DOUBLES(1, 1, 1, 1, 2, 6));
  OK(clsolve_dgels(102, 3, 1, 1, memory, 0, 3, memory, 3, 3, memory, 6, 1, info, &queue, NULL));
  CHECK(info[0] == 1 && holds(6, DOUBLES(3)));
}

static int cancel(void* calls, int64_t iteration, double residual) {
  *(int*)calls += iteration >= 0 && residual >= 0;
  return 1;
}

static clsolve_matrix* lower_triangle(double corner) {
  const int64_t offsets[] = {1, 3, 4};
  const int64_t rows[] = {1, 2, 2};
  const double values[] = {4, 2, corner};
  clsolve_matrix* a = NULL;
  OK(clsolve_matrix_compressed(2, 102, 22, 2, 2, 3, 12, 1, offsets, rows, values, &a));
  return a;
}

static void sparse(const clsolve_context* context) {
  clsolve_matrix* definite = lower_triangle(5);
  clsolve_matrix* indefinite = lower_triangle(-1);
  clsolve_matrix* singular = lower_triangle(1);
  clsolve_options* options = NULL;
  clsolve_solver* solver = NULL;
  clsolve_factors* factors = NULL;
  double x[4] = {8, 12, 4, 2};
  double figure = 0;
  int64_t counts[3] = {0};
  int calls = 0;

  OK(clsolve_options_create(&options) || clsolve_options_set(options, "method", "auto"));
  OK(clsolve_solver_create(context, definite, options, &solver));
  OK(clsolve_solver_solve(solver, NULL, 2, 2, x, x));
  CHECK(agree(x, DOUBLES(1, 2, 1, 0)));
  OK(clsolve_solver_figure(solver, 1, "relative_residual", &figure));
  CHECK(figure < 1e-8);
  put(DOUBLES(8, 0));
  OK(clsolve_solver_refresh(solver, indefinite));
  OK(clsolve_solver_solve_buffers(solver, NULL, 102, 1, memory, 0, 2, memory, 2, 2));
  CHECK(holds(2, DOUBLES(1, 2)));
  OK(clsolve_solver_refresh(solver, singular));
  CHECK(clsolve_solver_solve(solver, NULL, 2, 1, (const double[]){1, 1}, x) == 7);
  OK(clsolve_options_set_progress(options, cancel, &calls));
  CHECK(clsolve_solver_solve(solver, options, 2, 1, (const double[]){1, 1}, x) == 8 && calls == 1);

  CHECK(clsolve_factors_create(context, "cholesky", indefinite, NULL, &factors) == 7 && !factors);
  OK(clsolve_factors_create(context, "ldl", definite, NULL, &factors));
  OK(clsolve_factors_refresh(factors, indefinite) || clsolve_factors_inertia(factors, counts));
  CHECK(counts[0] == 1 && counts[1] == 1 && counts[2] == 0);
  OK(clsolve_factors_solve(factors, 111, 2, 1, (const double[]){8, 0}, x));
  CHECK(agree(x, DOUBLES(1, 2)));
  clsolve_factors_destroy(factors);
  OK(clsolve_factors_create(context, "jacobi", definite, NULL, &factors));
  OK(clsolve_factors_solve_buffers(factors, 111, 101, 1, memory, 2, 1, memory, 4, 1));
  CHECK(holds(4, DOUBLES(0.25, 0.4)));

  clsolve_factors_destroy(factors);
  clsolve_solver_destroy(solver);
  clsolve_options_destroy(options);
  clsolve_matrix_destroy(definite);
  clsolve_matrix_destroy(indefinite);
  clsolve_matrix_destroy(singular);
}

static void misuse(const clsolve_context* context) {
  const double ones[] = {1, 1, 1, 1};
  clsolve_options* options = NULL;
  clsolve_matrix* a = NULL;
  clsolve_solver* solver = NULL;
  double x[2] = {0};
  OK(clsolve_options_create(&options));
  CHECK(clsolve_options_set(options, "tolerence", "1") == 1 &&
        strstr(clsolve_message(), "tolerance"));
  CHECK(clsolve_options_set(options, "tolerance", "1,5") == 1);
  CHECK(clsolve_options_set(NULL, "fill", "1") == 1 &&
        clsolve_options_set(options, NULL, "1") == 1);
  CHECK(clsolve_matrix_dense(2, 102, -1, 2, ones, 2, &a) == 1);
  CHECK(clsolve_matrix_dense(9, 102, 2, 2, ones, 2, &a) == 1);
  CHECK(clsolve_matrix_dense(2, 102, 2, 2, NULL, 2, &a) == 1 && !a);
  OK(clsolve_matrix_dense(2, 101, 2, 1, ones, 2, &a));
  OK(clsolve_options_set_matrix(options, "near_null", a));
  CHECK(clsolve_solver_create(context, a, NULL, &solver) == 1);
  CHECK(clsolve_solver_create(NULL, a, NULL, &solver) == 1 && !solver);
  CHECK(clsolve_solver_solve(NULL, NULL, 2, 1, ones, x) == 1);
  CHECK(clsolve_factors_solve(NULL, 111, 2, 1, ones, x) == 1);
  CHECK(clsolve_dpotrf(102, 122, 2, memory, 0, 1, NULL, &queue, NULL) == 1);
  CHECK(clsolve_dpotrf(102, 122, 2, memory, 63, 2, NULL, &queue, NULL) == 1);
  CHECK(clsolve_dpotrf(102, 122, (size_t)-2, memory, 0, 2, NULL, &queue, NULL) == 1);
  CHECK(clsolve_dpotrf(102, 122, 2, NULL, 0, 2, NULL, &queue, NULL) == 1);
  CHECK(clsolve_dpotrf(102, 122, 2, memory, 0, 2, NULL, NULL, NULL) == 1);
  CHECK(clsolve_dpotrf(122, 102, 2, memory, 0, 2, NULL, &queue, NULL) == 1);
  CHECK(clsolve_method_name(0) && clsolve_factors_name(0) && !clsolve_factors_name(-1));
  clsolve_matrix_destroy(a);
  clsolve_options_destroy(options);
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clsolve_context* context = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
    return 1;
  opencl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(opencl, device, 0, NULL);
  memory = clCreateBuffer(opencl, CL_MEM_READ_WRITE, 512, NULL, NULL);
  OK(clsolve_configure_queue(queue, NULL) || clsolve_context_wrap(queue, NULL, &context));
  blas();
  lapack();
  sparse(context);
  misuse(context);
  clsolve_context_destroy(context);
  OK(clsolve_release_queue(queue));
  return failures > 0;
}
