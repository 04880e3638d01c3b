/* cpu-fast works on tiles: lines of sixteen numbers, one lane for each node, ball or column. */
#ifndef SOM_CPU_FAST_LINES_H
#define SOM_CPU_FAST_LINES_H

enum { TILE = 16 };

typedef struct {
  _Alignas(64) float lanes[TILE];
} tile_line;

typedef struct {
  _Alignas(64) double lanes[TILE];
} wide_line;

#endif
