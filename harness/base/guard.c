#include "harness/base/guard.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct guard {
  GPid shell; /* 0 if it could not start, and then nothing is cleaned up */
  int pipe;
  bool removes;
  guard *_Atomic next;
};

/* A signal handler walks this, so each change to it is a single store. */
static guard *_Atomic guards;
static pthread_t main_thread;

/* In a session of its own, it outlives a signal to this program's whole group. */
static void detach(gpointer unused) {
  (void)unused;
  setsid();
}

static guard *start(const char *action, const char *operand, bool removes) {
  g_autofree char *script =
      g_strconcat("PATH=/usr/bin:/bin:$PATH; read -r _ || { ", action, "; }", NULL);
  const char *words[] = {"/bin/sh", "-c", script, "sombench-guard", operand, NULL};
  guard *self = g_new0(guard, 1);
  self->removes = removes;
  self->next = guards;
  if (g_spawn_async_with_pipes(NULL, (char **)words, NULL,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                                   G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                               detach, NULL, &self->shell, &self->pipe, NULL, NULL, NULL))
    guards = self;
  return self;
}

/* A worker that is still dying may put another file there. */
guard *guard_new_path(char *path) {
  char *ending = path + strlen(path) - strlen("XXXXXX");
  struct stat taken;
  do
    for (char *letter = ending; *letter; letter++)
      *letter = (char)g_random_int_range('a', 'z' + 1);
  while (lstat(path, &taken) == 0);
  return start("rm -rf -- \"$1\" || { sleep 1; rm -rf -- \"$1\"; }", path, true);
}

guard *guard_process_group(GPid leader, bool is_launcher) {
  g_autofree char *group = g_strdup_printf("-%d", leader);
  return start(is_launcher ? "kill -s TERM -- \"$1\" && sleep 6 && kill -s KILL -- \"$1\""
                           : "kill -s KILL -- \"$1\"",
               group, false);
}

void guard_dismiss(guard *self) {
  if (self->shell) {
    guard *_Atomic *link = &guards;
    while (*link != self)
      link = &(*link)->next;
    *link = self->next;
    kill(self->shell, SIGKILL);
    waitpid(self->shell, NULL, 0);
    close(self->pipe);
  }
  g_free(self);
}

static void exit_at_once(int number) {
  if (!pthread_equal(pthread_self(), main_thread)) {
    pthread_kill(main_thread, number);
    return;
  }
  for (const guard *one = guards; one; one = one->next)
    close(one->pipe);
  for (const guard *one = guards; one; one = one->next)
    if (one->removes)
      waitpid(one->shell, NULL, 0);
  static const char said[] = "\ninterrupted\n";
  (void)!write(STDERR_FILENO, said, sizeof said - 1);
  _exit(EXIT_INTERRUPTED);
}

void handle_stop_signals(void (*handler)(int), int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, hangup;
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaction(SIGHUP, &action, NULL);
}

void guard_exit_on_signals(void) {
  main_thread = pthread_self();
  handle_stop_signals(exit_at_once, SA_RESTART);
}
