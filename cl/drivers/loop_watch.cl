// llvmpipe gives a kernel 65,535 rounds for all its loops together. After those, it leaves each
// loop after one round. So a kernel whose last loop still runs in full has lost none.

// The words say whether a kernel was cut short, and then hold the number 3.
static inline void end_loop_watch(volatile global int* words) {
  int rounds = 0;
  while (rounds < words[1]) ++rounds;
  if (rounds < 3) words[0] = 1;
}
