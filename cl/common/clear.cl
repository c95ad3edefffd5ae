// Oclgrind takes what clEnqueueFillBuffer writes to be uninitialised.
KERNEL clear(global int* words, long count) {
  FOR_EACH(i, count) words[i] = 0;
}
