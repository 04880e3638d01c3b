/* Long dense rows are screened from a float16 copy, which halves what an epoch reads. Rows and
 * nodes are stored alike: in panels of 128, a step of 32 columns at a time, as the screen reads
 * them. */
#ifndef SOM_CUDA_FAST_HALVES_CUH
#define SOM_CUDA_FAST_HALVES_CUH

#include "impl/cuda_fast/common.cuh"

constexpr int PANEL = 128, PANEL_COLUMNS = 32, PANEL_ITEMS = PANEL * 4;
/* A block of the screen takes this many panels of rows at once. */
constexpr int ROW_PANELS = 2;

/* A node counts in the bound by its length, or by its rounding error over this if that is more. */
constexpr float NODE_ROUNDING = 0x1p-12F;

/* Where a row's `eight`th eight columns of a step are. The shuffle keeps eight rows' reads in
 * different banks of shared memory. */
__device__ inline int panel_item(int row, int eight) {
  return row * 4 + (eight ^ (row >> 1 & 3));
}

/* The node of a panel for bit `bit` of word `word` of a row's candidates. */
__device__ inline int candidate_node(int word, int bit) {
  return bit / 2 * 8 + word * 2 + bit % 2;
}

bool fast_prepare_screen(const cuda_fast *self, som_error *error);
/* Each row's leader, its best node in the panels so far, is kept in the place of its BMU. The
 * screen of a panel renews it, or lists the row as in doubt with the nodes that may beat it. */
void fast_screen(cuda_fast *self, int panel);

#endif
