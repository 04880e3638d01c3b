/* SplitMix64. A stream is named by a seed and a purpose, so that drawing more numbers for one
 * purpose never shifts another's. */
#ifndef SOM_CORE_RANDOM_H
#define SOM_CORE_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct {
  uint64_t state;
} som_random;

static inline uint64_t som_random_next(som_random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

static inline som_random som_random_stream(uint64_t seed, uint64_t purpose) {
  som_random random = {seed};
  random.state = som_random_next(&random) ^ purpose;
  random.state = som_random_next(&random);
  return random;
}

/* In [0, 1). */
static inline double som_random_uniform(som_random *random) {
  return (double)(som_random_next(random) >> 11) * 0x1p-53;
}

static inline int64_t som_random_below(som_random *random, int64_t bound) {
  return (int64_t)(((unsigned __int128)som_random_next(random) * (uint64_t)bound) >> 64);
}

static inline double som_random_normal(som_random *random) {
  double length = sqrt(-2 * log(1 - som_random_uniform(random)));
  return length * cos(2 * M_PI * som_random_uniform(random));
}

/* Sets `items` to 0..count-1 with the first `drawn` of them a uniform draw without replacement. */
static inline void som_random_draw(som_random *random, int64_t *items, int64_t count,
                                   int64_t drawn) {
  for (int64_t index = 0; index < count; index++)
    items[index] = index;
  for (int64_t index = 0; index < drawn; index++) {
    int64_t other = index + som_random_below(random, count - index), held = items[other];
    items[other] = items[index];
    items[index] = held;
  }
}

/* How many items som_random_pick needs: in proportion to the draw, and never more than `count`. */
static inline int64_t som_random_room(int64_t count, int64_t drawn) {
  return 5 * drawn < count ? 5 * drawn : count;
}

/* The same first `drawn` items as som_random_draw gives. A short draw disturbs few of the other
 * places, so those are kept after the items, in a hash table of places and their contents that is
 * at most half full. */
static inline void som_random_pick(som_random *random, int64_t *items, int64_t count,
                                   int64_t drawn) {
  int64_t room = som_random_room(count, drawn), slots = 2 * drawn;
  if (room == count) {
    som_random_draw(random, items, count, drawn);
    return;
  }
  int64_t *places = items + drawn, *contents = places + slots;
  for (int64_t index = 0; index < room; index++)
    items[index] = index < drawn ? index : -1;
  for (int64_t index = 0; index < drawn; index++) {
    int64_t other = index + som_random_below(random, count - index), slot = other % slots;
    while (places[slot] >= 0 && places[slot] != other)
      slot = (slot + 1) % slots;
    if (other >= drawn && places[slot] < 0)
      places[slot] = contents[slot] = other;
    int64_t *content = other < drawn ? &items[other] : &contents[slot], held = *content;
    *content = items[index];
    items[index] = held;
  }
}

#endif
