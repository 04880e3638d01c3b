/* Arrays, generators and the catalogue. */
#include "harness/tests/support.h"

#include "harness/base/tool.h"
#include "harness/data/dataset.h"
#include "harness/data/read.h"
#include "impl/core/data.h"
#include "impl/core/npy.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

static dataset *load(const char *settings) {
  dataset *loaded = dataset_load(params_from(*all_variants(), settings), NULL);
  assert_non_null(loaded);
  return loaded;
}

static void write_npy(const char *path, const char *header, const void *values, size_t bytes) {
  g_autoptr(GString) file = g_string_new_len("\x93NUMPY\1\0\x76\0", 10);
  g_string_append_printf(file, "%-117s\n", header);
  g_string_append_len(file, values, (gssize)bytes);
  assert_true(g_file_set_contents(path, file->str, (gssize)file->len, NULL));
}

static void npy_types_and_orders(void **state) {
  (void)state;
  write_npy("f.npy", "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }",
            (double[]){1, 4, 2, 5, 3, 6}, 48);
  write_npy("c.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }", "\1\2\3\4\5\6",
            6);
  for (int index = 0; index < 2; index++) {
    g_autoptr(matrix) read = read_data(index ? "f.npy" : "c.npy", NULL, NULL);
    assert_memory_equal(read->values, ((float[]){1, 2, 3, 4, 5, 6}), 6 * sizeof(float));
  }
  assert_true(tool_run((const char *const[]){"gzip", "f.npy", NULL}, NULL, NULL, NULL));
  g_autoptr(matrix) unpacked = read_data("f.npy.gz", NULL, NULL);
  assert_memory_equal(unpacked->values, ((float[]){1, 2, 3, 4, 5, 6}), 6 * sizeof(float));
  write_npy("gap.npy", "{'descr': '<f4', 'shape': (2, 1), }", (float[]){NAN, 7}, 8);
  assert_contains(sombench("train gap.npy --out m").err, "dropped 1 of 2 rows");
  static const char *const bad[][2] = {{"'<f4', 'shape': (1, 3)", "shorter"},
                                       {"'<f4', 'shape': ()", "dimensions"},
                                       {"'<c8', 'shape': (1,)", "save it as float32"},
                                       {"'|O', 'shape': (1,)", "plain numbers"},
                                       {"'<f4', 'shape': (0, 2)", "empty"},
                                       {"'<f4', 'shape': (2,)", "row 2, column 1"}};
  for (size_t index = 0; index < G_N_ELEMENTS(bad); index++) {
    write_npy("bad.npy", keep(g_strconcat("{'descr': ", bad[index][0], "}", NULL)),
              (float[]){1, INFINITY}, 8);
    g_autoptr(GError) error = NULL;
    assert_null(read_data("bad.npy", NULL, &error));
    assert_contains(error->message, bad[index][1]);
  }
}

static void assert_values(const char *path, int64_t rows, int64_t dims, const float *values) {
  g_autoptr(GError) error = NULL;
  g_autoptr(matrix) read = read_data(path, NULL, &error);
  if (!read)
    fail_test("%s", error->message);
  assert_int_equal(read->data.rows, rows);
  assert_int_equal(read->data.dims, dims);
  assert_memory_equal(read->values, values, rows * dims * sizeof(float));
}

static void npy_of_halves_big_endian_or_more_axes(void **state) {
  (void)state;
  write_npy("h.npy", "{'descr': '<f2', 'shape': (4,)}", "\0\x3c\0\xc1\xff\x7b\1\0", 8);
  assert_values("h.npy", 4, 1, (float[]){1, -2.5F, 65504, 0x1p-24F});
  write_npy("b.npy", "{'descr': '>f4', 'shape': (1, 2)}", "\x3f\xc0\0\0\xc1\x20\0\0", 8);
  assert_values("b.npy", 1, 2, (float[]){1.5F, -10});
  const float counted[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  write_npy("c.npy", "{'descr': '<f4', 'shape': (2, 2, 3)}", counted, sizeof counted);
  assert_values("c.npy", 2, 6, counted);
  write_npy("f.npy", "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 2, 3)}",
            (char[]){1, 7, 4, 10, 2, 8, 5, 11, 3, 9, 6, 12}, 12);
  assert_values("f.npy", 2, 6, counted);
  assert_contains(sombench("datasets export c.npy o.npy").err, "2 x 3 is flattened to a row of 6");
}

static void idx_files(void **state) {
  (void)state;
  static const char images[] = "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\xff";
  assert_true(g_file_set_contents("images", images, sizeof images - 1, NULL));
  shell("gzip -k images && head -c 19 images >short && head -c 30 images.gz >cut.gz");
  assert_values("images.gz", 2, 2, (float[]){1, 2, 3, 255});
  assert_true(g_file_set_contents("signed", "\0\0\x0b\1\0\0\0\2\1\2\xff\xfe", 12, NULL));
  assert_values("signed", 2, 1, (float[]){258, -2});
  assert_contains(sombench("datasets export short o.npy").err, "shorter than its header says");
  assert_contains(sombench("datasets export cut.gz o.npy").err, "unexpected end of file");
  assert_true(g_file_set_contents("wide", "\0\0\x08\2\0\0\0\1\1\0\0\0", 12, NULL));
  assert_contains(sombench("SOMBENCH_MEMORY=3e7 datasets export wide o.npy").err,
                  "16777216 columns would take");
  write_file("text", "1,2\n");
  assert_contains(sombench("datasets export text o.npy --format idx").err, "not an idx file");
}

static void scaling_comes_before_the_rounding_to_float32(void **state) {
  (void)state;
  write_file("t.csv", "1600000003\n1600000004\n1600000007\n");
  write_file("t.svm", "0 1:1600000003\n0 1:1600000004\n0 1:1600000007\n");
  write_npy("t.npy", "{'descr': '<i8', 'shape': (3,)}",
            (int64_t[]){1600000003, 1600000004, 1600000007}, 24);
  static const char *const files[] = {"t.csv", "t.svm", "t.npy"};
  for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
    g_autoptr(dataset) data = load(keep(g_strconcat("scale=minmax file=", files[index], NULL)));
    assert_memory_equal(data->matrix->values, ((float[]){0, 0.25F, 1}), 3 * sizeof(float));
  }
  assert_contains(sombench("datasets export t.npy o.npy").err, "set `scale`");
}

static void a_dash_is_standard_input(void **state) {
  (void)state;
  shell("printf 'p,q\\n7,2\\n' | gzip | \"$2\" datasets export - o.npy");
  assert_values("o.npy", 1, 2, (float[]){7, 2});
}

static void an_export_destroys_nothing(void **state) {
  (void)state;
  write_file("k.csv", "7,2\n");
  write_file("other.csv", "3,9\n");
  write_file("bad.csv", "1,2\n3\n");
  shell("\"$2\" datasets export k.csv k.npy && chmod 640 k.npy && ln -s k.npy link.npy");
  static const char *const refused[][2] = {{"k.csv ./k.csv", "is the data itself"},
                                           {"k.npy link.npy", "is the data itself"},
                                           {"k.npy k.csv", "is no .npy file"},
                                           {"bad.csv k.npy", "bad.csv:2"},
                                           {"k.csv nowhere/k.npy", "No such file"}};
  for (size_t index = 0; index < G_N_ELEMENTS(refused); index++) {
    finished result = sombench("datasets export %s", refused[index][0]);
    assert_exit(result, 2);
    assert_contains(result.err, refused[index][1]);
  }
  finished full = sombench_with_file_limit(1000, "datasets export iris k.npy");
  assert_exit(full, 2);
  assert_contains(full.err, "k.npy: File too large");
  assert_string_equal(read_file("k.csv"), "7,2\n");
  assert_values("k.npy", 1, 2, (float[]){7, 2});

  shell("exec 3>held 4<held; \"$2\" datasets export k.csv /dev/fd/3 && cmp - k.npy <&4 && rm held");
  assert_exit(sombench("datasets export other.csv link.npy"), 0);
  assert_values("k.npy", 1, 2, (float[]){3, 9});
  assert_string_equal(shell("echo $(stat -c %%a k.npy) $(ls -A)"),
                      "640 bad.csv k.csv k.npy link.npy other.csv");
}

static void rows_and_columns_are_cut_before_scaling(void **state) {
  (void)state;
  write_file("s.csv", "id,a,b\nx,1,7\ny,2,7\nz,5,7\nw,99,0\n");
  static const struct {
    const char *scale;
    float middle;
  } cases[] = {{"minmax", 0.25F}, {"symmetric", -0.5F}, {"zscore", -0.3922323F}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(dataset) data =
        load(keep(g_strconcat("file=s.csv columns=b,2 rows=3 scale=", cases[index].scale, NULL)));
    assert_near(data->matrix->values[2], 0, 0);
    assert_near(data->matrix->values[3], cases[index].middle, 1e-6);
  }
}

static void embedded_sets_have_their_known_sums(void **state) {
  (void)state;
  static const struct {
    const char *name;
    double sum;
  } sets[] = {{"name=iris", 2078.7}, {"name=digits", 561718}, {"name=breast-cancer", 1056474.46}};
  for (size_t index = 0; index < G_N_ELEMENTS(sets); index++) {
    g_autoptr(dataset) data = load(sets[index].name);
    double sum = 0;
    for (int64_t value = 0; value < data->matrix->data.rows * data->matrix->data.dims; value++)
      sum += data->matrix->values[value];
    assert_near(sum, sets[index].sum, 0.02);
  }
}

/* The checksum is that of the ten numeric columns of UCI's bank-additional-full.csv. */
static void embedded_bank_is_the_published_matrix(void **state) {
  (void)state;
  g_autoptr(dataset) bank = load("name=bank");
  assert_true(bank->about.real);
  assert_string_equal(bank->about.checksum, "63607fd7205d7b66");
  assert_string_equal(keep(g_strjoinv(" ", bank->names)),
                      "age duration campaign pdays previous emp.var.rate cons.price.idx "
                      "cons.conf.idx euribor3m nr.employed");
  assert_string_equal(sombench("datasets export bank b.npy --columns age,campaign").err,
                      "wrote b.npy: 41188 x 2, real\n");
  assert_contains(sombench("datasets export bank b.npy --rows 50000").err, "50000 x 10, stand-in");
}

static void a_smaller_generated_set_is_a_corner_of_a_larger(void **state) {
  (void)state;
  static const char *const names[] = {"circles", "blobs",      "uniform", "corpus",
                                      "tweets",  "creditcard", "tax",     "solar",
                                      "curved",  "abstracts",  "fashion", "patches"};
  for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
    g_autoptr(dataset) large = load(keep(g_strdup_printf("name=%s rows=90", names[index])));
    int64_t dims = large->matrix->data.dims / 2;
    const char *settings =
        keep(g_strdup_printf("name=%s rows=40 dims=%" PRId64, names[index], dims));
    g_autoptr(dataset) small = load(settings),
                       reseeded = load(keep(g_strconcat(settings, " data_seed=2", NULL)));
    g_autoptr(matrix) corner = matrix_corner(&large->matrix->data, 40, dims, false, NULL);
    assert_string_equal(keep(matrix_checksum(&corner->data)), small->about.checksum);
    assert_string_not_equal(reseeded->about.checksum, small->about.checksum);
    assert_false(small->about.real);
  }
}

static int compare_floats(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void assert_percentiles(float *values, int64_t count, const double *expected) {
  static const double shares[] = {0.5, 0.75, 0.9, 0.99};
  qsort(values, count, sizeof *values, compare_floats);
  for (size_t index = 0; index < G_N_ELEMENTS(shares); index++)
    assert_near(values[(int64_t)(shares[index] * (double)count)], expected[index],
                0.1 * expected[index]);
}

/* The public subset has 14390 rows. */
static void the_tweets_stand_in_has_the_real_statistics(void **state) {
  (void)state;
  g_autoptr(dataset) loaded = load("name=tweets rows=14390");
  const som_data *data = &loaded->matrix->data;
  g_autofree float *by_row = g_new(float, data->rows), *by_column = g_new0(float, data->dims);
  int64_t entries = data->row_starts[data->rows];
  for (int64_t row = 0; row < data->rows; row++)
    by_row[row] = (float)som_data_row(data, row).count;
  for (int64_t entry = 0; entry < entries; entry++)
    by_column[data->columns[entry]]++;
  assert_percentiles(by_row, data->rows, (double[]){8, 14, 23, 55});
  assert_percentiles(by_column, data->dims, (double[]){4, 11, 28, 179});
  assert_percentiles(loaded->matrix->values, entries, (double[]){1, 2, 3, 22});
  assert_near((double)entries / (double)(data->rows * data->dims), 0.00113, 0.00012);
}

static void real_files_replace_their_stand_ins(void **state) {
  (void)state;
  write_file("data/tw_ny/train.csv", "1,2,5\n0,0,1\n");
  write_file("data/tw_ny/validation.csv", "1,2,2\n");
  write_file("data/tw_ny/test.csv", "2,1,3\n");
  gzFile bank = gzopen("data/bank-additional-full.csv.gz", "wb");
  gzputs(bank, "\"age\";\"job\";\"duration\"\r\n56;\"maid\";261\r\n");
  gzclose(bank);
  const char *notices = sombench("datasets export tweets t.npy").err;
  assert_contains(notices, "3 x 3, real");
  assert_lacks(notices, "all zeros");
  assert_contains(sombench("datasets export bank b.npy").err, "differs from the published file");
  g_autoptr(matrix) tweets = read_data("t.npy", NULL, NULL), ages = read_data("b.npy", NULL, NULL);
  assert_memory_equal(tweets->values, ((float[]){1, 0, 0, 0, 0, 7, 0, 3, 0}), 9 * sizeof(float));
  assert_memory_equal(ages->values, ((float[]){56, 261}), 2 * sizeof(float));
  assert_true(
      g_regex_match_simple("^bank .* real ", sombench("datasets list").out, G_REGEX_MULTILINE, 0));
  write_file("data/tw_ny/train.csv", "1,2,5\n");
  assert_contains(sombench("datasets export tweets t.npy").err, "tweets: triplets count from 0");
}

/* Answers each request with the file that it names, until the listener is shut down. */
static gpointer serve(gpointer listener) {
  for (int client; (client = accept(GPOINTER_TO_INT(listener), NULL, NULL)) >= 0; close(client)) {
    char request[4096] = "", name[64] = "";
    g_autofree char *body = NULL;
    size_t length = 0;
    if (read(client, request, sizeof request - 1) > 0 && sscanf(request, "GET /%63s", name) == 1 &&
        g_file_get_contents(name, &body, &length, NULL) &&
        dprintf(client, "HTTP/1.0 200 OK\r\nContent-Length: %zu\r\n\r\n", length) > 0)
      send(client, body, length, MSG_NOSIGNAL);
  }
  return NULL;
}

static void stop_serving(GThread *server, int listener) {
  shutdown(listener, SHUT_RDWR);
  g_thread_join(server);
  close(listener);
}

static const char *sha256_of(const char *text) {
  return keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
}

static int listen_here(int *port) {
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  assert_int_equal(bind(listener, (struct sockaddr *)&address, size) || listen(listener, 2) ||
                       getsockname(listener, (struct sockaddr *)&address, &size),
                   0);
  *port = ntohs(address.sin_port);
  return listener;
}

static void fetch_keeps_only_a_file_with_the_right_checksum(void **state) {
  (void)state;
  write_file("inside/own.csv", "1,2\n");
  assert_true(tool_run((const char *const[]){"zip", "inner.zip", "inside/own.csv", NULL}, NULL,
                       NULL, NULL));
  assert_true(
      tool_run((const char *const[]){"zip", "served.zip", "inner.zip", NULL}, NULL, NULL, NULL));
  int port = 0, listener = listen_here(&port);
  GThread *server = g_thread_new("server", serve, GINT_TO_POINTER(listener));
  for (int right = 0; right < 2; right++) {
    write_file(
        "own.yaml",
        keep(g_strdup_printf(
            "{name: own, rows: 1, dims: 2, files: own.csv, url: 'http://127.0.0.1:%d/served.zip',\n"
            " unzip: [inner.zip, '*/own.csv'], sha256: '%s'}\n",
            port, sha256_of(right ? "1,2\n" : ""))));
    finished result = sombench("NO_PROXY=127.0.0.1 SOMBENCH_CATALOGUE=own.yaml datasets fetch own");
    assert_exit(result, !right);
    assert_contains(result.err, right ? "saved" : "nothing of it was kept");
    assert_int_equal(g_file_test("data/own.csv", G_FILE_TEST_EXISTS), right);
  }
  stop_serving(server, listener);
  assert_contains(sombench("SOMBENCH_CATALOGUE=own.yaml datasets export own o.npy").err,
                  "1 x 2, real");
  assert_contains(sombench("datasets fetch solar").err, "no open address with a known checksum");
}

static void fetch_gets_each_missing_file_by_its_own_checksum(void **state) {
  (void)state;
  int port = 0, listener = listen_here(&port);
  GThread *server = g_thread_new("server", serve, GINT_TO_POINTER(listener));
  write_file(
      "own.yaml",
      keep(g_strdup_printf(
          "{name: own, rows: 2, dims: 2, format: triplets, files: [own/a.csv, own/b.csv],\n"
          " url: ['http://127.0.0.1:%d/a', 'http://127.0.0.1:%d/b'], sha256: ['%s', '%s']}\n",
          port, port, sha256_of("0,0,1\n"), sha256_of("1,1,2\n"))));
  const char *fetch = "NO_PROXY=127.0.0.1 SOMBENCH_CATALOGUE=own.yaml datasets fetch own";
  write_file("a", "0,0,1\n");
  write_file("b", "0,0,1\n");
  assert_exit(sombench("%s", fetch), 1);
  assert_string_equal(shell("ls -A data/own"), "a.csv");

  write_file("a", "no longer served");
  write_file("b", "1,1,2\n");
  assert_exit(sombench("%s", fetch), 0);
  stop_serving(server, listener);
  assert_contains(sombench("%s", fetch).err, "already here");
  const char *notices = sombench("SOMBENCH_CATALOGUE=own.yaml datasets export own o.npy").err;
  assert_lacks(notices, "differs");
  g_autoptr(matrix) sum = read_data("o.npy", NULL, NULL);
  assert_memory_equal(sum->values, ((float[]){1, 0, 0, 2}), 4 * sizeof(float));
}

static void fetch_checks_a_gzipped_file_as_it_unpacks(void **state) {
  (void)state;
  int port = 0, listener = listen_here(&port);
  GThread *server = g_thread_new("server", serve, GINT_TO_POINTER(listener));
  write_file("own.yaml",
             keep(g_strdup_printf("{name: own, rows: 1, dims: 2, files: own.csv, sha256: '%s',\n"
                                  " url: 'http://127.0.0.1:%d/own.gz'}\n",
                                  sha256_of("1,2\n"), port)));
  const char *fetch = "NO_PROXY=127.0.0.1 SOMBENCH_CATALOGUE=own.yaml datasets fetch own";
  static const char *const wrong[] = {"echo 1,3 | gzip", "echo 1,2 | gzip | head -c 18"};
  for (size_t index = 0; index < G_N_ELEMENTS(wrong); index++) {
    shell("%s >own.gz", wrong[index]);
    assert_contains(sombench("%s", fetch).err, "nothing of it was kept");
    assert_string_equal(shell("ls -A data"), "");
  }
  shell("echo 1,2 | gzip >own.gz");
  assert_exit(sombench("%s", fetch), 0);
  stop_serving(server, listener);
  assert_string_equal(shell("ls -A data"), "own.csv.gz");
  assert_string_equal(sombench("SOMBENCH_CATALOGUE=own.yaml datasets export own o.npy").err,
                      "wrote o.npy: 1 x 2, real\n");
}

/* The kernel accepts the connection, and nothing ever answers. */
static void a_stalled_download_ends_and_says_so(void **state) {
  (void)state;
  int port = 0, listener = listen_here(&port);
  write_file("own.yaml",
             keep(g_strdup_printf("{name: own, rows: 1, dims: 2, files: own.csv, sha256: '0',\n"
                                  " url: 'http://127.0.0.1:%d/own.csv'}\n",
                                  port)));
  finished result = sombench("NO_PROXY=127.0.0.1 SOMBENCH_STALL_SECONDS=1 "
                             "SOMBENCH_CATALOGUE=own.yaml datasets fetch own");
  close(listener);
  assert_exit(result, 1);
  assert_contains(result.err, "own.csv could not be fetched");
  assert_contains(result.err, "too slow");
  assert_int_equal(rmdir("data"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(npy_types_and_orders),
                                     scratch_test(npy_of_halves_big_endian_or_more_axes),
                                     scratch_test(idx_files),
                                     scratch_test(scaling_comes_before_the_rounding_to_float32),
                                     scratch_test(a_dash_is_standard_input),
                                     scratch_test(an_export_destroys_nothing),
                                     scratch_test(rows_and_columns_are_cut_before_scaling),
                                     scratch_test(embedded_sets_have_their_known_sums),
                                     scratch_test(embedded_bank_is_the_published_matrix),
                                     scratch_test(a_smaller_generated_set_is_a_corner_of_a_larger),
                                     scratch_test(the_tweets_stand_in_has_the_real_statistics),
                                     scratch_test(real_files_replace_their_stand_ins),
                                     scratch_test(fetch_gets_each_missing_file_by_its_own_checksum),
                                     scratch_test(fetch_checks_a_gzipped_file_as_it_unpacks),
                                     scratch_test(a_stalled_download_ends_and_says_so),
                                     scratch_test(fetch_keeps_only_a_file_with_the_right_checksum)};
  return cmocka_run_group_tests_name("data", tests, NULL, NULL) != 0;
}
