#include "impl/cuda/crew.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct som_crew {
  pthread_t threads[SOM_CREW_MOST_THREADS];
  int started;
  pthread_mutex_t lock; /* over all that follows */
  pthread_cond_t offered, idle;
  som_crew_task *task;
  void *argument;
  int vacancies, working;
  bool closed;
};

static void *serve(void *argument) {
  som_crew *self = argument;
  pthread_mutex_lock(&self->lock);
  while (!self->closed) {
    if (self->vacancies == 0) {
      pthread_cond_wait(&self->offered, &self->lock);
      continue;
    }
    self->vacancies--;
    self->working++;
    pthread_mutex_unlock(&self->lock);
    self->task(self->argument);
    pthread_mutex_lock(&self->lock);
    if (--self->working == 0)
      pthread_cond_signal(&self->idle);
  }
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

static som_crew *new_crew(void) {
  som_crew *self = malloc(sizeof *self);
  if (self)
    *self = (som_crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .offered = PTHREAD_COND_INITIALIZER,
                       .idle = PTHREAD_COND_INITIALIZER};
  return self;
}

int som_crew_offer(som_crew **crew, int threads, som_crew_task *task, void *argument) {
  if (threads > 0 && !*crew)
    *crew = new_crew();
  som_crew *self = *crew;
  if (threads <= 0 || !self)
    return 0;
  while (self->started < threads && self->started < SOM_CREW_MOST_THREADS &&
         pthread_create(&self->threads[self->started], NULL, serve, self) == 0)
    self->started++;
  int vacancies = threads < self->started ? threads : self->started;
  pthread_mutex_lock(&self->lock);
  self->task = task;
  self->argument = argument;
  self->vacancies = vacancies;
  pthread_mutex_unlock(&self->lock);
  pthread_cond_broadcast(&self->offered);
  return vacancies;
}

void som_crew_withdraw(som_crew *crew) {
  pthread_mutex_lock(&crew->lock);
  crew->vacancies = 0;
  while (crew->working > 0)
    pthread_cond_wait(&crew->idle, &crew->lock);
  pthread_mutex_unlock(&crew->lock);
}

void som_crew_close(som_crew *crew) {
  if (!crew)
    return;
  pthread_mutex_lock(&crew->lock);
  crew->closed = true;
  pthread_mutex_unlock(&crew->lock);
  pthread_cond_broadcast(&crew->offered);
  while (crew->started > 0)
    pthread_join(crew->threads[--crew->started], NULL);
  pthread_cond_destroy(&crew->idle);
  pthread_cond_destroy(&crew->offered);
  pthread_mutex_destroy(&crew->lock);
  free(crew);
}
