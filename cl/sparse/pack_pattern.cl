// Finds a packed matrix's layout, and its columns.

// Gives each slice its number of places.
KERNEL measure_slices(global const int* offsets, long rows, long count, global int* places) {
  FOR_EACH(k, count) {
    long longest = 0;
    UNROLLED(r, SLICE) longest = greater(longest, entries_in(offsets, rows, k * SLICE + r));
    places[k] = (int)lesser(longest * SLICE, INT_MAX);
  }
}

// An anchor is the lowest column of its rows, which a team looks for. Sets *too_far if some distance
// would not fit.
KERNEL find_anchors(global const int* offsets, global const int* columns, long rows, long count,
                    long team_wanted, global int* anchors, global int* too_far) {
  local int2 ranges[GROUP];
  const int team = team_size(team_wanted);
  FOR_EACH(at, (count * team + GROUP - 1) / GROUP * GROUP) {
    const long k = team_of(at, team), end = offsets[lesser((k + 1) * ANCHOR_ROWS, rows)];
    int lowest = INT_MAX, highest = 0;
    for (long e = offsets[lesser(k * ANCHOR_ROWS, rows)] + place_in(team); e < end; e += team) {
      lowest = columns[e] < lowest ? columns[e] : lowest;
      highest = columns[e] > highest ? columns[e] : highest;
    }
    ranges[ITEM] = (int2)(lowest, highest);
    SYNC();
    for (int m = 0; m < team; ++m) {
      const int2 other = ranges[ITEM - place_in(team) + m];
      lowest = other.x < lowest ? other.x : lowest;
      highest = other.y > highest ? other.y : highest;
    }
    if (k < count && place_in(team) == 0) {
      anchors[k] = lowest < highest ? lowest : highest;
      if (highest - lowest > USHRT_MAX) atomic_or(too_far, 1);
    }
    SYNC();
  }
}

KERNEL pack_columns(PLAIN(a), long rows, long team_wanted, global const int* slices,
                    global const int* anchors, global int* packed) {
  OPEN(a);
  const int team = team_size(team_wanted);
  FOR_EACH(at, padded_rows(slices, rows) * team) {
    const long i = team_of(at, team), count = entries_in(a.offsets, rows, i);
    const placement to = placement_of(a.offsets, slices, i);
    const int anchor = anchor_of(anchors, i);
    ROLLED
    for (long k = place_in(team); k < to.room; k += team) {
      const int beyond = k < count ? a.columns[a.offsets[i] + k] - anchor : 0;
      if (anchors) {
        ((global ushort*)packed)[to.start + k * to.stride] = (ushort)beyond;
      } else {
        packed[to.start + k * to.stride] = beyond;
      }
    }
  }
}

KERNEL unpack_columns(global const int* offsets, global int* columns, long rows, long team_wanted,
                      global const int* slices, global const int* anchors,
                      global const int* packed) {
  const int team = team_size(team_wanted);
  FOR_EACH(at, rows * team) {
    const long i = team_of(at, team), first = offsets[i], count = offsets[i + 1] - first;
    const placement from = placement_of(offsets, slices, i);
    const int anchor = anchor_of(anchors, i);
    ROLLED
    for (long k = place_in(team); k < count; k += team) {
      const long place = from.start + k * from.stride;
      columns[first + k] = anchors ? anchor + ((global const ushort*)packed)[place] : packed[place];
    }
  }
}
