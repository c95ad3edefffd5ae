// The unknowns of each node of a level. The arrays are null if each node is `size` consecutive
// unknowns. Otherwise that is only the usual size, and a node's members are at consecutive places.
typedef struct {
  global const int *starts, *members, *owners;
  long size;
} node_map;

// A kernel's parameters for one, and the statement that gathers them.
#define NODES(n) \
  global const int *n##_starts, global const int *n##_members, global const int *n##_owners, long n##_size
#define OPEN_NODES(n) const node_map n = {n##_starts, n##_members, n##_owners, n##_size}

INLINE long first_place(node_map n, long node) { return n.starts ? n.starts[node] : node * n.size; }
INLINE long size_of_node(node_map n, long node) {
  return first_place(n, node + 1) - first_place(n, node);
}
INLINE long member_at(node_map n, long place) { return n.members ? n.members[place] : place; }
INLINE long first_member(node_map n, long node) { return member_at(n, first_place(n, node)); }
INLINE long node_of(node_map n, long i) { return n.owners ? n.owners[i] : (int)((uint)i / (uint)n.size); }

#define FOR_PLACES(k, n, node) \
  ROLLED for (long k = first_place(n, node), k##_end = first_place(n, (node) + 1); k < k##_end; ++k)
