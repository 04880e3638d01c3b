/* From the screen's leaders and doubts to the BMUs. */
#include "impl/cuda_fast/group_deciding.cuh"
#include "impl/cuda_fast/sorting.cuh"

namespace {

constexpr int DECIDING_THREADS = 128, BLOCKS_TO_FILL = 64, LEAST_COLUMNS_FOR_A_WARP = 512;

/* blockIdx.y is the list. A team takes as few doubts at once as keeps every team at work. A doubt
 * may have been listed before its row's limit fell below it. */
template <int TEAM, bool GAPS>
__global__ void __launch_bounds__(DECIDING_THREADS, TEAM == QUAD         ? 7
                                                    : TEAM == SMALL_TEAM ? 6
                                                                         : 5)
    decide_doubts(const __grid_constant__ fast_view view,
                  const __grid_constant__ fast_groups groups) {
  follow_previous_kernel();
  constexpr int LOADS = TEAM == QUAD ? 2 : TEAM == SMALL_TEAM ? 4 : 3;
  const fast_doubt *list = groups.doubts + (int64_t)blockIdx.y * groups.list_length;
  int count = groups.doubt_counts[blockIdx.y], teams = (int)gridDim.x * (DECIDING_THREADS / TEAM);
  int together = min((count + teams - 1) / teams, TEAM), member = lane_index() % TEAM;
  for (int place = (int)thread_index() / TEAM * together + member;
       __any_sync(ALL_LANES, place < count); place += teams * together) {
    fast_doubt doubt = list[min(place, count - 1)];
    bool stands = member < together && place < count &&
                  doubt.lower <= limit_from(groups.limits[doubt.position]);
    with_alignment(view.dims, [&](auto aligned) {
      decide<TEAM, TEAM == SMALL_TEAM ? 1 : 2, LOADS, GAPS>(aligned, view, groups, doubt, stands);
    });
  }
}

/* What the copying of the nodes will raise again. */
template <int NODES> __device__ void clear_figures(const fast_groups &groups, int64_t index) {
  constexpr int PLACES = NODES / QUAD;
  if (index >= (int64_t)all_panels(groups) * PLACES)
    return;
  panel_facts<NODES> &facts = *facts_of<NODES>(groups, (int)(index / PLACES));
  facts.radii[index % PLACES] = 0;
  if (index % PLACES < QUAD)
    facts.groups[index % PLACES] = {};
}

/* The first pruned search does not count, as its rows were sorted on a map without order. A rest
 * ends with a search that sorts them afresh. */
__device__ void judge_survival(const fast_groups &groups, unsigned long long most_products) {
  fast_survival &survival = *groups.survival;
  survival.rests = survival.rests > 0 ? survival.rests - 1
                   : groups.searches > 1 && survival.products > most_products
                       ? searches_before_sorting(groups)
                       : 0;
  survival.products = 0;
}

template <int NODES>
__global__ void settle(const __grid_constant__ fast_view view,
                       const __grid_constant__ fast_groups groups,
                       unsigned long long most_products) {
  follow_previous_kernel();
  int64_t position = thread_index();
  if (groups.prunes && position < parts(view.rows, BLOCK_ROWS) * wanted_words(groups))
    groups.wanted[position] = 0;
  if (groups.prunes && position == 0)
    judge_survival(groups, most_products);
  clear_figures<NODES>(groups, position);
  bool real = position < view.rows;
  int row = 0, node = 0;
  if (real) {
    som_key key = groups.best_keys[position];
    int leader = groups.leaders[position];
    row = row_at(groups, position);
    view.bmus[row] = node = key ? key_node(~key) : groups.sorting.slot_nodes[leader];
    if (key)
      groups.best_keys[position] = 0;
    if (key || groups.prunes)
      groups.limits[position] = 0;
  }
  if (!groups.last_bmus)
    rank_row(groups.sorting, (int)position, row, groups.node_slots[node], real);
}

template <int TEAM> auto kernel_for(const fast_view &view) {
  return view.skips_gaps ? decide_doubts<TEAM, true> : decide_doubts<TEAM, false>;
}

/* The products past which pruning costs more than it saves. A panel of anchors costs about as much
 * as one of nodes, and the sorting as much as two. */
unsigned long long most_products(const cuda_fast *self) {
  const fast_groups &groups = self->groups;
  int panels = std::max(groups.panels - ball_panels(groups) - 2, 0);
  return self->search == SOM_SEARCH_PRUNED ? ~0ULL : parts(self->view.rows, BLOCK_ROWS) * panels;
}

} // namespace

void fast_settle_groups(cuda_fast *self) {
  const fast_view &view = self->view;
  const fast_groups &groups = self->groups;
  int lists = groups.blocks * SCREEN_WARPS;
  int64_t slices = std::min(parts((int64_t)self->cuda.multiprocessors * BLOCKS_TO_FILL, lists),
                            parts(groups.list_length, DECIDING_THREADS / WARP));
  launch(self,
         view.dims <= FAST_SHORT_COLUMNS        ? kernel_for<QUAD>(view)
         : view.dims < LEAST_COLUMNS_FOR_A_WARP ? kernel_for<SMALL_TEAM>(view)
                                                : kernel_for<WARP>(view),
         {dim3(slices, lists), DECIDING_THREADS}, view, groups);
  int64_t threads =
      std::max({(int64_t)view.rows, parts(view.rows, BLOCK_ROWS) * wanted_words(groups),
                (int64_t)all_panels(groups) * (groups.panel_nodes / QUAD)});
  with_panel_nodes(groups, [&](auto nodes) {
    launch(self, settle<nodes()>, {blocks_for(threads), THREADS}, view, groups,
           most_products(self));
  });
}
