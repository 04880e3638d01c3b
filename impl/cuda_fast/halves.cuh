/* Long dense rows are screened from a float16 copy, which halves what an epoch reads. Rows and
 * nodes are stored alike: in panels of 128, a step of 32 columns at a time, as the screen reads
 * them. */
#ifndef SOM_CUDA_FAST_HALVES_CUH
#define SOM_CUDA_FAST_HALVES_CUH

#include "impl/cuda_fast/common.cuh"

constexpr int PANEL = 128, PANEL_COLUMNS = 32, PANEL_ITEMS = PANEL * 4;
/* A block of the screen takes this many panels of rows at once. */
constexpr int ROW_PANELS = 2, SCREENED_ROWS = ROW_PANELS * PANEL;

/* Over many steps the tensor cores' truncation would build up, so there each step's products start
 * from zero and are added in float32. */
constexpr int MOST_CHAINED_STEPS = 32;

/* The share of a node's squared size that its squares can lose: half by rounding to float16, and
 * half where a weight is beyond float16. */
constexpr float SQUARE_ROUNDING = 0x1p-10F;

/* How far a score can be off. A product has `steps` steps, in stretches of `stretch_steps`, and
 * fewer float32 additions than steps. Rows and nodes are given by their sizes. */
struct score_error {
  float rounding, of_product, of_square, underflow;

  __device__ score_error(const fast_view &view, int steps, int stretch_steps) {
    float chain = 2 * (float)(stretch_steps <= MOST_CHAINED_STEPS ? stretch_steps : 1);
    float summing = chain * TENSOR_STEP_ERROR + (float)steps * 0x1p-24F;
    rounding = ((float)view.dims / 128 + 16) * 0x1p-23F;
    of_product = NODE_ROUNDING + summing + rounding;
    of_square = rounding + (view.skips_gaps ? 1.01F * (SQUARE_ROUNDING + summing) : 0);
    underflow = view.skips_gaps ? (float)view.dims * SQUARE_UNDERFLOW : 0;
  }

  /* The error for each unit of a node's size. */
  __device__ float slope(float2 row) const {
    return 2.02F * (row.y + of_product * (sqrtf(row.x) + row.y));
  }

  /* The least and the most that a score can be, but for the margin. */
  __device__ float2 range(float product, float row_slope, float2 node) const {
    float centre = fmaf(-2, product, node.x), steepness = fmaf(of_square, node.y, row_slope);
    return make_float2(fmaf(-steepness, node.y, centre), fmaf(steepness, node.y, centre));
  }

  /* The error that does not depend on the node, of two scores together. */
  __device__ float margin(float2 row) const {
    float size = sqrtf(row.x) + row.y;
    return 2 * (rounding * size * size + underflow);
  }
};

/* Where a row's `eight`th eight columns of a step are. The shuffle keeps eight rows' reads in
 * different banks of shared memory. */
__device__ inline int panel_item(int row, int eight) {
  return row * 4 + (eight ^ (row >> 1 & 3));
}

/* The node of a panel for bit `bit` of word `word` of a row's candidates. */
__device__ inline int candidate_node(int word, int bit) {
  return bit / 2 * 8 + word * 2 + bit % 2;
}

/* Those of few rows that one launch takes. A row's number here is within the batch. */
struct row_batch {
  int first_row, rows;
  int stretches, stretch_steps;
  int pitch; /* of the products: the nodes, in whole eights */
  float *products;

  __host__ __device__ unsigned blocks() const {
    return (unsigned)parts(rows, SCREENED_ROWS);
  }

  __device__ float *products_of(int stretch, int64_t row) const {
    return products + ((int64_t)stretch * rows + row) * pitch;
  }
};

inline int stretch_steps(const cuda_fast *self) {
  return (int)parts(self->halves.steps, self->spread.splits);
}

bool fast_prepare_screen(const cuda_fast *self, som_error *error);
/* Each row's leader, its best node in the panels so far, is kept in the place of its BMU. The
 * screen of a panel renews it, or lists the row as in doubt with the nodes that may beat it. */
void fast_screen(cuda_fast *self, int panel);
void fast_multiply_stretches(cuda_fast *self, const row_batch &batch);

void fast_lay_out_spread(cuda_fast *self, fast_memory *memory);
/* Screens few rows with every panel. A row gets its BMU, or else -1 and a place among the first
 * panel's rows in doubt. The candidates are by row, and then by panel. */
void fast_screen_spread(cuda_fast *self);

#endif
