#include "impl/mapreduce/bridge.h"

#include <cstring>
#include <mrmpi/keyvalue.h>
#include <mrmpi/mapreduce.h>

using MAPREDUCE_NS::KeyValue;
using MAPREDUCE_NS::MapReduce;

namespace {

int32_t node_of(const char *key) {
  int32_t node = 0;
  std::memcpy(&node, key, sizeof node);
  return node;
}

/* Nodes go round the ranks in turn, which bounds what any one rank receives. */
int owner(char *key, int /*key_bytes*/) {
  return node_of(key);
}

void map(int /*task*/, KeyValue *output, void *pointer) {
  auto *stages = static_cast<som_mapreduce_stages *>(pointer);
  stages->map(stages->context, reinterpret_cast<som_pairs *>(output));
}

void reduce(char *key, int /*key_bytes*/, char *values, int count, int * /*value_bytes*/,
            KeyValue *output, void *pointer) {
  auto *stages = static_cast<som_mapreduce_stages *>(pointer);
  stages->reduce(stages->context, node_of(key), values, count,
                 reinterpret_cast<som_pairs *>(output));
}

void collect(char *key, int /*key_bytes*/, char *value, int /*value_bytes*/, void *pointer) {
  auto *stages = static_cast<som_mapreduce_stages *>(pointer);
  stages->collect(stages->context, node_of(key), value);
}

} // namespace

som_mapreduce_job *som_mapreduce_open(MPI_Comm ranks, int page_megabytes) {
  auto *library = new MapReduce(ranks);
  library->memsize = page_megabytes;
  library->outofcore = -1;
  library->freepage = 0;
  library->valuealign = sizeof(double);
  return reinterpret_cast<som_mapreduce_job *>(library);
}

void som_mapreduce_close(som_mapreduce_job *job) {
  delete reinterpret_cast<MapReduce *>(job);
}

void som_mapreduce_run(som_mapreduce_job *job, som_mapreduce_stages *stages) {
  auto *library = reinterpret_cast<MapReduce *>(job);
  library->map(library->num_procs(), map, stages);
  library->collate(owner);
  library->reduce(reduce, stages);
  library->gather(1);
  library->scan(collect, stages);
}

void som_mapreduce_emit(som_pairs *output, int32_t node, void *value, int bytes) {
  reinterpret_cast<KeyValue *>(output)->add(reinterpret_cast<char *>(&node), sizeof node,
                                            static_cast<char *>(value), bytes);
}
