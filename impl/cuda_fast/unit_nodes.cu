/* By the cosine metric, the nodes return to unit length whenever they have changed. */
#include "impl/cuda_fast/tiles.cuh"
#include "impl/cuda_fast/unit.cuh"

namespace {

template <int TEAM> __global__ void scale_nodes(fast_view view) {
  follow_previous_kernel();
  int64_t node = thread_index() / TEAM;
  bool real = node < view.nodes;
  scale_node<TEAM>(view.codebook + (real ? node : 0) * view.dims, real ? view.dims : 0);
}

} // namespace

void fast_scale_nodes(cuda_fast *self) {
  const fast_view &view = self->view;
  if (fast_packs_when_scaling(self))
    fast_pack_points(self, true);
  else if (view.cosine)
    with_team(view.dims, [&](auto team) {
      launch(self, scale_nodes<team()>, {blocks_for((int64_t)view.nodes * team()), THREADS}, view);
    });
}
