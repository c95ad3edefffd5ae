// llvmpipe gives a kernel 65,535 rounds for all its loops together. After those, it leaves each
// loop after one round. So a kernel whose last loop still runs in full has lost none.

// The words say whether a kernel was cut short, and then hold the number 3.
static inline void end_loop_watch(volatile global int* words) {
  int rounds = 0;
  while (rounds < words[1]) ++rounds;
  if (rounds < 3) words[0] = 1;
}

// The lanes beyond a group of one run too, and get 0 from an atomic function. Unless they return,
// they never leave a loop that draws tickets.
#define DISMISS_SPARE_LANES \
  if (GROUP == 1 && get_local_id(0) != 0) return;
