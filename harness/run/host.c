#include "harness/run/host.h"

#include "harness/base/tool.h"
#include "harness/run/build.h"

#include <dlfcn.h>

enum { CLOCK_SM = 1, CLOCK_MEMORY = 2, NAME_BYTES = 96, SECONDS_FOR_CEILINGS = 120 };

/* Each returns 0 on success. */
static struct {
  int (*start)(void);
  int (*driver)(char *text, unsigned size);
  int (*by_index)(unsigned index, void **device);
  int (*by_bus)(const char *bus, void **device);
  int (*name)(void *device, char *text, unsigned size);
  int (*clock)(void *device, int which, unsigned *megahertz);
  int (*throttle)(void *device, unsigned long long *reasons);
} nvml;

static bool load_nvml(void) {
  void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
#define BIND(field, symbol) (*(void **)&nvml.field = dlsym(library, symbol))
  return library && BIND(start, "nvmlInit_v2") && BIND(driver, "nvmlSystemGetDriverVersion") &&
         BIND(by_index, "nvmlDeviceGetHandleByIndex_v2") &&
         BIND(by_bus, "nvmlDeviceGetHandleByPciBusId_v2") && BIND(name, "nvmlDeviceGetName") &&
         BIND(clock, "nvmlDeviceGetClockInfo") &&
         BIND(throttle, "nvmlDeviceGetCurrentClocksThrottleReasons") && nvml.start() == 0;
#undef BIND
}

static bool has_nvml(void) {
  static int loaded = -1;
  if (loaded < 0)
    loaded = load_nvml();
  return loaded;
}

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

static char *commit(void) {
  const char *git[] = {"git",         "describe",    "--always", "--dirty",
                       "--abbrev=12", "--exclude=*", NULL};
  char *described = g_strdup(g_getenv("SOMBENCH_COMMIT"));
  if (!described && checkout_root())
    tool_run(git, checkout_root(), &described, NULL);
  return described;
}

json_t *host_describe(int device) {
  g_autofree char *cpu = cpu_model(), *revision = commit();
  g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
  json_t *host = json_pack("{s:s,s:i,s:s*,s:s*}", "cpu", cpu, "cores", (int)g_get_num_processors(),
                           "system", system, "commit", revision);
  char text[NAME_BYTES];
  void *gpu = NULL;
  if (has_nvml() && nvml.by_index(device, &gpu) == 0 && nvml.name(gpu, text, sizeof text) == 0)
    set_text(host, "gpu", text);
  if (has_nvml() && nvml.driver(text, sizeof text) == 0)
    set_text(host, "driver", text);
  return host;
}

/* OpenCL and GL give a name and no bus. */
static void *find_gpu(const json_t *facts) {
  void *gpu = NULL;
  if (member(facts, "bus"))
    return nvml.by_bus(text_at(facts, "bus"), &gpu) == 0 ? gpu : NULL;
  char name[NAME_BYTES];
  for (unsigned index = 0; nvml.by_index(index, &gpu) == 0; index++)
    if (nvml.name(gpu, name, sizeof name) == 0 && strstr(text_at(facts, "device"), name))
      return gpu;
  return NULL;
}

json_t *host_clocks(const json_t *facts) {
  /* By bit, from NVML's second; its first says only that the card is idle. */
  static const char *const reasons[] = {"application clocks", "power cap",     "hardware slowdown",
                                        "sync boost",         "thermal",       "hardware thermal",
                                        "power brake",        "display clocks"};
  void *gpu = has_nvml() ? find_gpu(facts) : NULL;
  unsigned sm = 0, memory = 0;
  unsigned long long active = 0;
  if (!gpu || nvml.clock(gpu, CLOCK_SM, &sm) || nvml.clock(gpu, CLOCK_MEMORY, &memory))
    return NULL;
  json_t *clocks = json_pack("{s:i,s:i}", "sm_mhz", (int)sm, "memory_mhz", (int)memory);
  nvml.throttle(gpu, &active);
  for (size_t bit = 0; bit < G_N_ELEMENTS(reasons); bit++)
    if (active >> (bit + 1) & 1)
      json_array_append_new(array_at(clocks, "throttle"), json_string(reasons[bit]));
  return clocks;
}

json_t *host_ceilings(int device) {
  const char *path = NULL;
  if (build_worker(NULL, "ceilings", NULL, &path, NULL) != OUTCOME_OK)
    return NULL;
  process *worker = process_start((char *[]){(char *)path, NULL}, false, NULL);
  if (!worker)
    return NULL;
  g_autoptr(json_t) request = json_pack("{s:i}", "device", device);
  json_t *reply = NULL;
  process_ask(worker, request, SECONDS_FOR_CEILINGS, &reply, NULL);
  process_finish(worker, NULL);
  json_object_del(reply, "status");
  return reply;
}
