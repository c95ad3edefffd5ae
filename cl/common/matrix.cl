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

// A view arrives as a buffer, a table of its members' offsets or null, and
// (offset, row stride, column stride, conjugated, member stride, last member, first table entry).
#define ARRAY(type, a) global type *a##_buffer, global const long *a##_table, long8 a##_view
#define MATRIX(a) ARRAY(scalar, a)

// Members past the last repeat it, which is how a batch shares a single matrix.
INLINE long member_offset(global const long* table, long8 view, long member) {
  member = lesser(member, view.s5);
  return view.s0 + (table ? table[view.s6 + member] : member * view.s4);
}

INLINE matrix matrix_at(global scalar* data, long8 view, int layout) {
  const matrix a = {data, view.s1, view.s2, layout, (int)view.s3};
  return a;
}

#define START_OF(a, member) (a##_buffer + member_offset(a##_table, a##_view, member))
#define MEMBER_OF(a, member, layout) matrix_at(START_OF(a, member), a##_view, layout)

// The grid's third dimension counts the members. A contiguous array opens as a pointer.
#define OPEN(a, layout) DIVERGE const matrix a = MEMBER_OF(a, GROUP_Z, layout)
#define OPEN_ARRAY(type, a) DIVERGE global type* const a = START_OF(a, GROUP_Z)

// A vector opens as a pointer and a_stride, which is the constant 1 unless the layout is general.
#define OPEN_VECTOR(a, layout) \
  OPEN_ARRAY(scalar, a);       \
  const long a##_stride = (layout) == GENERAL ? a##_view.s1 : 1

// Likewise columns, as a matrix whose row stride is the constant 1 unless the layout is general.
#define OPEN_COLUMNS(a, layout)                                                              \
  const matrix a = {START_OF(a, 0), (layout) == GENERAL ? a##_view.s1 : 1, a##_view.s2, layout, \
                    (int)a##_view.s3}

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

// The view whose first element is (i, j). No function here assigns to a struct parameter: under
// Rusticl 22.3 that changes the caller's copy.
INLINE matrix from(matrix a, long i, long j) {
  const matrix result = {address(a, i, j), a.row_stride, a.col_stride, a.layout, a.conjugated};
  return result;
}

INLINE matrix transposed(matrix a) {
  const int layout = a.layout == GENERAL ? GENERAL : COLUMN_MAJOR + ROW_MAJOR - a.layout;
  const matrix result = {a.data, a.col_stride, a.row_stride, layout, a.conjugated};
  return result;
}

// The diagonals j - i that an operation touches.
#define BAND long lowest, long highest
#define IN_BAND(i, j) ((j) - (i) >= lowest && (j) - (i) <= highest)

// The group shares the elements (i, j) of a block of constant size, in the order that they have in
// memory, so that a GPU's accesses coalesce and a CPU's are sequential.
#define FOR_TILE(i, j, height, width, layout)                                         \
  for (int at = ITEM, i, j; i = (layout) == ROW_MAJOR ? at / (width) : at % (height), \
           j = (layout) == ROW_MAJOR ? at % (width) : at / (height), at < (height) * (width); \
       at += GROUP)
