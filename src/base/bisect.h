/* Binary search. */
#pragma once

/* How many indexes below `count` meet `is_before`: an expression in `index` that holds up to some
 * point and not from there on. So this is the first element that reaches a key, or `count`:
 *
 *   CALOR_BISECT(i, count, times[i] < key) */
#define CALOR_BISECT(index, count, is_before)                                                      \
  ({                                                                                               \
    __typeof__((count) + 0) bisect_low = 0, bisect_high = (count);                                 \
    while (bisect_low < bisect_high) {                                                             \
      __typeof__(bisect_low)(index) = bisect_low + (bisect_high - bisect_low) / 2;                 \
      if (is_before)                                                                               \
        bisect_low = (index) + 1;                                                                  \
      else                                                                                         \
        bisect_high = (index);                                                                     \
    }                                                                                              \
    bisect_low;                                                                                    \
  })
