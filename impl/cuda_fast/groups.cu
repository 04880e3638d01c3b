/* The search by groups: when it is taken, how it is laid out, and the order of its kernels. */
#include "impl/cuda_fast/panel_stream.cuh"

extern "C" {
#include "impl/core/support.h"
#include "impl/fast/curve.h"
}

#include <utility>

namespace {

constexpr int HOPPER = 90, LEAST_PANELS_TO_PRUNE = 8, MOST_SPLITS = WARP;
/* On a map of up to so many nodes, only the rows that moved touch the sums. A sort's counters would
 * be crowded there, which costs a short row more than its search. */
constexpr int SMALL_MAP_FOR_LONG_ROWS = 128, SMALL_MAP_FOR_SHORT_ROWS = 512;
constexpr int LEAST_PANELS_TO_SORT_ALWAYS = 32;
/* Of a block of rows and a panel: a first search that is long enough to repay placing its nodes. */
constexpr int64_t LEAST_PAIRS_TO_PLACE = 1 << 15;
constexpr int64_t LEAST_NODES = 1 << 13, LEAST_WEIGHTS = 1 << 15, LEAST_VALUES = 1 << 23;
constexpr int64_t MOST_DOUBTS = 1 << 24;

int32_t steps_for(const fast_view &view) {
  return (int32_t)parts(view.dims, STEP_COLUMNS) * (view.skips_gaps ? 2 : 1);
}

/* Blocks share rows only if that shortens the last round by more than the further doubts cost. */
void share_out(const cuda_fast *self, fast_groups &groups) {
  int64_t row_blocks = std::max(parts(self->view.rows, BLOCK_ROWS), (int64_t)1);
  int room = self->cuda.multiprocessors * resident_blocks(groups.panel_nodes);
  auto cost = [&](int splits) {
    return parts(row_blocks, room / splits) * (parts(groups.panels, splits) + (splits > 1));
  };
  groups.splits = 1;
  for (int splits = 2; splits <= std::min(room, MOST_SPLITS); splits *= 2)
    groups.splits = cost(splits) < cost(groups.splits) ? splits : groups.splits;
  groups.blocks = (int32_t)std::min(row_blocks, (int64_t)room / groups.splits) * groups.splits;
}

void lay_out_doubts(const fast_view &view, fast_groups &groups, fast_memory *memory) {
  int64_t lists = (int64_t)groups.blocks * SCREEN_WARPS;
  int64_t a_row =
      groups.panels == 1 ? 1 : std::max(view.dims / 16, 3 + groups.splits + groups.panels / 8);
  a_row = std::min(a_row, (int64_t)QUAD * groups.panels);
  groups.list_length = (int32_t)parts(std::clamp(view.rows * a_row, lists, MOST_DOUBTS), lists);
  take(memory, groups.doubts, lists * groups.list_length);
  take(memory, groups.doubt_counts, lists);
}

void lay_out(cuda_fast *self, fast_memory *memory) {
  const fast_view &view = self->view;
  fast_groups &groups = self->groups = {};
  groups.steps = steps_for(view);
  groups.panel_nodes = view.nodes <= NARROW_PANEL ? NARROW_PANEL : WIDE_PANEL;
  groups.panels = (int32_t)parts(view.nodes, groups.panel_nodes);
  groups.prunes = groups.panel_nodes == WIDE_PANEL && !self->streams &&
                  self->search != SOM_SEARCH_FULL &&
                  (self->search == SOM_SEARCH_PRUNED || groups.panels >= LEAST_PANELS_TO_PRUNE);
  share_out(self, groups);
  int64_t row_blocks = parts(view.rows, BLOCK_ROWS), positions = row_blocks * BLOCK_ROWS;
  int64_t panels = all_panels(groups);
  take(memory, groups.rows, positions * 2 * groups.steps);
  take(memory, groups.nodes, panels * groups.panel_nodes * 2 * groups.steps);
  take(memory, groups.row_sizes, positions);
  with_panel_nodes(groups, [&](auto nodes) {
    fast_take(memory, static_cast<void *>(&groups.panel_facts), panels,
              sizeof(panel_facts<nodes()>));
  });
  take(memory, groups.limits, positions);
  take(memory, groups.leaders, positions);
  take(memory, groups.best_keys, view.rows);
  take(memory, groups.by_curve.slot_nodes, 2 * (int64_t)view.nodes);
  groups.by_curve.node_slots = memory->ok ? groups.by_curve.slot_nodes + view.nodes : nullptr;
  lay_out_doubts(view, groups, memory);
  if (!groups.prunes && view.nodes <= (view.dims <= FAST_SHORT_COLUMNS ? SMALL_MAP_FOR_SHORT_ROWS
                                                                       : SMALL_MAP_FOR_LONG_ROWS))
    take(memory, groups.last_bmus, view.rows);
  else
    fast_lay_out_sorting(&view, &groups.sorting, memory);
  if (!groups.prunes)
    return;
  take(memory, groups.order, view.rows);
  take(memory, groups.wanted, row_blocks * wanted_words(groups));
  take(memory, groups.survival, 1);
  if (self->search == SOM_SEARCH_PRUNED || row_blocks * groups.panels >= LEAST_PAIRS_TO_PLACE)
    fast_lay_out_likeness(view, groups, memory);
}

/* Moves the node nearest to the group's middle on the grid to its front. */
void choose_anchor(int32_t *nodes, int count, int width) {
  double middle_x = 0, middle_y = 0;
  for (int member = 0; member < count; member++) {
    div_t place = div(nodes[member], width);
    middle_x += place.rem, middle_y += place.quot;
  }
  middle_x /= count, middle_y /= count;
  double least = INFINITY;
  int anchor = 0;
  for (int member = 0; member < count; member++) {
    div_t place = div(nodes[member], width);
    double across = place.rem - middle_x, down = place.quot - middle_y;
    if (across * across + down * down < least)
      least = across * across + down * down, anchor = member;
  }
  std::swap(nodes[0], nodes[anchor]);
}

bool place_nodes(cuda_fast *self, som_error *error) {
  int nodes = self->view.nodes, members = self->groups.panel_nodes / QUAD;
  auto *order = static_cast<int32_t *>(som_allocate(2 * (int64_t)nodes, sizeof(int32_t), error));
  if (!order)
    return false;
  som_fast_curve(self->view.grid, order);
  for (int first = 0; first < nodes; first += members)
    choose_anchor(order + first, std::min(members, nodes - first), self->view.grid.width);
  for (int slot = 0; slot < nodes; slot++)
    order[(int64_t)nodes + order[slot]] = slot;
  bool ok = fast_copy(self, self->groups.by_curve.slot_nodes, order,
                      2 * (int64_t)nodes * (int64_t)sizeof *order, error);
  free(order);
  return ok;
}

bool prepare(cuda_fast *self, som_error *error) {
  fast_groups &groups = self->groups;
  groups.steps = steps_for(self->view);
  groups.depth = (int32_t)parts(groups.steps, parts(groups.steps, MOST_DEPTH));
  int room = self->shared_bytes / resident_blocks(groups.panel_nodes) - (2 << 10);
  groups.stages = std::min(room / stage_bytes(groups), MOST_STAGES);
  return place_nodes(self, error) && fast_prepare_group_screen(self, error) &&
         (!groups.prunes || fast_prepare_group_balls(self, error));
}

void copy_rows(cuda_fast *self) {
  fast_copy_group_rows(self, false);
}

/* Sorting costs about two panels. On a smaller map it waits until the order has gone stale, which
 * takes longer after the first epochs. */
bool sorts_now(const fast_groups &groups) {
  return groups.panels >= LEAST_PANELS_TO_SORT_ALWAYS || groups.searches < SORTING_PERIOD ||
         groups.searches % SORTING_PERIOD == FIRST_PERIOD;
}

void accumulate(cuda_fast *self, const som_step *step) {
  fast_groups &groups = self->groups;
  if (groups.last_bmus) {
    std::swap(self->view.bmus, groups.last_bmus);
    self->cuda.bmus = self->view.bmus;
  }
  fast_slots slots =
      groups.likeness && groups.searches == 0 ? fast_place_by_likeness(self) : groups.by_curve;
  groups.sorting.slot_nodes = slots.slot_nodes, groups.node_slots = slots.node_slots;
  fast_copy_groups(self);
  if (groups.prunes && groups.searches > 0) {
    if (sorts_now(groups))
      fast_copy_group_rows(self, true);
    fast_test_group_balls(self);
  }
  fast_screen_groups(self);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_DISTANCE);
  fast_settle_groups(self);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_BMU);
  if (groups.last_bmus)
    fast_sum_changes(self, groups.last_bmus);
  else
    fast_sum_sorted(self, &groups.sorting);
  groups.searches += !self->streams;
}

/* Short rows keep the tiles while a search is so small that further launches would outweigh the
 * quicker product. The longest keep their own method where it too only waits for memory, and where
 * only its split of the columns fills the card. */
bool suits_shape(const cuda_fast *self) {
  const fast_view &view = self->view;
  if (view.dims >= LEAST_COLUMNS_FOR_A_BLOCK) {
    int64_t pairs = parts(view.rows, BLOCK_ROWS) * parts(view.nodes, WIDE_PANEL);
    return view.nodes > NARROW_PANEL &&
           (2 * pairs > self->cuda.multiprocessors || !fast_has_few_rows(self));
  }
  if (view.dims > FAST_SHORT_COLUMNS)
    return true;
  /* The search of points meets no near-ties on a circle, and prunes even streamed rows. */
  if (view.dims == 1 || (view.dims == 2 && (view.cosine || self->streams)))
    return false;
  /* Up to a step's columns, the product costs the same however few they are. */
  if (view.dims <= STEP_COLUMNS)
    return view.nodes >= LEAST_NODES;
  return (int64_t)view.nodes * view.dims >= LEAST_WEIGHTS ||
         (int64_t)view.rows * view.dims >= LEAST_VALUES;
}

} // namespace

bool fast_takes_groups(const cuda_fast *self) {
  return self->cuda.architecture == HOPPER && self->grouping != FAST_GROUPS_NEVER &&
         (self->grouping == FAST_GROUPS_ALWAYS || suits_shape(self)) && fast_has_group_screen();
}

const fast_method fast_group_method = {lay_out, prepare, copy_rows, accumulate};
