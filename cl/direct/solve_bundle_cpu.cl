// One front's part of a solve for a bundle of right-hand sides.

// With a sparse B, nothing has reached most panels.
INLINE bool is_unreached(global const lanes* strip, int width) {
  reals sum = 0;
  for (int k = 0; k < width * VECTORS; ++k) sum += lanes_magnitude(strip[k]);
  return all_at_most(sum, 0);
}

INLINE void solve_forward(const trapezoid* t, global lanes* x, global scalar* room) {
  for (int start = 0, each = panel_width(t->pivots); start < t->pivots; start += each) {
    const int width = fewer(each, t->pivots - start);
    if (!is_unreached(x + (long)(t->first + start) * STRIDE, width))
      push_panel(t, start, width, t->order, x);
  }
}

INLINE void solve_backward(const trapezoid* t, global lanes* x, global scalar* room) {
  pull_panels(t, 0, x);
}
