/* A worker: reads one JSON job a line, and answers each with one line (docs/protocol.md). */
#include "impl/core/support.h"
#include "impl/registry/registry.h"
#include "impl/worker/session.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void set_text(json_t *object, const char *key, const char *text) {
  if (*text)
    json_object_set_new(object, key, json_string(text));
}

static json_t *facts_json(const som_facts *facts) {
  json_t *object = json_object();
  set_text(object, "device", facts->device);
  set_text(object, "bus", facts->bus);
  set_text(object, "library", facts->library);
  set_text(object, "memory", facts->memory);
  if (facts->shared_gpu)
    json_object_set_new(object, "shared_gpu", json_true());
  if (facts->oversubscribed)
    json_object_set_new(object, "oversubscribed", json_true());
  if (facts->reduce_bytes) {
    json_object_set_new(object, "reduce_bytes", json_integer(facts->reduce_bytes));
    json_object_set_new(object, "broadcast_bytes", json_integer(facts->broadcast_bytes));
  }
  return object;
}

/* A variant is available if it can create an engine for a trivial problem. */
static bool describe(const som_entry *entry, json_t *job, json_t *reply, som_error *error) {
  const som_variant *variant = entry->variant;
  som_problem problem = {
      .config = {.grid = {1, 1}, .online = !variant->accumulate, .epochs = 1, .stimuli = 1},
      .rows = 1,
      .dims = 1};
  som_facts facts = {0};
  void *engine = NULL;
  bool ok =
      som_job_options(job, &problem, error) && variant->create(&engine, &problem, &facts, error);
  if (engine)
    variant->destroy(engine);
  const char *inner_name = som_option_text(&problem, "engine", NULL);
  const som_entry *inner = ok && inner_name ? som_registry_find(inner_name, error) : NULL;
  json_object_set_new(reply, "sources",
                      inner ? json_sprintf("%s+%s", entry->sources, inner->sources)
                            : json_string(entry->sources));
  set_text(reply, "compiler", (inner ? inner : entry)->compiler);
  set_text(reply, "flags", (inner ? inner : entry)->flags);
  json_object_set_new(reply, "facts", facts_json(&facts));
  return ok;
}

static bool answer(som_session *session, json_t *job, json_t *reply, FILE *replies,
                   som_error *error) {
  int protocol = 0;
  const char *request = "", *name = "";
  if (json_unpack(job, "{s:i,s:s,s:s}", "protocol", &protocol, "request", &request, "variant",
                  &name))
    return som_fail(error,
                    "a job is one line of JSON with \"protocol\", \"request\" and \"variant\"");
  if (protocol != SOM_PROTOCOL)
    return som_unsupported(error, "this worker speaks protocol %d", SOM_PROTOCOL);
  const som_entry *entry = som_registry_find(name, error);
  if (!entry)
    return false;
  if (strcmp(request, "describe") == 0) {
    som_session_close(session);
    return describe(entry, job, reply, error);
  }
  if (strcmp(request, "train") != 0)
    return som_unsupported(error, "unknown request \"%s\"", request);
  bool ok = som_session_open(session, entry->variant, job, error) &&
            som_session_train(session, job, reply, replies, error);
  json_object_set_new(reply, "facts", facts_json(&session->facts));
  if (!ok)
    som_session_close(session);
  return ok;
}

static void serve(FILE *replies) {
  som_session session = {0};
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    json_t *job = json_loads(line, 0, NULL), *reply = json_object();
    som_error error = {0};
    bool ok = answer(&session, job, reply, replies, &error);
    set_text(reply, "status", ok ? "ok" : error.unsupported ? "unsupported" : "failed");
    if (!ok)
      set_text(reply, "reason", error.message);
    json_dumpf(reply, replies, JSON_COMPACT);
    fputc('\n', replies);
    fflush(replies);
    json_decref(job);
    json_decref(reply);
  }
  free(line);
  som_session_close(&session);
}

int main(void) {
  /* Also in every rank: a launcher that is killed outright must not leave them training. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  /* Libraries print to standard output; only replies may go there. */
  FILE *replies = fdopen(dup(STDOUT_FILENO), "w");
  if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    return EXIT_FAILURE;
  if (som_registry_enter())
    serve(replies);
  som_registry_leave();
  fclose(replies);
  return EXIT_SUCCESS;
}
