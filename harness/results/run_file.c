#include "harness/results/run_file.h"

/* clang-format off */
static const record_type tools_type = {.foreign = true, FIELDS(tools_record,
    {FIELD(tools_record, variant)},
    {FIELD(tools_record, compiler)},
    {FIELD(tools_record, flags)},
    {FIELD(tools_record, device)},
    {FIELD(tools_record, library)})};

const record_type ceilings_type = {FIELDS(ceilings_record,
    {FIELD(ceilings_record, bytes_a_second), .required = true},
    {FIELD(ceilings_record, flops_a_second), .required = true},
    {FIELD(ceilings_record, launch_seconds)},
    {FIELD(ceilings_record, free_bytes)},
    {FIELD(ceilings_record, gpu)})};

static const record_type cpu_ceilings_type = {FIELDS(cpu_ceilings_record,
    {FIELD(cpu_ceilings_record, cpu)},
    {FIELD(cpu_ceilings_record, cores), .required = true},
    {FIELD(cpu_ceilings_record, bytes_a_second), .required = true},
    {FIELD(cpu_ceilings_record, flops_a_second), .required = true})};

static const record_type wall_time_type = {FIELDS(wall_time,
    {FIELD(wall_time, time), .required = true},
    {FIELD(wall_time, experiments), .required = true},
    {CHOICE(wall_time, profile, "full|quick")},
    {FIELD(wall_time, cpu)},
    {FIELD(wall_time, gpu)},
    {FIELD(wall_time, seconds), .required = true},
    {FIELD(wall_time, measured)},
    {FIELD(wall_time, reused)},
    {FIELD(wall_time, cells)})};

const record_type run_type = {FIELDS(run_record,
    {FIELD(run_record, format)},
    {FIELD(run_record, version)},
    {FIELD_AS("cpu", run_record, host.cpu)},
    {FIELD_AS("cores", run_record, host.cores)},
    {FIELD_AS("system", run_record, host.system)},
    {FIELD_AS("commit", run_record, host.commit)},
    {FIELD_AS("gpu", run_record, host.gpu)},
    {FIELD_AS("driver", run_record, host.driver)},
    {RECORDS(run_record, tools, tools_type, STORED_IN_LIST), .always = true},
    {RECORDS(run_record, ceilings, ceilings_type, STORED_IN_LIST)},
    {RECORDS(run_record, cpu_ceilings, cpu_ceilings_type, STORED_IN_LIST)},
    {RECORDS(run_record, wall_times, wall_time_type, STORED_IN_LIST)},
    {RECORDS(run_record, experiments, outline_type, STORED_IN_LIST), .always = true})};
/* clang-format on */

static bool read_checked(const json_t *root, run_record *run, GError **error) {
  if (!record_read(&run_type, root, run, error))
    return false;
  each (experiment, run->experiments)
    if (!outline_check(experiment, error))
      return false;
  return true;
}

bool run_file_read(const char *path, run_record *run, GError **error) {
  json_error_t problem;
  g_autoptr(json_t) root = json_load_file(path, 0, &problem);
  if (!root)
    return fail(error, "%s:%d: %s", path, problem.line, problem.text);
  int64_t format = integer_at(root, "format");
  if (format < 1)
    return fail(error, "%s: not written by sombench: it has no \"format\"", path);
  if (format > RESULT_FORMAT)
    return fail(error, "%s: format %" PRId64 " is from a newer sombench; this one reads up to %d",
                path, format, RESULT_FORMAT);
  g_autoptr(GError) cause = NULL;
  return read_checked(root, run, &cause) ||
         fail(error,
              "%s is damaged: %s. Restore it; or move it away and run the experiments again, which "
              "keeps the stored cells",
              path, cause->message);
}

char *stored_text(const record_type *type, const void *record, size_t flags) {
  g_autoptr(json_t) value = record_write(type, record);
  char *text = json_dumps(value, flags | JSON_REAL_PRECISION(15));
  char *copy = g_strdup(text);
  free(text);
  return copy;
}

bool run_file_write(const char *path, const run_record *run, GError **error) {
  g_autofree char *text = stored_text(&run_type, run, JSON_INDENT(1));
  g_autofree char *ended = g_strconcat(text, "\n", NULL);
  return g_file_set_contents(path, ended, -1, error);
}

bool run_add_tools(run_record *run, tools_record tools) {
  each (known, run->tools)
    if (records_equal(&tools_type, known, &tools))
      return false;
  list_add(&run->tools, tools);
  return true;
}

static bool ran_only(const wall_time *ran, outline_list experiments) {
  each (name, ran->experiments)
    if (!list_find(experiments, name, *name))
      return false;
  return true;
}

void run_drop_orphaned_times(run_record *run) {
  size_t kept = 0;
  each (ran, run->wall_times)
    if (ran_only(ran, run->experiments))
      run->wall_times.items[kept++] = *ran;
    else
      record_clear(&wall_time_type, ran);
  run->wall_times.count = kept;
}
