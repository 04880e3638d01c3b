#include "impl/cuda_fast/online_plan.h"

#include "impl/core/support.h"

/* Nanoseconds, fitted to an H200: what each further warp of a scheduler adds to a stimulus, for its
 * node and for each chunk; what a round takes beside that; and what an exchange among blocks adds.
 */
enum { SCHEDULERS = 4, NODE_NS = 45, CHUNK_NS = 12, ROUND_NS = 450 };
enum { CLUSTER_NS = 250, GRID_NS = 380, GRID_BLOCK_NS = 4 };
/* A block with fewer threads leaves a scheduler idle. Teams grow until a map has the second number.
 */
enum { FEWEST_THREADS = SCHEDULERS * ONLINE_WARP, SMALL_MAP_THREADS = 256 };
enum { WINDOW_BYTES = 8 << 10 };

static int64_t chunks_for(const online_needs *needs, int64_t team) {
  return som_divide_up(needs->dims, ONLINE_CHUNK_COLUMNS * team);
}

static int32_t choose_team(const online_needs *needs) {
  int32_t team = 1;
  while (team < ONLINE_MOST_THREADS && chunks_for(needs, team) > ONLINE_MOST_CHUNKS)
    team *= 2;
  while (team < ONLINE_WARP && chunks_for(needs, team) > 1 &&
         2 * needs->nodes * team <= SMALL_MAP_THREADS)
    team *= 2;
  return team;
}

static void spread_nodes(const online_needs *needs, int64_t blocks, online_plan *plan) {
  int64_t rounds = som_divide_up(
      needs->nodes, blocks * som_max(ONLINE_THREADS_FOR(plan->chunks) / plan->team, 1));
  int64_t teams = som_divide_up(needs->nodes, blocks * rounds);
  plan->rounds = (int32_t)rounds;
  plan->threads = (int32_t)som_round_up(teams * plan->team, ONLINE_WARP);
  plan->blocks = (int32_t)som_divide_up(needs->nodes, rounds * (plan->threads / plan->team));
}

static int64_t most_blocks(const online_needs *needs, online_span span) {
  switch (span) {
  case ONLINE_ONE_BLOCK:
    return 1;
  case ONLINE_ONE_CLUSTER:
    return needs->cluster_blocks;
  case ONLINE_WHOLE_GRID:
    break;
  }
  return som_min(needs->multiprocessors, ONLINE_MOST_BLOCKS);
}

static online_plan spread_over(const online_needs *needs, online_plan plan, online_span span,
                               int64_t fewest_threads) {
  int64_t useful = som_divide_up(needs->nodes * plan.team, fewest_threads);
  spread_nodes(needs, som_min(most_blocks(needs, span), useful), &plan);
  plan.span = plan.blocks > 1 ? span : ONLINE_ONE_BLOCK;
  return plan;
}

static int64_t step_nanoseconds(const online_needs *needs, online_plan plan) {
  int64_t warps = som_divide_up(plan.threads, FEWEST_THREADS);
  int64_t exchange = plan.span == ONLINE_WHOLE_GRID    ? GRID_NS + GRID_BLOCK_NS * plan.blocks
                     : plan.span == ONLINE_ONE_CLUSTER ? CLUSTER_NS
                                                       : 0;
  return exchange + plan.rounds * needs->stimuli *
                        (ROUND_NS + warps * (NODE_NS + CHUNK_NS * (int64_t)plan.chunks));
}

static online_plan choose_span(const online_needs *needs, online_plan plan) {
  if (needs->forced == ONLINE_CLUSTER || needs->forced == ONLINE_GRID)
    return spread_over(needs, plan,
                       needs->forced == ONLINE_GRID ? ONLINE_WHOLE_GRID : ONLINE_ONE_CLUSTER,
                       ONLINE_WARP);
  online_plan best = spread_over(needs, plan, ONLINE_ONE_BLOCK, FEWEST_THREADS);
  if (needs->forced == ONLINE_BLOCK)
    return best;
  for (online_span span = ONLINE_ONE_CLUSTER; span <= ONLINE_WHOLE_GRID; span++)
    for (int threads = FEWEST_THREADS; threads <= ONLINE_MOST_THREADS; threads += FEWEST_THREADS) {
      online_plan other = spread_over(needs, plan, span, threads);
      best = step_nanoseconds(needs, other) < step_nanoseconds(needs, best) ? other : best;
    }
  return best;
}

/* Shared memory holds the keys, the windows of rows, and then as many rounds as fit. Rows come
 * before weights, since every round reads them. */
static void share_memory(const online_needs *needs, online_plan *plan) {
  int64_t keys = needs->stimuli * ONLINE_KEYS_A_STIMULUS * (int64_t)sizeof(uint64_t);
  int64_t room =
      needs->forced == ONLINE_GLOBAL ? 0 : needs->shared_bytes - ONLINE_STATIC_SHARED_BYTES - keys;
  int64_t step = (int64_t)plan->step_chunks * ONLINE_CHUNK_BYTES;
  int64_t round = (int64_t)plan->threads * plan->chunks * ONLINE_CHUNK_BYTES;
  int64_t steps = som_min(som_max(WINDOW_BYTES / step, 1), room / (ONLINE_WINDOWS * step));
  int64_t windows = ONLINE_WINDOWS * steps * step;
  plan->window_steps = (int32_t)steps;
  plan->in_registers = plan->rounds == 1 && needs->stimuli == 1 && steps > 0 && !plan->general &&
                       needs->forced != ONLINE_SHARED;
  plan->shared_rounds =
      plan->in_registers ? 0 : (int32_t)som_min(plan->rounds, (room - windows) / round);
  plan->shared_bytes = (int32_t)(keys + windows + plan->shared_rounds * round);
}

static online_plan plan_for_team(const online_needs *needs, int32_t team) {
  online_plan plan = {
      .team = team, .team_bits = __builtin_ctz(team), .chunks = (int32_t)chunks_for(needs, team)};
  plan.record_chunks = 1 + team * plan.chunks;
  plan.step_chunks = (int32_t)needs->stimuli * plan.record_chunks;
  plan.general = needs->needs_general || needs->forced == ONLINE_GENERAL ||
                 plan.chunks > ONLINE_MOST_CHUNKS || team > ONLINE_THREADS_FOR(plan.chunks);
  return plan;
}

online_plan online_choose_plan(const online_needs *needs) {
  online_plan plan = choose_span(needs, plan_for_team(needs, choose_team(needs)));
  share_memory(needs, &plan);
  return plan;
}
