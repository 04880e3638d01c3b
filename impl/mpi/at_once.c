#include "impl/mpi/at_once.h"

#include "impl/mpi/options.h"

#include <pthread.h>

typedef struct {
  som_task *task;
  void *context;
  int engine;
  bool started, ok;
  pthread_t thread;
  som_error error;
} errand;

static void *run_errand(void *argument) {
  errand *self = argument;
  self->ok = self->task(self->context, self->engine, &self->error);
  return NULL;
}

/* The caller runs the first task, and any whose thread would not start. */
bool som_for_engines(int engines, bool at_once, som_task *task, void *context, som_error *error) {
  errand errands[SOM_MOST_GPUS_A_RANK];
  for (int engine = 0; engine < engines; engine++) {
    errand *own = &errands[engine];
    *own = (errand){.task = task, .context = context, .engine = engine};
    own->started =
        at_once && engine > 0 && pthread_create(&own->thread, NULL, run_errand, own) == 0;
  }
  bool ok = true;
  for (errand *own = errands; own < errands + engines; own++) {
    if (own->started)
      pthread_join(own->thread, NULL);
    else if (ok)
      run_errand(own);
    if (ok && !own->ok) {
      *error = own->error;
      ok = false;
    }
  }
  return ok;
}
