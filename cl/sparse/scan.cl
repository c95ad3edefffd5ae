// Replaces `count` numbers by the sums of those before them, in two launches of one size. Each
// work-item has a stretch of the numbers.

INLINE long stretch_start(long count, long item) { return count * item / (GROUPS * GROUP); }

INLINE int sum_of_stretch(global const int* numbers, long count) {
  const long item = GROUP_X * GROUP + ITEM;
  int sum = 0;
  for (long i = stretch_start(count, item); i < stretch_start(count, item + 1); ++i)
    sum += numbers[i];
  return sum;
}

// The sum of the values of the group's first `items`.
INLINE int sum_of_first(int items, int value, local int* scratch) {
  scratch[ITEM] = value;
  SYNC();
  int sum = 0;
  for (int k = 0; k < items; ++k) sum += scratch[k];
  return sum;
}

KERNEL sum_stretches(global const int* numbers, long count, global int* group_sums) {
  local int scratch[GROUP];
  const int sum = sum_of_first(ITEM == 0 ? GROUP : 0, sum_of_stretch(numbers, count), scratch);
  if (ITEM == 0) group_sums[GROUP_X] = sum;
}

KERNEL scan_stretches(global int* numbers, long count, global const int* group_sums) {
  local int of_groups[GROUP], of_items[GROUP];
  int before = 0;
  FOR_GROUP(g, 0, GROUP_X) before += group_sums[g];
  before = sum_of_first(GROUP, before, of_groups);
  before += sum_of_first(ITEM, sum_of_stretch(numbers, count), of_items);

  const long item = GROUP_X * GROUP + ITEM;
  for (long i = stretch_start(count, item); i < stretch_start(count, item + 1); ++i) {
    const int number = numbers[i];
    numbers[i] = before;
    before += number;
  }
}
