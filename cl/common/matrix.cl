// Views, as kernels receive and index them.

// Which neighbours are adjacent in memory, forwards or backwards.
#define GENERAL 0
#define COLUMN_MAJOR 1
#define ROW_MAJOR 2

typedef struct {
  global scalar* data;
  long row_stride;
  long col_stride;
  int layout;  // A constant once inlined, so branches on it cost nothing.
  int conjugated;
} matrix;

// A view arrives as a buffer and (offset, row stride, column stride, conjugated).
#define MATRIX(a) global scalar *a##_buffer, long4 a##_view
#define OPEN(a, layout) \
  const matrix a = {a##_buffer + a##_view.s0, a##_view.s1, a##_view.s2, layout, (int)a##_view.s3}

// A contiguous view of any type, which opens as a pointer.
#define ARRAY(type, a) global type *a##_buffer, long4 a##_view
#define OPEN_ARRAY(type, a) global type* const a = a##_buffer + a##_view.s0

// A vector opens as a pointer and a_stride, which is the constant 1 unless the layout is general.
#define OPEN_VECTOR(a, layout) \
  OPEN_ARRAY(scalar, a);       \
  const long a##_stride = (layout) == GENERAL ? a##_view.s1 : 1

INLINE global scalar* address(matrix a, long i, long j) {
  return a.data + i * a.row_stride + j * a.col_stride;
}

INLINE scalar get(matrix a, long i, long j) {
  const scalar stored = *address(a, i, j);
  return a.conjugated ? conjugate(stored) : stored;
}

INLINE void put(matrix a, long i, long j, scalar value) {
  *address(a, i, j) = a.conjugated ? conjugate(value) : value;
}

// The view whose first element is (i, j).
INLINE matrix from(matrix a, long i, long j) {
  a.data = address(a, i, j);
  return a;
}

INLINE matrix transposed(matrix a) {
  const int layout = a.layout == GENERAL ? GENERAL : COLUMN_MAJOR + ROW_MAJOR - a.layout;
  const matrix result = {a.data, a.col_stride, a.row_stride, layout, a.conjugated};
  return result;
}

// The group shares the elements (i, j) of a block of constant size, in the order that they have in
// memory, so that a GPU's accesses coalesce and a CPU's are sequential.
#define FOR_TILE(i, j, height, width, layout)                                         \
  for (int at = ITEM, i, j; i = (layout) == ROW_MAJOR ? at / (width) : at % (height), \
           j = (layout) == ROW_MAJOR ? at % (width) : at / (height), at < (height) * (width); \
       at += GROUP)
