// Applies the swaps of the panel at `start` to its rows of x, or undoes them. A row that has been
// swapped away is found by following the sources, so no copy is needed.
INLINE void swap_unknowns(const trapezoid* t, int start, int width, global part* x, bool undo) {
  global const pivot* swaps = t->swaps + (t->swaps ? start : 0);
  for (int k = 0; k < (t->swaps ? width : 0); ++k) {
    const int own = undo ? width - 1 - k : k;
    int other = own + swaps[own].source;
    while (other < own) other += swaps[other].source;
    if (other != own) UNROLLED(v, WIDTH) {
      // Copying a whole struct would put it on a GPU's stack.
      const part first = part_conjugate(x[own * STRIDE + v]);
      x[own * STRIDE + v] = x[other * STRIDE + v];
      x[other * STRIDE + v] = part_conjugate(first);
    }
  }
}
