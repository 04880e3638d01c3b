/* The kernel of online training: a part of kernel_bodies.h.
 *
 * A step reads every weight to find a BMU, and then again to move it. Here one row's move and the
 * next row's distances share a pass, so a weight is loaded and stored once a step. A lane is a
 * node, so no sum runs across lanes, and the neighbourhood's weights come a vector at a time. */

enum { GROUP_VECTORS = 4, GROUP = GROUP_VECTORS / PARTS, COLUMNS_IN_ONE_SUM = 64 };

INLINED vector magnitude_of(vector values) {
  return (vector)((lane_bits)values & INT32_MAX);
}

/* e^-x for x from 0 to SOM_UNDERFLOW, to 2^-22 of itself: 2^n times a series in the rest. */
INLINED vector exp_of_negated(vector x) {
  const float to_integer = 0x1.8p23F, log_2_high = 0x1.62e4p-1F, log_2_low = 0x1.7f7d1cp-20F;
  vector shifted = multiply_add(x, splat(-(float)M_LOG2E), splat(to_integer));
  vector n = shifted - to_integer;
  vector rest = multiply_add(n, splat(-log_2_low), multiply_add(n, splat(-log_2_high), -x));
  static const float inverse_factorials[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
  vector sum = splat(1.0F / 720);
  UNROLLED for (int term = 0; term < 6; term++) sum =
      multiply_add(sum, rest, splat(inverse_factorials[term]));
  lane_bits biased = ((lane_bits)shifted + 127) & 0xff;
  return sum * (vector)(biased << 23);
}

/* A pulling as floats. Where there is no toroid, a period is infinite. */
typedef struct {
  float halves, grid_row, across_period, down_period, down_factor, falloff, reach, rate;
  bool is_exact; /* floats tell which nodes are within reach */
} pull_terms;

INLINED pull_terms terms_of(const pulling *pull) {
  som_grid grid = pull->around->grid;
  int32_t row = pull->bmu / grid.width;
  int64_t reach = pull->around->reach;
  return (pull_terms){.halves = (float)(2 * (int64_t)(pull->bmu % grid.width) + (grid.hex & row)),
                      .grid_row = (float)row,
                      .across_period = grid.toroid ? 2 * (float)grid.width : INFINITY,
                      .down_period = grid.toroid ? (float)grid.height : INFINITY,
                      .down_factor = grid.hex ? 3 : 4,
                      .falloff = (float)pull->around->falloff,
                      .reach = (float)reach,
                      .rate = (float)pull->rate,
                      .is_exact = (reach < 1 << 24 || reach == INT64_MAX) &&
                                  som_max(grid.width, grid.height) < 1 << 23};
}

INLINED vector offsets_from(float place, vector places, float period) {
  vector offsets = magnitude_of(places - place);
  return lesser(offsets, period - offsets);
}

/* The rate times som_weight. Returns whether any of the tile's nodes is pulled. */
INLINED bool weigh_tile(const tile_line *places, const pull_terms *terms, tile_line *pulls) {
  bool any = false;
  UNROLLED for (int part = 0; part < PARTS; part++) {
    vector across =
        offsets_from(terms->halves, load(places[LINE_HALVES].lanes, part), terms->across_period);
    vector down =
        offsets_from(terms->grid_row, load(places[LINE_GRID_ROWS].lanes, part), terms->down_period);
    vector quarters = multiply_add(across, across, down * down * terms->down_factor);
    vector exponents = quarters * terms->falloff, pull = splat(0);
    if (not_above(quarters, splat(terms->reach)) & not_above(exponents, splat(SOM_UNDERFLOW))) {
      pull = exp_of_negated(lesser(exponents, splat(SOM_UNDERFLOW))) * terms->rate;
      pull = (vector)((lane_bits)pull & (quarters <= terms->reach) & (exponents <= SOM_UNDERFLOW));
      any = true;
    }
    store(pulls->lanes, part, pull);
  }
  return any;
}

KERNEL bool weigh_tile_in_integers(const online_map *map, int64_t tile, const pulling *pull,
                                   tile_line *pulls) {
  bool any = false;
  for (int lane = 0; lane < TILE; lane++) {
    int32_t node = (int32_t)som_min(tile * TILE + lane, map->nodes - 1);
    pulls->lanes[lane] = (float)pull->rate * som_weight(*pull->around, pull->bmu, node);
    any |= pulls->lanes[lane] != 0;
  }
  return any;
}

/* What each node is multiplied by, given its squared length: 1 if that is 0, or near enough to 1.
 */
INLINED wide_vector unit_factors(wide_vector squares) {
  typedef int64_t wide_bits __attribute__((vector_size(sizeof(vector))));
  wide_bits scales =
      (squares > 1 + SOM_UNIT_TOLERANCE) | ((squares < 1 - SOM_UNIT_TOLERANCE) & (squares > 0));
  return 1 / wide_root((wide_vector)(((wide_bits)squares & scales) |
                                     ((wide_bits)wide_splat(1) & ~scales)));
}

/* som_unit_node for each lane. */
KERNEL void unit_tile(tile_line *lines, int64_t dims) {
  wide_vector squares[WIDE_PARTS] = {0}, factors[WIDE_PARTS];
  for (int64_t column = 0; column < dims; column++) {
    UNROLLED for (int part = 0; part < WIDE_PARTS; part++) {
      wide_vector weights = load_widened(lines[column].lanes + part * WIDE_LANES);
      squares[part] = wide_multiply_add(weights, weights, squares[part]);
    }
  }
  tile_line rounded;
  UNROLLED for (int part = 0; part < WIDE_PARTS; part++) {
    factors[part] = unit_factors(squares[part]);
    ((half_vector *)rounded.lanes)[part] = __builtin_convertvector(squares[part], half_vector);
  }
  for (int64_t column = 0; column < dims; column++) {
    UNROLLED for (int part = 0; part < WIDE_PARTS;
                  part++)((half_vector *)lines[column].lanes)[part] =
        __builtin_convertvector(
            load_widened(lines[column].lanes + part * WIDE_LANES) * factors[part], half_vector);
  }
  for (unsigned lanes = lanes_within(&rounded, 0); lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    for (int64_t column = 0; squares[lane / WIDE_LANES][lane % WIDE_LANES] == 0 && column < dims;
         column++)
      lines[column].lanes[lane] = (float)(1 / sqrt((double)dims));
  }
}

/* Which pass is compiled. All of it is constant where `pass_group` is inlined. */
typedef struct {
  int tiles;
  bool moves, measures, magnitudes, careful;
} pass_form;

/* A few neighbouring tiles, and what a pass takes to them and brings back. */
typedef struct {
  tile_line *lines;
  int64_t pitch, dims;
  float scale;
  const float *puller, *seeker;
  tile_line pulls[GROUP], distances[GROUP];
} tile_group;

INLINED void pass_columns(const tile_group *group, int64_t first, int64_t end, pass_form form,
                          const vector *pulls, vector *sums) {
  tile_line *lines = group->lines;
  const float *puller = group->puller, *seeker = group->seeker;
  int64_t pitch = group->pitch;
  vector scale = splat(group->scale);
  for (int64_t column = first; column < end; column++) {
    vector towards = splat(form.moves ? puller[column] : 0);
    vector sought = splat(form.measures ? seeker[column] : 0);
    lane_bits has_towards = towards >= splat(-INFINITY), has_sought = sought >= splat(-INFINITY);
    UNROLLED for (int index = 0; index < form.tiles * PARTS; index++) {
      float *line = lines[index / PARTS * pitch + column].lanes;
      vector weights = load(line, index % PARTS);
      if (form.moves) {
        vector way = towards - weights;
        way = form.careful ? (vector)((lane_bits)way & has_towards) : way;
        weights = multiply_add(pulls[index], way, weights);
        store(line, index % PARTS, weights);
      }
      vector apart = sought - weights;
      apart = form.careful ? (vector)((lane_bits)(apart * scale) & has_sought) : apart;
      if (form.measures && form.magnitudes)
        sums[index] += magnitude_of(apart);
      else if (form.measures)
        sums[index] = multiply_add(apart, apart, sums[index]);
    }
  }
}

/* A long row is summed in stretches, so that its small terms are not lost. */
INLINED void pass_group(tile_group *group, pass_form form) {
  vector pulls[GROUP_VECTORS], totals[GROUP_VECTORS], sums[GROUP_VECTORS];
  UNROLLED for (int index = 0; index < form.tiles * PARTS; index++) {
    pulls[index] = form.moves ? load(group->pulls[index / PARTS].lanes, index % PARTS) : splat(0);
    totals[index] = splat(0);
  }
  for (int64_t first = 0; first < group->dims; first += COLUMNS_IN_ONE_SUM) {
    UNROLLED for (int index = 0; index < form.tiles * PARTS; index++) sums[index] = splat(0);
    pass_columns(group, first, som_min(first + COLUMNS_IN_ONE_SUM, group->dims), form, pulls, sums);
    UNROLLED for (int index = 0; index < form.tiles * PARTS; index++) totals[index] += sums[index];
  }
  UNROLLED for (int index = 0; index < form.tiles * PARTS; index++) if (form.measures)
      store(group->distances[index / PARTS].lanes, index % PARTS, totals[index]);
}

INLINED void keep_nearer(const tile_line *distances, int32_t tile, seeking *seek) {
  UNROLLED for (int part = 0; part < PARTS; part++) {
    vector found = load(distances->lanes, part), least_yet = load(seek->distances.lanes, part);
    lane_bits nearer = found < least_yet, *tiles = (lane_bits *)seek->tiles + part;
    *tiles = (nearer & tile) | (~nearer & *tiles);
    store(seek->distances.lanes, part, lesser(found, least_yet));
  }
}

INLINED void move_tile(const online_map *map, const tile_group *group, int tile, pass_form form) {
  tile_group alone;
  alone.lines = group->lines + tile * map->pitch, alone.pitch = map->pitch, alone.dims = map->dims;
  alone.scale = map->scale, alone.puller = group->puller, alone.seeker = NULL;
  alone.pulls[0] = group->pulls[tile];
  form.tiles = 1, form.moves = true;
  pass_group(&alone, form);
  if (map->cosine)
    unit_tile(alone.lines, alone.dims);
}

/* Which tiles share a group depends on the threads. So a tile that is not pulled must not be moved
 * with the others: even a move by 0 loses the sign of a zero, and flushes a subnormal number. */
INLINED void sweep_group(const online_map *map, int64_t first, const pulling *pull,
                         const pull_terms *terms, seeking *seek, pass_form form) {
  tile_group group;
  group.lines = map->tiles + first * map->pitch, group.pitch = map->pitch, group.dims = map->dims;
  group.scale = map->scale, group.puller = pull ? pull->row : NULL;
  group.seeker = seek ? seek->row : NULL;
  unsigned pulled = 0;
  UNROLLED for (int tile = 0; tile < form.tiles; tile++) if (pull) pulled |=
      (unsigned)(terms->is_exact
                     ? weigh_tile(group.lines + tile * map->pitch + map->dims, terms,
                                  &group.pulls[tile])
                     : weigh_tile_in_integers(map, first + tile, pull, &group.pulls[tile]))
      << tile;
  pass_form measuring = form, both = form;
  both.moves = measuring.measures = both.measures = true;
  if (pulled == (1U << form.tiles) - 1 && seek && !map->cosine) {
    pass_group(&group, both);
  } else {
    for (; pulled; pulled &= pulled - 1)
      move_tile(map, &group, __builtin_ctz(pulled), form);
    if (seek)
      pass_group(&group, measuring);
  }
  UNROLLED for (int tile = 0; tile < form.tiles; tile++) if (seek)
      keep_nearer(&group.distances[tile], (int32_t)first + tile, seek);
}

INLINED void sweep_in_form(const online_map *given, int64_t first, int64_t end, const pulling *pull,
                           seeking *seek, bool magnitudes, bool careful) {
  const online_map map = *given;
  const pull_terms terms = pull ? terms_of(pull) : (pull_terms){0};
  for (; first < end; first += GROUP) {
    UNROLLED for (int tiles = 1; tiles <= GROUP; tiles++) if (tiles == som_min(GROUP, end - first))
        sweep_group(&map, first, pull, &terms, seek,
                    (pass_form){.tiles = tiles, .magnitudes = magnitudes, .careful = careful});
  }
}

KERNEL void sweep(const online_map *map, int64_t first, int64_t end, const pulling *pull,
                  seeking *seek) {
  if (map->magnitudes && map->careful)
    sweep_in_form(map, first, end, pull, seek, true, true);
  else if (map->magnitudes)
    sweep_in_form(map, first, end, pull, seek, true, false);
  else if (map->careful)
    sweep_in_form(map, first, end, pull, seek, false, true);
  else
    sweep_in_form(map, first, end, pull, seek, false, false);
}

KERNEL nearest_node nearest(const seeking *seek) {
  vector lowest = splat(INFINITY);
  UNROLLED for (int part = 0; part < PARTS; part++) lowest =
      lesser(load(seek->distances.lanes, part), lowest);
  nearest_node found = {least(lowest), INT32_MAX};
  for (unsigned lanes = lanes_within(&seek->distances, found.distance); lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    found.node = (int32_t)som_min(found.node, (int64_t)seek->tiles[lane] * TILE + lane);
  }
  return found;
}
