#include "impl/opencl_svm/events.h"

#include <stdlib.h>

typedef struct {
  cl_ulong start, end;
} span;

static int compare_starts(const void *first, const void *second) {
  const span *a = first, *b = second;
  return (a->start > b->start) - (a->start < b->start);
}

double som_cl_busy_seconds(const cl_event *events, int64_t count) {
  span spans[2 * SOM_MAX_STIMULI] = {0};
  for (int64_t index = 0; index < count; index++) {
    clGetEventProfilingInfo(events[index], CL_PROFILING_COMMAND_START, sizeof(cl_ulong),
                            &spans[index].start, NULL);
    clGetEventProfilingInfo(events[index], CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                            &spans[index].end, NULL);
  }
  qsort(spans, (size_t)count, sizeof *spans, compare_starts);
  cl_ulong busy = 0, covered = 0;
  for (const span *next = spans; next < spans + count; next++)
    if (next->end > covered) {
      busy += next->end - (next->start > covered ? next->start : covered);
      covered = next->end;
    }
  return 1e-9 * (double)busy;
}
