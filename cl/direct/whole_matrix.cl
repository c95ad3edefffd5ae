// The copy of a matrix that solutions are refined against, with both triangles and sorted rows.

// Value e is the sum of the given ones at sources[starts[e]] and on, or without `starts` the one at
// sources[e]. -1 - k stands for the mirror image of value k.
KERNEL collect_values(long count, global const int* starts, global const int* sources,
                      global const scalar* given, long offset, long hermitian,
                      global scalar* values) {
  FOR_EACH(e, count) {
    scalar sum = ZERO;
    for (long k = starts ? starts[e] : e; k < (starts ? starts[e + 1] : e + 1); ++k) {
      const scalar term = given[offset + (sources[k] < 0 ? ~sources[k] : sources[k])];
      sum += hermitian && sources[k] < 0 ? conjugate(term) : term;
    }
    values[e] = sum;
  }
}
