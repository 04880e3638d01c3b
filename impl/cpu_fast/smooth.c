/* From the sums by BMU to the new codebook, a slab of sixteen columns at a time. Each grid row is
 * blended across into a plane that has the grid's columns contiguous, and each of those is blended
 * down and divided. A hex grid has a plane for its even rows and one for its odd rows. The slab
 * that has the counts goes first, and leaves the denominators. A wide neighbourhood on a thin map
 * goes by strands instead (thin.h). With gaps each weight has its own denominator, so every slab
 * is smoothed twice: its counts, and then its sums. */
#include "impl/core/support.h"
#include "impl/cpu_fast/thin.h"
#include "impl/fast/smoothing.h"

#include <omp.h>

enum { LEAST_SLABS_A_THREAD = 2, SHIFTS = 3 };

typedef struct {
  cpu_fast *engine;
  som_neighbourhood around;
  const double *sums;
  int64_t band;
  slab columns;
  bool counting; /* `sums` is at the counts of the columns */
  tile_line *planes, *line, *denominators;
} smoothing;

static int64_t line_length(som_grid grid) {
  return som_max(grid.width, grid.height);
}

/* A table of factors for offsets either way, by its middle: three across, then one down. */
static float *table(const cpu_fast *self, int index) {
  return self->factors + (4 * index + 2) * line_length(self->problem.config.grid);
}

bool cpu_prepare_smoothing(cpu_fast *self, som_error *error) {
  som_grid grid = self->problem.config.grid;
  self->slab_a_thread = self->dims / TILE >= LEAST_SLABS_A_THREAD * self->threads;
  int64_t slabs = self->slab_a_thread ? self->threads : 1, planes = som_fast_parities(grid) * slabs;
  return cpu_take(self, &self->planes, planes * self->nodes, sizeof(tile_line), error) &&
         cpu_take(self, &self->lines, self->threads * line_length(grid), sizeof(tile_line),
                  error) &&
         cpu_take(self, &self->factors, 4 * (SHIFTS + 1) * line_length(grid), sizeof(float),
                  error) &&
         cpu_take(self, &self->denominators, self->nodes, sizeof(float), error) &&
         cpu_take(self, &self->slab_denominators, self->has_gaps ? slabs * self->nodes : 0,
                  sizeof(tile_line), error) &&
         cpu_take(self, &self->row_has_winners, grid.height, sizeof(bool), error) &&
         thin_prepare(self, error);
}

static void fill_tables(cpu_fast *self, som_neighbourhood around) {
  som_grid grid = around.grid;
  float falloff = (float)around.falloff;
  for (int32_t rows = 0; rows < grid.height; rows++)
    table(self, SHIFTS)[rows] = table(self, SHIFTS)[-rows] = som_fast_down(grid, rows, falloff);
  if (!som_fast_is_separable(around)) {
    for (int32_t halves = 0; halves < 2 * grid.width; halves++)
      table(self, 0)[halves] = som_fast_across(grid, halves, falloff);
    return;
  }
  for (int shift = -grid.hex; shift <= grid.hex; shift++)
    for (int32_t offset = 1 - grid.width; offset < grid.width; offset++)
      table(self, 1 + shift)[offset] = som_fast_across(grid, shift - 2 * offset, falloff);
}

/* Factors underflow to zero within so many nodes along either axis. Neighbours are at least three
 * quarters apart; one more node allows for a hex grid's shift, and one for rounding. */
static int64_t band_of(som_neighbourhood around) {
  double band = sqrt(SOM_UNDERFLOW / (3 * around.falloff)) + 2;
  return 2 * band + TILE < (double)line_length(around.grid) ? (int64_t)band : INT32_MAX;
}

static void find_rows_with_winners(cpu_fast *self, const double *sums) {
  som_grid grid = self->problem.config.grid;
  for (int64_t row = 0; row < grid.height; row++) {
    bool found = false;
    for (int64_t node = row * grid.width; !found && node < (row + 1) * grid.width; node++)
      found = sums[node * (self->dims + 1) + self->dims] != 0;
    self->row_has_winners[row] = found;
  }
}

static void start_epoch(const smoothing *work) {
  work->engine->by_strands = thin_start_epoch(work->engine, work->sums, work->around);
  if (work->engine->by_strands)
    return;
  fill_tables(work->engine, work->around);
  if (!som_fast_is_separable(work->around))
    find_rows_with_winners(work->engine, work->sums);
}

static void choose_slab(smoothing *work, int64_t index) {
  const cpu_fast *self = work->engine;
  work->columns = (slab){
      .first = index * TILE, .dims = self->dims, .to_counts = work->counting ? 0 : self->to_counts};
  for (int64_t lane = 0; lane < TILE && index * TILE + lane <= self->dims; lane++) {
    som_fast_column column =
        self->scales.columns[work->counting ? self->dims : index * TILE + lane];
    work->columns.origins[lane] = column.origin;
    work->columns.units[lane] = column.unit;
    work->columns.per_units[lane] = column.per_unit;
  }
}

static void smooth_across(const smoothing *work, int64_t row) {
  const cpu_fast *self = work->engine;
  som_grid grid = work->around.grid;
  bool separable = som_fast_is_separable(work->around);
  self->kernels->lower(&work->columns, work->sums + row * grid.width * (self->dims + 1), grid.width,
                       separable ? work->line : work->planes + row * grid.width);
  for (int parity = 0; separable && parity < som_fast_parities(grid); parity++)
    self->kernels->blend(&(blending){
        work->line, grid.width, table(self, 1 + parity - (grid.hex && row % 2)), 1, grid.width,
        work->planes + parity * self->nodes + row, grid.height, work->band, grid.toroid});
}

/* From the smoothed line to the weights of its nodes. */
static void divide(const smoothing *work, strand nodes) {
  const cpu_fast *self = work->engine;
  float *denominators = self->denominators + nodes.earlier;
  float *weights = self->codebook + nodes.first_node * self->dims;
  if (work->counting) {
    memcpy(work->denominators + nodes.earlier, work->line,
           (size_t)nodes.count * sizeof *work->line);
    return;
  }
  if (self->has_gaps) {
    self->kernels->raise_present(&work->columns, work->line, work->denominators + nodes.earlier,
                                 nodes.count, weights, nodes.stride * self->dims);
    return;
  }
  int64_t count_lane = self->dims - work->columns.first;
  for (int64_t index = 0; count_lane < TILE && index < nodes.count; index++)
    denominators[index] = work->line[index].lanes[count_lane];
  self->kernels->raise(&work->columns, work->line, denominators, nodes.count, weights,
                       nodes.stride * self->dims);
}

/* Flattened, so that the number of lanes is a constant and their loops become vectors. */
__attribute__((flatten)) static void smooth_disc(const smoothing *work, int32_t x) {
  const cpu_fast *self = work->engine;
  som_grid grid = work->around.grid;
  const som_fast_disc disc = {work->around, table(self, 0), table(self, SHIFTS),
                              (const float *)work->planes, TILE};
  memset(work->line, 0, (size_t)grid.height * sizeof *work->line);
  for (int32_t source = 0; source < grid.height; source++)
    for (int odd = 0; self->row_has_winners[source] && odd < som_fast_parities(grid); odd++)
      som_fast_spread_row(&disc, x, source, odd, (float *)work->line, TILE, TILE);
}

static void smooth_down(const smoothing *work, int32_t x) {
  const cpu_fast *self = work->engine;
  som_grid grid = work->around.grid;
  int parities = som_fast_parities(grid);
  if (som_fast_is_separable(work->around))
    for (int parity = 0; parity < parities; parity++)
      self->kernels->blend(&(blending){
          work->planes + parity * self->nodes + (int64_t)x * grid.height, grid.height,
          table(self, SHIFTS) - parity, parities, som_divide_up(grid.height - parity, parities),
          work->line + parity, parities, work->band, grid.toroid});
  else
    smooth_disc(work, x);
  divide(work, (strand){x, grid.width, grid.height, (int64_t)x * grid.height});
}

/* A slab is read by grid rows and written by grid columns, or else both by strands. */
static int32_t input_lines(const smoothing *work) {
  return work->engine->by_strands ? thin_strand_count(work->around.grid) : work->around.grid.height;
}

static void smooth_input(const smoothing *work, int32_t index) {
  if (work->engine->by_strands)
    thin_lower(work->engine, &work->columns, work->sums, index, work->planes);
  else
    smooth_across(work, index);
}

static int32_t output_lines(const smoothing *work) {
  return work->engine->by_strands ? thin_strand_count(work->around.grid) : work->around.grid.width;
}

static void smooth_output(const smoothing *work, int32_t index) {
  if (!work->engine->by_strands) {
    smooth_down(work, index);
    return;
  }
  thin_smooth(work->engine, work->around, work->planes, index, work->line);
  divide(work, thin_strand(work->around.grid, index));
}

static void smooth_together(smoothing *work, int64_t index) {
  choose_slab(work, index);
#pragma omp for schedule(static)
  for (int32_t line = 0; line < input_lines(work); line++)
    smooth_input(work, line);
#pragma omp for schedule(static)
  for (int32_t line = 0; line < output_lines(work); line++)
    smooth_output(work, line);
}

static void smooth_alone(smoothing *work, int64_t index) {
  choose_slab(work, index);
  for (int32_t line = 0; line < input_lines(work); line++)
    smooth_input(work, line);
  for (int32_t line = 0; line < output_lines(work); line++)
    smooth_output(work, line);
}

static void smooth_slab(smoothing *work, int64_t index, void (*smooth)(smoothing *, int64_t)) {
  const cpu_fast *self = work->engine;
  if (self->has_gaps) {
    if (index * TILE == self->dims)
      return;
    smoothing counts = *work;
    counts.counting = true;
    counts.sums += self->to_counts;
    smooth(&counts, index);
  }
  smooth(work, index);
}

void cpu_smooth(cpu_fast *self, const double *sums, som_neighbourhood around) {
  som_grid grid = around.grid;
  int64_t thread = omp_get_thread_num(), last = self->dims / TILE;
  smoothing work = {.engine = self,
                    .around = around,
                    .sums = sums,
                    .band = band_of(around),
                    .planes = self->planes,
                    .denominators = self->slab_denominators,
                    .line = self->lines + thread * line_length(grid)};
#pragma omp single
  start_epoch(&work);
  for (int64_t index = last; index >= (self->slab_a_thread ? last : 0); index--)
    smooth_slab(&work, index, smooth_together);
  if (!self->slab_a_thread)
    return;
  work.planes += thread * som_fast_parities(grid) * self->nodes;
  work.denominators += self->has_gaps ? thread * self->nodes : 0;
#pragma omp for schedule(static)
  for (int64_t index = 0; index < last; index++)
    smooth_slab(&work, index, smooth_alone);
}
