/* One pass that reads every engine's sums and writes every engine's totals. A thread has all its
 * loads in flight before it adds, since a partition's few threads would otherwise wait on each in
 * turn. It adds in the engines' order and in double, so every run gives the same bytes. */
extern "C" {
#include "impl/cuda/adder.h"
}

#include "impl/cuda/launch.cuh"

template <typename Number> static __global__ void add(som_addition arrays, int64_t length) {
  int64_t index = thread_index();
  if (index >= length)
    return;
  Number terms[SOM_ADDER_MOST_PARTS];
#pragma unroll
  for (int part = 0; part < SOM_ADDER_MOST_PARTS; part++)
    terms[part] =
        part < arrays.term_count ? static_cast<const Number *>(arrays.terms[part])[index] : 0;
  double sum = 0;
#pragma unroll
  for (Number term : terms)
    sum += term;
#pragma unroll
  for (int part = 0; part < SOM_ADDER_MOST_PARTS; part++)
    if (part < arrays.total_count)
      static_cast<Number *>(arrays.totals[part])[index] = (Number)sum;
}

void som_launch_addition(const som_addition *arrays, som_sums shape, cudaStream_t stream) {
  auto kernel = shape.type == SOM_FLOAT32 ? add<float> : add<double>;
  kernel<<<blocks_for(shape.length), THREADS, 0, stream>>>(*arrays, shape.length);
}
