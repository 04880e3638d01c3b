#include "harness/run/process.h"

#include "harness/base/guard.h"
#include "harness/run/settle.h"
#include "impl/core/support.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUOTED_LENGTH = 400, POLL_MILLISECONDS = 200 };
#define SECONDS_TO_EXIT 20.0
#define SECONDS_TO_DIE 3.0

struct process {
  GPid pid;      /* 0 once it is reaped */
  guard *killer; /* of whatever it has started, should the harness be killed */
  int jobs, replies, log;
  off_t logged; /* before the current job: the first thing said after that is usually the cause */
  GString *unread;
  progress_listener *listener;
  void *context;
};

static volatile sig_atomic_t interrupted;
static double run_deadline = INFINITY;

static void on_signal(int number) {
  (void)number;
  interrupted = 1;
}

void process_watch(double deadline) {
  run_deadline = deadline;
  /* Reset on delivery: a second Ctrl-C ends the program at once. */
  handle_stop_signals(on_signal, SA_RESETHAND);
}

bool process_interrupted(void) {
  return interrupted;
}

bool process_must_stop(void) {
  return interrupted || som_clock() >= run_deadline;
}

/* A death signal comes once for each of this program's threads, and a second SIGTERM makes mpirun
 * quit without removing its files. So a launcher is left to its guard. */
static void in_child(gpointer death_signal) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, GPOINTER_TO_INT(death_signal));
  signal(SIGPIPE, SIG_DFL);
}

process *process_start(char **arguments, bool is_launcher, GError **error) {
  signal(SIGPIPE, SIG_IGN);
  process self = {.log = memfd_create("worker-log", MFD_CLOEXEC)};
  if (!g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)arguments, NULL,
                                        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, in_child,
                                        GINT_TO_POINTER(is_launcher ? 0 : SIGKILL), -1, -1,
                                        self.log, NULL, NULL, 0, &self.pid, &self.jobs,
                                        &self.replies, NULL, error)) {
    close(self.log);
    return NULL;
  }
  self.killer = guard_process_group(self.pid, is_launcher);
  self.unread = g_string_new("");
  return g_memdup2(&self, sizeof self);
}

void process_listen(process *self, progress_listener *listener, void *context) {
  self->listener = listener;
  self->context = context;
}

bool process_is_alive(const process *self) {
  return self->pid != 0;
}

/* Leaves it unreaped, so that its process group cannot be another's when it is signalled. */
static bool exits_within(const process *self, double seconds) {
  for (double end = som_clock() + seconds;; g_usleep(2000)) {
    siginfo_t info = {0};
    if (waitid(P_PID, self->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
      return true;
    if (som_clock() >= end)
      return false;
  }
}

/* Returns its wait status. */
static int reap(process *self, double grace) {
  if (!exits_within(self, grace)) {
    kill(-self->pid, SIGTERM);
    exits_within(self, SECONDS_TO_DIE);
  }
  kill(-self->pid, SIGKILL);
  guard_dismiss(self->killer);
  int status = 0;
  while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR)
    continue;
  self->pid = 0;
  return status;
}

/* Open MPI's note on MPI_Abort can arrive before a rank's own words, and would crowd them out. */
static char *quote_log(const process *self) {
  char logged[4 * QUOTED_LENGTH + 1] = "";
  if (pread(self->log, logged, sizeof logged - 1, self->logged) < 0)
    logged[0] = '\0';
  g_autofree char *valid = g_utf8_make_valid(logged, -1);
  g_autoptr(GRegex) filler = g_regex_new("(\\s|[-=]{4,}|NOTE: invoking MPI_ABORT.*?kills them\\.)+",
                                         G_REGEX_DOTALL, 0, NULL);
  g_autofree char *said = g_strstrip(g_regex_replace_literal(filler, valid, -1, 0, " ", 0, NULL));
  return g_utf8_substring(said, 0, MIN(g_utf8_strlen(said, -1), QUOTED_LENGTH));
}

static bool describe_exit(const process *self, int status, GError **error) {
  g_autofree char *said = quote_log(self);
  if (WIFSIGNALED(status))
    return fail(error, "the worker died (%s)%s%s", g_strsignal(WTERMSIG(status)), *said ? ": " : "",
                said);
  return fail(error, "the worker exited with status %d%s%s", WEXITSTATUS(status), *said ? ": " : "",
              said);
}

/* Lines that are no reply, such as a launcher's or a profiler's, join the log. */
static json_t *take_reply(process *self) {
  for (const char *end; (end = memchr(self->unread->str, '\n', self->unread->len));) {
    size_t length = end + 1 - self->unread->str;
    g_autoptr(json_t) line = json_loadb(self->unread->str, length, 0, NULL);
    const json_t *progress = member(line, "progress");
    if (progress && self->listener)
      self->listener(integer_at(progress, "done"), integer_at(progress, "of"), self->context);
    if (!progress && !member(line, "status"))
      dprintf(self->log, "%.*s", (int)length, self->unread->str);
    g_string_erase(self->unread, 0, (gssize)length);
    if (member(line, "status"))
      return g_steal_pointer(&line);
  }
  return NULL;
}

/* False once the worker has closed its end, or has exited and left nothing to read. */
static bool receive(process *self, double end) {
  struct pollfd waiting = {.fd = self->replies, .events = POLLIN};
  if (poll(&waiting, 1, (int)fmin(fmax(1e3 * (end - som_clock()), 1), POLL_MILLISECONDS)) <= 0)
    return !exits_within(self, 0) || poll(&waiting, 1, 0) > 0;
  char buffer[4096];
  ssize_t count = read(self->replies, buffer, sizeof buffer);
  g_string_append_len(self->unread, buffer, MAX(count, 0));
  return count != 0;
}

static outcome await_reply(process *self, double timeout, json_t **reply, GError **error) {
  double end = som_clock() + timeout;
  while (!(*reply = take_reply(self))) {
    bool stop = process_must_stop();
    if (stop || som_clock() >= end) {
      reap(self, 0);
      if (stop)
        fail(error, "%s", interrupted ? "interrupted" : "the run reached its --max-time");
      else
        fail(error, "no answer in %.3g s; raise `timeout` if the run needs longer", timeout);
      return stop ? OUTCOME_STOPPED : OUTCOME_TIMEOUT;
    }
    if (!receive(self, end)) {
      describe_exit(self, reap(self, SECONDS_TO_DIE), error);
      return OUTCOME_FAILED;
    }
  }
  return OUTCOME_OK;
}

static GPid last_asked;

void process_await_quiet(const process *self) {
  if (last_asked && last_asked != self->pid)
    settle(last_asked);
  settle(getpid());
}

outcome process_ask(process *self, const json_t *job, double timeout, json_t **reply,
                    GError **error) {
  last_asked = self->pid;
  /* A worker that cannot be written to has died, which the wait finds out. */
  char *line = json_dumps(job, JSON_COMPACT);
  dprintf(self->jobs, "%s\n", line);
  free(line);
  outcome result = await_reply(self, timeout, reply, error);
  self->logged = lseek(self->log, 0, SEEK_END);
  if (result != OUTCOME_OK || text_is(*reply, "status", "ok"))
    return result;
  result = text_is(*reply, "status", "unsupported") ? OUTCOME_SKIPPED : OUTCOME_FAILED;
  fail(error, "%s", text_or(*reply, "reason", "the worker gave no reason"));
  g_clear_pointer(reply, json_decref);
  /* After a failure its device may be in any state, which the next cell must not inherit. */
  if (result == OUTCOME_FAILED)
    reap(self, 0);
  return result;
}

bool process_finish(process *self, GError **error) {
  close(self->jobs);
  bool clean = true;
  if (self->pid) {
    double end = som_clock() + SECONDS_TO_EXIT;
    self->logged = 0; /* a checker's complaint may be from any job */
    while (som_clock() < end && receive(self, end))
      json_decref(take_reply(self));
    int status = reap(self, fmax(end - som_clock(), 0));
    clean = status == 0 || describe_exit(self, status, error);
  }
  close(self->replies);
  close(self->log);
  g_string_free(self->unread, TRUE);
  g_free(self);
  return clean;
}
