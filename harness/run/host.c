#include "harness/run/host.h"

#include "harness/base/tool.h"
#include "harness/run/build.h"
#include "harness/run/card.h"
#include "impl/core/allowance.h"

#include <omp.h>

enum { SECONDS_FOR_CEILINGS = 120 };

static char *cpu_model(void) {
  g_autofree char *text = NULL;
  g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL);
  static const char *const keys[] = {"model name", "cpu family", "model", "CPU part"};
  g_auto(GStrv) values = g_new0(char *, G_N_ELEMENTS(keys) + 1);
  for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
    g_autofree char *pattern = g_strconcat("^", keys[index], "\\s*: (.*)$", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    values[index] = g_regex_match(regex, text ? text : "", 0, &match) ? g_match_info_fetch(match, 1)
                                                                      : g_strdup("");
  }
  /* Hypervisors give whole product lines one name, so the family and model numbers are kept. */
  return *values[1]
             ? g_strdup_printf("%s (%s/%s)", values[0], values[1], values[2])
             : g_strstrip(g_strdup_printf("%s %s", *values[0] ? values[0] : "CPU", values[3]));
}

/* `git describe --dirty` would rewrite the index. */
const char *host_commit_in(const char *repository) {
  const char *name[] = {"git", "rev-parse", "--short=12", "HEAD", NULL};
  const char *status[] = {"git",         "--no-optional-locks",  "status",
                          "--porcelain", "--untracked-files=no", NULL};
  g_autofree char *hash = NULL, *edits = NULL;
  return repository && tool_run(name, repository, &hash, NULL) &&
                 tool_run(status, repository, &edits, NULL)
             ? interned("%s%s", hash, *edits ? "-dirty" : "")
             : "";
}

host_record host_describe(int device) {
  g_autofree char *cpu = cpu_model();
  const char *given = g_getenv("SOMBENCH_COMMIT");
  g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
  return (host_record){.cpu = interned("%s", cpu),
                       .system = interned("%s", system ? system : ""),
                       .gpu = card_name(device),
                       .driver = card_driver(),
                       .commit = given ? interned("%s", given) : host_commit_in(checkout_root()),
                       .cores = g_get_num_processors()};
}

/* In hundredths, which the stored digits give back exactly. */
double host_usable_cores(void) {
  return round(100 * fmin(omp_get_num_procs(), som_granted_cores())) / 100;
}

static int compare_texts(const void *first, const void *second) {
  return strcmp(*(const char *const *)first, *(const char *const *)second);
}

const char *host_environment(void) {
  g_autoptr(GRegex) matters = g_regex_new(
      "^(G?OMP_|KMP_|\\w+_NUM_THREADS=|MKL_(CBWR|DYNAMIC|ENABLE)|OPENBLAS_|POCL_(?!CACHE|DEBUG)|"
      "GALLIUM_DRIVER=|LIBGL_ALWAYS_SOFTWARE=|OMPI_MCA_(btl|coll|hwloc|mpi_yield|pml)|"
      "CUDA_(DEVICE_MAX_CONNECTIONS|FORCE_PTX_JIT|LAUNCH_BLOCKING|MODULE_LOADING|MPS_ACTIVE)|"
      "NCCL_(ALGO|BUFFSIZE|IB_|MAX_|MIN_|NET|NVLS_|P2P_|PROTO|SHM_|SOCKET_)|"
      "CUBLAS_|NVIDIA_TF32_OVERRIDE=|LD_PRELOAD=|GLIBC_TUNABLES=|MALLOC_)",
      0, 0, NULL);
  g_auto(GStrv) all = g_get_environ();
  g_auto(text_list) kept = {0};
  for (char **variable = all; *variable; variable++) {
    g_autofree char *valid = g_utf8_make_valid(*variable, -1);
    if (g_regex_match(matters, valid, 0, NULL))
      add_once(&kept, valid);
  }
  if (kept.count)
    qsort(kept.items, kept.count, sizeof *kept.items, compare_texts);
  return joined(kept, "; ");
}

bool host_ceilings(int device, ceilings_record *ceilings) {
  const char *path = NULL;
  if (build_worker(NULL, "ceilings", (build_flags){0}, &path, NULL) != OUTCOME_OK)
    return false;
  process *worker = process_start((char *[]){(char *)path, NULL}, false, NULL);
  if (!worker)
    return false;
  g_autoptr(json_t) request = json_pack("{s:i}", "device", device), reply = NULL;
  g_autoptr(GError) cause = NULL;
  outcome answered = process_ask(worker, request, SECONDS_FOR_CEILINGS, &reply, &cause);
  if (answered == OUTCOME_FAILED || answered == OUTCOME_TIMEOUT)
    notice("the card's ceilings were not measured, so the report lacks what needs them; the next "
           "run tries again: %s",
           cause->message);
  process_finish(worker, NULL);
  return reply && record_read(&ceilings_type, reply, ceilings, NULL);
}
