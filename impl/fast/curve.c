#include "impl/fast/curve.h"

#include "impl/core/support.h"

typedef struct {
  int64_t x, y;
} point;

/* A square that the curve enters at `corner` and leaves at the far end of the side `along`. */
typedef struct {
  point corner, along, aside;
  int64_t side;
} square;

/* Each level leaves three quarters waiting. */
enum { MOST_WAITING = 3 * 32 + 1 };

static point step(square from, int64_t along, int64_t aside) {
  return (point){from.corner.x + along * from.along.x + aside * from.aside.x,
                 from.corner.y + along * from.along.y + aside * from.aside.y};
}

static point reversed(point direction) {
  return (point){-direction.x, -direction.y};
}

void som_fast_curve(som_grid grid, int32_t *nodes) {
  square waiting[MOST_WAITING] = {{{0, 0}, {1, 0}, {0, 1}, 2}};
  while (waiting->side < som_max(grid.width, grid.height))
    waiting->side *= 2;
  for (int count = 1; count > 0;) {
    square whole = waiting[--count];
    int64_t half = whole.side / 2;
    point far = step(whole, whole.side - 1, whole.side - 1);
    if (som_min(whole.corner.x, far.x) >= grid.width ||
        som_min(whole.corner.y, far.y) >= grid.height)
      continue;
    const point entries[] = {whole.corner, step(whole, 0, half), step(whole, half, half),
                             step(whole, whole.side - 1, half - 1)};
    if (half == 1) {
      for (const point *cell = entries; cell < entries + 4; cell++)
        if (cell->x < grid.width && cell->y < grid.height)
          *nodes++ = (int32_t)(cell->y * grid.width + cell->x);
      continue;
    }
    waiting[count++] = (square){entries[3], reversed(whole.aside), reversed(whole.along), half};
    waiting[count++] = (square){entries[2], whole.along, whole.aside, half};
    waiting[count++] = (square){entries[1], whole.along, whole.aside, half};
    waiting[count++] = (square){entries[0], whole.aside, whole.along, half};
  }
}
