/* External programs that misreport. Each is the CPU worker, behind filters. */
#include "harness/tests/support.h"

#define NO_PROBES "s/\"probe\":\\[[0-9,]*\\]/\"probe\":[]/"
#define SECONDS "s/\"seconds\":{[^}]*}/"

/* `jobs` is a sed script, and `replies` a filter in the shell. */
static const char *report_with(const char *jobs, const char *replies, const char *keys) {
  write_file("mine.sh",
             keep(g_strdup_printf("sed -u 's/\"external\"/\"serial\"/; %s' | '%s' | %s\n", jobs,
                                  in_build("worker-cpu"), replies)));
  write_file(
      "e.yaml",
      keep(g_strconcat("dataset: iris\nsom: {epochs: 20}\nrepeats: 2\n", keys,
                       "variants: [serial, {name: external, label: mine, command: sh mine.sh}]\n"
                       "claims: [{text: claim, published: 1, ratio: [serial, mine]},\n"
                       "  {text: target, series: mine, at_most: 1000}]\n",
                       NULL)));
  assert_exit(sombench("run e.yaml --out out"), 0);
  return read_file("out/report.md");
}

static void assert_suspect(const char *report, const char *reason) {
  assert_contains(report, "- mine: suspect at all: ");
  assert_contains(report, reason);
  assert_contains(report, "? | no verdict | ");
  assert_contains(report, "? | no verdict: suspect |");
  assert_lacks(report, "| met");
}

static void assert_trusted(const char *report) {
  assert_lacks(report, "suspect");
  assert_contains(report, "| met |");
}

static void a_clock_that_misses_steps_is_suspect(void **state) {
  (void)state;
  /* The time of one epoch, however many there are. */
  assert_suspect(report_with("", "sed -u '" SECONDS "\"seconds\":{\"steps\":1e-5}/'", ""),
                 "by the harness's clock");
  assert_exit(sombench("compare out out --out ci"), 3);
  assert_lacks(read_file("ci/benchmark.json"), "mine");
  assert_contains(sombench("run e.yaml --out out").err,
                  "(1 from an earlier run), of which 1 suspect");
  assert_suspect(report_with("", "sed -u 's/\"steps\":\\([0-9.]*\\),/\"steps\":\\1e-3,/'", ""),
                 "more steps added");
  assert_suspect(
      report_with(
          "",
          "sed -u "
          "'s/\"upload\":[^,]*,.*\"steps\":\\([0-9.]*\\),/\"upload\":\\1,\"steps\":\\1e-3,/'",
          ""),
      "more steps added");
}

static void the_gate_audits_too(void **state) {
  (void)state;
  report_with("", "sed -u '" SECONDS "\"seconds\":{\"steps\":1e-5}/'", "");
  shell("git init -q && git add mine.sh && git -c user.name=t -c user.email=t@example.com commit "
        "-qm base");
  assert_exit(sombench("gate e.yaml --variant mine --base HEAD --out g"), 3);
  assert_contains(read_file("g/summary.md"), "| suspect |");
  assert_string_equal(read_file("g/benchmark.json"), "[]\n");
}

static void slow_files_are_no_cause_for_doubt(void **state) {
  (void)state;
  assert_trusted(
      report_with("", "while read -r line; do sleep 0.06; printf '%s\\n' \"$line\"; done", ""));
  assert_trusted(report_with("",
                             "while read -r line; do turn=$((turn + 1)); sleep 0.$((turn % 3))2; "
                             "printf '%s\\n' \"$line\"; done",
                             ""));
}

static void a_map_with_no_probes_must_be_like_a_verified_one(void **state) {
  (void)state;
  assert_trusted(report_with(NO_PROBES, "cat", ""));
  /* A slightly wider kernel stands for the rounding that leads an honest program elsewhere. */
  assert_trusted(report_with(NO_PROBES "; s/\"width\":1.0/\"width\":1.04/", "cat", ""));
  assert_suspect(report_with(NO_PROBES
                             "; s/\"epochs\":20/\"epochs\":2/; s/\\[5.0,1.0\\]/[5.0,4.8]/",
                             "cat", ""),
                 "its QE is");
  static const char *const replacements[] = {
      "cp inputs/codebook.npy .", "dd if=/dev/zero of=codebook.npy bs=32 seek=4 count=50"};
  for (size_t index = 0; index < G_N_ELEMENTS(replacements); index++) {
    const char *filter = keep(g_strdup_printf(
        "while read -r line; do for file in out/.sombench-scratch/*/codebook.npy; do "
        "(cd \"${file%%/*}\" && %s) 2>/dev/null; done; printf '%%s\\n' \"$line\"; done",
        replacements[index]));
    assert_suspect(report_with(NO_PROBES, filter, ""),
                   index ? "its QE is" : "from the first codebook");
  }
}

/* After each job, every weight is moved by up to `noise`. With no noise, the nodes are shuffled. */
static const char *report_with_noise(const char *noise, const char *keys) {
  write_file("shake.py",
             "import array, glob, random, sys\n"
             "for line in sys.stdin:\n"
             "    for name in glob.glob('out/.sombench-scratch/*/codebook.npy'):\n"
             "        whole, most = open(name, 'rb').read(), float(sys.argv[1])\n"
             "        nodes = [whole[at:at + 16] for at in range(128, len(whole), 16)]\n"
             "        random.seed(1)\n"
             "        if not most:\n"
             "            random.shuffle(nodes)\n"
             "        weights = [weight + random.uniform(-most, most)\n"
             "                   for weight in array.array('f', b''.join(nodes))]\n"
             "        with open(name, 'wb') as file:\n"
             "            file.write(whole[:128] + array.array('f', weights).tobytes())\n"
             "    print(line, end='', flush=True)\n");
  const char *filter = "sed -u 's/^{/{\"cosine\":true,/' | python3 shake.py ";
  return report_with(NO_PROBES, keep(g_strconcat(filter, noise, NULL)), keys);
}

static void rounding_may_decide_the_te_of_a_flat_map(void **state) {
  (void)state;
  const char *flat = "sweep: {tied: {map: 60x60, epochs: 1, radius: 200}}\n";
  assert_trusted(report_with_noise("3e-5", flat));
  assert_contains(report_with_noise("2e-4", flat), "its TE is");
}

/* A cosine QE is about the square of a length, and a Manhattan QE is a sum over the columns. */
static void rounding_is_a_length_under_every_metric(void **state) {
  (void)state;
  const char *cosine = "sweep: {tied: {metric: cosine, map: 60x60, epochs: 1, radius: 200}}\n";
  assert_trusted(report_with_noise("8e-6", cosine));
  assert_contains(report_with_noise("2e-5", cosine), "its TE is");
  const char *manhattan =
      "sweep: {tied: {metric: manhattan, map: 60x60, epochs: 1, radius: 150}}\n";
  assert_trusted(report_with_noise("3e-5", manhattan));
  assert_contains(report_with_noise("1.3e-4", manhattan), "its TE is");
}

/* Neither a map with no spread nor a first codebook that is far away may hide it. */
static void shuffled_nodes_are_no_rounding(void **state) {
  (void)state;
  assert_contains(report_with_noise("0", "sweep: {tied: {epochs: 1, radius: 900}}\n"), "its TE is");
  shell(
      "(printf '%%%%10 10\\n%%%%4\\n'; seq 100 | awk '{print $1 %% 10 ? $1 / 20 : 1e5, 3, $1 %% 7, "
      "1}') >far.wts");
  assert_contains(report_with_noise("0", "sweep: {init: far.wts}\n"), "its TE is");
}

static void an_extrapolated_map_is_audited_too(void **state) {
  (void)state;
  const char *samples = "sed -u 's/^{/{\"sample_steps\":true,/'", *short_budget = "budget: 0.001\n";
  assert_trusted(report_with(NO_PROBES, samples, short_budget));
  assert_contains(report_with(NO_PROBES "; s/\\[5.0,1.0\\]/[5.0,4.8]/", samples, short_budget),
                  "eu? | no verdict: suspect |");
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(a_clock_that_misses_steps_is_suspect),
                                     scratch_test(the_gate_audits_too),
                                     scratch_test(slow_files_are_no_cause_for_doubt),
                                     scratch_test(a_map_with_no_probes_must_be_like_a_verified_one),
                                     scratch_test(rounding_may_decide_the_te_of_a_flat_map),
                                     scratch_test(rounding_is_a_length_under_every_metric),
                                     scratch_test(shuffled_nodes_are_no_rounding),
                                     scratch_test(an_extrapolated_map_is_audited_too)};
  return cmocka_run_group_tests_name("audit", tests, NULL, NULL) != 0;
}
