#include "impl/worker/session.h"

#include "impl/worker/peak.h"

void som_session_close(som_session *session) {
  som_close(session->trainer);
  som_inputs_close(&session->inputs);
  json_decref(session->setup);
  *session = (som_session){0};
}

bool som_session_open(som_session *session, const char *variant, json_t *job, som_error *error) {
  json_t *setup = json_copy(job);
  static const char *const per_run[] = {"request",      "output", "probe",
                                        "sample_steps", "phases", "progress"};
  for (size_t index = 0; index < sizeof per_run / sizeof *per_run; index++)
    json_object_del(setup, per_run[index]);
  if (json_equal(setup, session->setup)) {
    json_decref(setup);
    som_peak_reset();
    return true;
  }
  som_session_close(session);
  som_peak_reset();
  session->setup = setup;
  if (som_job_options(job, &session->problem, error) &&
      som_job_problem(job, &session->problem, error) &&
      som_inputs_open(&session->inputs, job, &session->problem, error))
    session->trainer = som_open(variant, &session->problem, &session->inputs.data, error);
  return session->trainer && som_locate(session->trainer, &session->inputs.files, error);
}
