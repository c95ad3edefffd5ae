// The rows of a node have nearly the same columns, so a bundle of up to BUNDLE_ROWS of them can share
// one list. Each column in it has a mask, whose bit r says that the bundle's row r has that column,
// and `height` values side by side. With a height of 1, each row is a list and there are no masks.
typedef struct {
  global const int* members;
  long count, height;
} bundles;

// A kernel's parameters for them, and the statement that gathers those.
#define BUNDLES(n) global const int *n##_members, long n##_count, long n##_height
#define OPEN_BUNDLES(n) const bundles n = {n##_members, n##_count, n##_height}

// Row r of bundle k, or -1. With no `members`, the bundles are consecutive rows.
INLINE long row_in(bundles n, long k, long r) {
  return n.members ? n.members[k * n.height + r] : k * n.height + r;
}

// The bundle of a slot, where each has `height` slots.
INLINE long bundle_of(bundles n, long slot) { return (uint)slot / (uint)n.height; }
