/* The option that streams the rows even where they fit the card, and the fact that they were. */
#ifndef SOM_CUDA_FAST_STREAMING_H
#define SOM_CUDA_FAST_STREAMING_H

#include "impl/core/support.h"

#include <stdio.h>
#include <string.h>

#define FAST_STREAMING_NAMES "auto|always"

static inline bool fast_must_stream(const som_problem *problem) {
  return strcmp(som_option_text(problem, "stream", ""), "always") == 0;
}

static inline void fast_note_streaming(som_facts *facts, bool streams) {
  snprintf(facts->memory, sizeof facts->memory, "%s", streams ? "streamed" : "");
}

#endif
