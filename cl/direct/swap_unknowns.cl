// CPU shape: applies the swaps of the panel at `start` to its rows of x, or undoes them.
INLINE void swap_unknowns(const trapezoid* t, int start, int width, global part* x, bool undo) {
  if (!t->swaps) return;
  global const pivot* swaps = t->swaps + start;
  int first = 0;
  while (first < width && swaps[first].source == 0) ++first;
  part old[PANEL];
  for (int v = 0; v < WIDTH && first < width; ++v) {
    for (int c = first; c < width; ++c) old[c] = x[c * WIDTH + v];
    for (int c = first; c < width; ++c)
      x[(c + (undo ? swaps[c].source : 0)) * WIDTH + v] = old[c + (undo ? 0 : swaps[c].source)];
  }
}
