/* The reader of text files, case by case. */
#include "harness/tests/support.h"

#include "harness/data/read.h"
#include "impl/core/data.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
  const char *text, *keys; /* the keys as the inside of a JSON object, with ' for " */
  const char *rows;        /* as "1 2|3 4", or NULL if it is refused */
  const char *said;        /* part of the notices or of the error; NULL if nothing is said */
} example;

static const char *rows_of(const som_data *data) {
  GString *text = g_string_new("");
  g_autofree float *row = g_new0(float, data->dims);
  for (int64_t index = 0; index < data->rows; index++) {
    som_data_expand(data, index, row);
    for (int64_t column = 0; column < data->dims; column++)
      g_string_append_printf(text, "%s%.7g", column ? " " : index ? "|" : "", row[column]);
  }
  return keep(g_string_free(text, FALSE));
}

/* Returns whether the data was sparse. */
static bool check(example given) {
  const char *object = keep(g_strdelimit(g_strconcat("{", given.keys, "}", NULL), "'", '"'));
  json_t *keys = keep_json(json_loads(object, 0, NULL));
  write_file("f", given.text);
  int usual = dup(STDERR_FILENO), log = open("log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  dup2(log, STDERR_FILENO);
  g_autoptr(GError) error = NULL;
  g_autoptr(matrix) data = read_data("f", keys, &error);
  dup2(usual, STDERR_FILENO);
  close(usual);
  close(log);
  const char *said = error ? error->message : read_file("log");
  const char *rows = data ? rows_of(&data->data) : NULL;
  if (g_strcmp0(rows, given.rows) != 0 || (given.said ? !strstr(said, given.said) : *said))
    fail_test("%s\nwith %s gave %s, and said: %s", given.text, object, rows ? rows : "an error",
              said);
  return data && data->row_starts;
}

#define check_all(examples)                                                                        \
  for (size_t index = 0; index < G_N_ELEMENTS(examples); index++)                                  \
  check((examples)[index])

static void forms_of_one_table(void **state) {
  (void)state;
  static const char *const forms[][2] = {
      {"1,2.5\n-3,4e1\n"},
      {"a,b\r\n1,2.5\r\n\r\n-3,40"},
      {"\357\273\2771;2.5\r-3;40\r"},
      {"\"a;b\",c\n\"1\", 2.5 \n-3,+40\n"},
      {"x\ty\n1\t2.5\n-3\t40\n"},
      {"  1   2.5\n \n -3\t40 \n\x1a"},
      {"RI|Na\n1|2.5\n\u22123|40\n|\n", "1 row with nothing but separators"},
      {"# it's \"free, text\n# a,b\n1,2.5\n# more\n-3,40,\n"},
      {"a;b\n1;2,5\n-3;40\n", "decimal commas"},
      {"1 2,5\n-3 40,0\n", "decimal commas"},
      {"a,b\n1,\"2,5\"\n-3,40\n", "decimal commas"},
      {"Sales, by month; draft\n\na,b,c\nx,1,2.5\ny,-3,40\n", "line 1, \"Sales, by month; draft\""},
      {"Rows:,2,\nname,a,b\n\"x\ny\",1,2.5\n#ff0000,-3,40\n", "line 1, \"Rows:,2,\""},
      {"a,b\nkg,cm\n1,2.5\n-3,40\n", "line 2, \"kg,cm\""},
      {"Results of run 3\na b\n1 2.5\n-3 40\n", "line 1"},
      {"\"a\" \"b\"\n\"1\" 1 2.5\n\"2\" -3 40\n", "row names"},
      {"1,2.5,12:30,x\n-3,40,1:15,y\n", "left out 2 text columns of 4: column 3 holds \"12:30\""},
      {"1,2.5\n# 7,8\n-3,40\n", "as comments: 1"}};
  for (size_t index = 0; index < G_N_ELEMENTS(forms); index++)
    check((example){forms[index][0], "", "1 2.5|-3 40", forms[index][1]});
}

static void bad_tables_are_refused_with_their_place(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"1,2\n\n3,x\n", "f:3: column 2: \"x\""},
      {"1,2\n3\n", "f:2: column 2: this row has 1 columns"},
      {"1,2\n3,4,5\n6,7,8\n", "f:1: column 3: this row has 2 columns"},
      {"a,1\nb,2,3\nc,4,5\n", "f:1: column 3: this row has 2 columns"},
      {"a,b\n1,5,2\n3,5,4\n", "f:1: column 3: this row has 2 columns"},
      {"1,oops\n3,4\n", "f:1: column 2"},
      {"n,x\na,oops\nb,2\nc,3\n", "f:2: column 2 (\"x\"): \"oops\""},
      {"n,x\n\"a\nb\",1\nc,-inf\n", "f:4: column 2"},
      {"1\n1e39\n", "f:2: column 1"},
      {"1\n0x10\n", "f:2: column 1"},
      {"1,\"2\n", "f:1: column 2: a quote"},
      {"1,2\n3,\"4\n5,6\n", "f:2: column 2: a quote"},
      {"a;b\n1,234;5\n", "f:2: column 1 (\"a\"): the comma in \"1,234\" could"},
      {"1.5;2\n3;4,5\n", "f:2: column 2: \"4,5\" has a comma, and line 1, column 1 has a point"},
      {"1;1.234,5\n", "f:1: column 2: \"1.234,5\" has marks of thousands"},
      {"x\n1,5\n2,25\n", "one column with decimal commas, or two"},
      {"1,NA\nNA,2\n", "as in every row"},
      {"a,b\n", "no rows"},
      {"", "f:1: column 1: the file is empty"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
    check((example){cases[index][0], "", NULL, cases[index][1]});
}

static void keys_settle_what_is_in_doubt(void **state) {
  (void)state;
  const char *gaps = "a,b,c\n1,,x\n2,4,\nNA,8,y\n";
  const example examples[] = {
      {"1.234,5;1,234\n", "'decimal': 'comma'", "1234.5 1.234", NULL},
      {"1,234.5;1,234;1\u00a0000\n", "'decimal': 'point'", "1234.5 1234 1000", NULL},
      {"x\n1,5\n2\n", "'decimal': 'comma'", "1.5|2", NULL},
      {"a,b\n\"1,5\",2\n", "'decimal': 'comma'", "1.5 2", NULL},
      {"1,5;2\n1.5;3\n", "'decimal': 'comma'", NULL, "f:2: column 1: \"1.5\""},
      {"1.234;5\n", "", "1.234 5", "if it marks thousands"},
      {"land,2019,2020\nx,5,3\n", "'columns': ['2-3']", "2019 2020|5 3", "set `header: true`"},
      {"land,2019,2020\nx,5,3\n", "'header': 'true', 'columns': ['2020']", "3", NULL},
      {"0,1,2\n5,3,8\n", "'header': 'true', 'exclude': ['2']", "5 8", "\"2\" is at position 3"},
      {"0,1,2\n5,3,8\n", "'header': 'true', 'columns': ['1-2']", "5 3", "\"1\" is at position 2"},
      {"1,2,3\n5,3,8\n", "'header': 'true', 'columns': ['2']", "3", NULL},
      {"a,b,a\n5,3,8\n", "'exclude': ['a']", "3 8", "column 1, the first of that name"},
      {"0,1\n5.5,3\n", "", "0 1|5.5 3", "set `header: true`"},
      {"0,1\n1,0\n", "", "0 1|1 0", NULL},
      {"#id,b\n7,1\n5,3\n", "'header': 'true'", "5 3", "f:2: taken for the header"},
      {"# 400 410\n7 1\n5 3\n", "'header': 'true'", "5 3", "f:2: taken for the header"},
      {"# rain\n2019,2020\n5,3\n", "'header': 'true'", "5 3", NULL},
      {"a,b\n5,3\n", "'header': 'false'", NULL, "f:1: column 1"},
      {gaps, "", "2 4", "dropped 2 of 3 rows for missing values; the first is at f:2: column 2"},
      {gaps, "'missing': 'mean'", "1 6|2 4|1.5 8", "filled 2 missing values"},
      {gaps, "'missing': 'error'", NULL, "f:2: column 2 (\"b\"): a value is missing"},
      {gaps, "'columns': ['B']", "4|8", "dropped 1 of 3"},
      {gaps, "'columns': ['c']", NULL, "f:2: column 3 (\"c\"): \"x\""},
      {gaps, "'columns': ['2-4']", NULL, "no column \"2-4\": there are 3 columns"},
      {"gr\366\337e,b\n5,3\n", "'columns': ['größe'], 'encoding': 'CP1252'", "5", NULL},
      {"gr\366\337e,b\n5,3\n", "'columns': ['größe']", NULL, "give the file's `encoding`"},
      {"5,3\n", "'encoding': 'Klingon'", NULL, "`encoding` Klingon"},
      {"5,1\n3,1\n1,2\n9,4\n", "", "5 1|3 1|1 2|9 4", "the last row is the sum"},
      {"5,1\n3,1\n1,2\n9,7\n", "", "5 1|3 1|1 2|9 7", NULL},
      {"n,a\n0,5\n1,5\n2,5\n3,5\n4,5\n5,5\n6,5\n7,5\n", "", "0 5|1 5|2 5|3 5|4 5|5 5|6 5|7 5",
       "looks like an identifier"}};
  check_all(examples);
  assert_true(g_file_set_contents("wide", "\377\3765\0,\0003\0\n\0", 10, NULL));
  write_file("years.csv", "2019,2020\n5,3\n");
  assert_contains(sombench("datasets export years.csv y.npy --header true").err, "1 x 2, real");
  assert_contains(sombench("train wide --out m").err, "such as UTF-16");
  assert_contains(sombench("train wide --encoding UTF-16 --out m").out, "1 x 2");
}

static void esom_and_som_pak(void **state) {
  (void)state;
  static const example examples[] = {
      {"# c\n% 2\n% 3\n% 9 1 1\n% Key a b\n1 5 6\n2 7 8\n", "", "5 6|7 8", NULL},
      {"%2\n%2\n%9\t1\t1\n%Key\tan a\tb\n1\t5\t6\n2\t7 8\n", "'columns': ['an a']", "5|7", NULL},
      {"% 1\n% 3\n% 9 3 1\n1 5 6\n", "", "6", "left out 1 of 3 columns"},
      {"% 3\n% 2\n% 9 1\n% Key a\n1 5\n2 7\n", "", NULL, "f:1: it announces 3 rows, and has 2"},
      {"% 1\n% 5\n% 9 1\n% Key a\n1 5\n", "", NULL, "f:2: it announces 5 columns"},
      {"1 5\n", "'format': 'lrn'", NULL, "f:1: a .lrn file starts"},
      {"2\r\n# c\r\n1 x label\r\n3\t4 5\r\n6 7\r\n\x1a\n", "", "3 4|6 7",
       "labels after column 2, on 2 of 3"},
      {"2 hexa 1 1 bubble\n1 2\n", "", "1 2", NULL},
      {"2\n1 2\n3\n", "", NULL, "f:3: column 2"},
      {"2\n1\n3\n", "", "2|1|3", NULL}};
  check_all(examples);
}

static void sparse_files_stay_sparse(void **state) {
  (void)state;
  static const example examples[] = {
      {"0:1 2:3 \n1:2\n", "", "1 0 3|0 2 0", "indices from 0"},
      {"-1\n+1 qid:4 1:1 3:3 # c\n2,3 2:2\n", "", "0 0 0|1 0 3|0 2 0", "from 1, and its labels"},
      {"1 1:nan 2:1\n1 1:4\n1 2:2\n", "", "4 0|0 2", "dropped 1 of 3"},
      {"1 1:nan 2:1\n1 1:4\n1 2:2\n", "'missing': 'mean'", "2 1|4 0|0 2", "filled 1"},
      {"0:1 2:3\n1:2\n", "'columns': ['3', '1', '3']", "3 1 3|0 0 0", "libsvm"},
      {"1,4 1:5\n 2:3\n2 1:1\n", "", "5 0|0 3|1 0", "libsvm"},
      {"1 1:5#why 3:9\n2 2:3 #how\n", "", "5 0|0 3", "libsvm"},
      {"1 1:1 1:2\n", "", NULL, "f:1: column 3: \"1:2\" is not past"},
      {"1 1:1\n1 2:x\n", "", NULL, "f:2: column 2"},
      {"1 1:1\n2:1\n", "", NULL, "f:2: column 1: some rows"},
      {"1 99999999:1\n", "", NULL, "an index below 2^24"},
      {"user,item,n\n2,1,3\n0,0,1\n2,1,4\n", "'format': 'triplets'", "1 0|0 0|0 7", NULL},
      {"0 0 1\n-1 0 1\n", "'format': 'triplets'", NULL, "f:2: column 1"},
      {"0,0,3e38\n0,0,3e38\n", "'format': 'triplets'", NULL, "more than a float32"},
      {"1,1,5\n", "'format': 'triplets'", "0 0|0 5", "triplets count from 0"},
      {"%%MatrixMarket matrix\n1 1 1\n1 1 5\n", "", NULL, "f:1: a Matrix Market"},
      {"0,0\n", "'format': 'triplets'", NULL, "f:1: column 3"}};
  for (size_t index = 0; index < G_N_ELEMENTS(examples); index++)
    assert_int_equal(check(examples[index]), examples[index].rows != NULL);
}

static void an_index_and_a_header_of_numbers_are_not_trained_on(void **state) {
  (void)state;
  const char *spectra = "id,900,905,910\nu,0.5,0.25,1\nv,0.75,0.5,2\n";
  const example examples[] = {
      {",p,q\n0,7,2\n1,3,9\n0,4,6\n", "", "7 2|3 9|4 6", "column 1 is taken for row names"},
      {"\"\",\"p\"\n\"8\",7\n\"2\",3\n", "", "7|3", "column 1 is taken for row names"},
      {"Unnamed: 0,p\n5,7\n6,3\n", "", "7|3", "column 1 is taken for row names"},
      {",p\n5,7\n6,3\n", "'columns': ['1-2']", "5 7|6 3", NULL},
      {",0,1\n0,7,2\n1,3,9\n", "", "7 2|3 9", "column 1 is taken for row names"},
      {",0,1,2\n8,7,2,5\n", "", "7 2 5", "column 1 is taken for row names"},
      {",0\n4,7\n", "'missing': 'mean'", "4 0|4 7", "filled 1"},
      {",50,20\n4,7,2\n", "'header': 'true'", "7 2", "column 1 is taken for row names"},
      {"u,610.5,612,617\nv,3,1,2\nw,1,4,2\n", "", "610.5 612 617|3 1 2|1 4 2",
       "set `header: true`"},
      {spectra, "", NULL, "f:1: these numbers run on like the names of columns"},
      {spectra, "'header': 'true'", "0.5 0.25 1|0.75 0.5 2", "left out 1 text column"},
      {spectra, "'header': 'false'", "900 905 910|0.5 0.25 1|0.75 0.5 2", "left out 1 text"},
      {"ARROW1,ARROW2\n7,2\n", "", "7 2", NULL},
      {"FCS2.A,FCS3.A\n7,2\n", "", "7 2", NULL},
      {"2\n#n depth salt\n7 2 u\n", "'columns': ['salt']", "2", "labels after column 2"}};
  check_all(examples);
}

static void cells_as_spreadsheets_write_them(void **state) {
  (void)state;
  const char *codes = "code,p,q\n17,7,2\nB4,3,9\n";
  const example examples[] = {
      {"p,on\n7,TRUE\n3,false\n5,1\n", "", "7 1|3 0|5 1", "with true as 1 and false as 0"},
      {"p,on\n7,TRUE\n3,2.5\n", "", NULL, "f:3: column 2 (\"on\"): a plain number"},
      {"p,q\n7.5%,\"$3,400\"\n0,-$20\n", "", "7.5 3400|0 -20", "without its %; column 2"},
      {"p;q\n7,5 %;3,25 \u20ac\n2%;4\n", "", "7.5 3.25|2 4", "decimal commas"},
      {"p,q\n1,5\n7%,3\n", "", NULL, "f:2: column 1 (\"p\"): a plain number"},
      {"p,q\n7%,3\n0.08,5\n", "", NULL, "f:3: column 1 (\"p\"): a plain number"},
      {"p,q\n$7,3\n\u20ac8,5\n", "", "3|5", "left out 1 text column"},
      {"p,q\n$7,3\n\u20ac8,5\n", "'columns': ['p']", NULL,
       "not a finite number in the column's unit"},
      {"p,on\n7,true\n3,maybe\n5,\n", "", "7|3|5", "column 2 (\"on\") holds \"maybe\""},
      {"p;q\n7;\u20ac1,200\n", "", "7", "holds numbers in a doubtful form"},
      {"p,q\n#REF!,2\n3,9\n4,#DIV/0!\n", "", "3 9", "dropped 2 of 3 rows for missing values"},
      {"p,on\n7,44000\n3,44090\n9,44020\n2,44400\n", "", "7 44000|3 44090|9 44020|2 44400",
       "\"on\" could be dates"},
      {codes, "", NULL, "leave the column out with `exclude`"},
      {codes, "'exclude': ['code']", "7 2|3 9", NULL},
      {codes, "'columns': ['2-3'], 'exclude': ['p']", "2|9", NULL},
      {codes, "'exclude': ['cod']", NULL, "no column \"cod\""},
      {codes, "'exclude': ['1-3']", NULL, "no column holds numbers, but for those"},
      {"t\n1600000003\n1600000009\n", "", "1.6e+09|1.6e+09", "float32 rounds its values"}};
  check_all(examples);
}

#define MARKET "%%MatrixMarket matrix "

static void matrix_market(void **state) {
  (void)state;
  static const example dense[] = {
      {MARKET "array real general\n% c\n2 3\n1\n4\n2\n5\n3\n6\n", "", "1 2 3|4 5 6", NULL},
      {"\n%MatrixMarket matrix array real general\n1 2\n7\n2\n", "", "7 2", NULL},
      {MARKET "array integer symmetric\n2 2\n1\n2\n3\n", "", "1 2|2 3", NULL},
      {MARKET "array real skew-symmetric\n3 3\n1\n2\n3\n", "", "0 -1 -2|1 0 -3|2 3 0", NULL},
      {MARKET "array real general\n2 1\n1\n", "", NULL, "f:2: it announces 2 entries, and has 1"},
      {MARKET "array real general\n1 1\n1\n2\n", "", NULL, "announces 1 entries, and has 2"},
      {MARKET "array complex general\n1 1\n1 2\n", "", NULL, "f:1: a Matrix Market file of real"},
      {MARKET "array real symmetric\n2 1\n1\n", "", NULL, "must be square"},
      {MARKET "coordinate real general\n2 2 1\n3 1 5\n", "", NULL, "f:3: column 1: \"3\""},
      {MARKET "coordinate real general\n2 2 1\n1 0 5\n", "", NULL, "f:3: column 2: \"0\""},
      {MARKET "coordinate real symmetric\n2 2 1\n1 2 5\n", "", NULL, "lower triangle"}};
  static const example sparse[] = {
      {MARKET "coordinate real general\n3 3 2\n2 1 5\n1 2 .5\n", "", "0 0.5 0|5 0 0|0 0 0", NULL},
      {MARKET "coordinate pattern symmetric\r\n2 2 2\r\n2 1\r\n2 2\r\n", "", "0 1|1 1", NULL}};
  for (size_t index = 0; index < G_N_ELEMENTS(dense); index++)
    assert_false(check(dense[index]));
  for (size_t index = 0; index < G_N_ELEMENTS(sparse); index++)
    assert_true(check(sparse[index]));
}

static void other_formats_are_named_with_a_way_in(void **state) {
  (void)state;
  static const char *const cases[][4] = {
      {"a.npz", "PK\3\4", "a NumPy .npz archive", "numpy.load"},
      {"a.XLSX", "PK\3\4", "an Excel workbook", "pandas.read_excel"},
      {"a.zip", "PK\3\4", "a zip archive", "pandas.read_csv"},
      {"a", "PAR1\x15\4", "a Parquet file", "pandas.read_parquet"},
      {"a.csv", "FCS3.1    58", "an FCS file", "flowio.FlowData"},
      {"a", "ARROW1", "an Arrow (Feather) file", "pandas.read_feather"},
      {"a", "(\xb5/\xfd", "packed with zstd", "zstdcat"},
      {"a.bz2", "BZh11AY&SY", "packed with bzip2", "bzcat"},
      {"a.txt", "% c\n\n@RELATION r\n@data\n1,2\n", "an ARFF file", "scipy.io.arff"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file(cases[index][0], cases[index][1]);
    g_autoptr(GError) error = NULL;
    assert_null(read_data(cases[index][0], NULL, &error));
    assert_contains(error->message, cases[index][2]);
    assert_contains(error->message, cases[index][3]);
  }
  check((example){"PAR1,FCS3\n7,2\n", "", "7 2", NULL});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(forms_of_one_table),
      scratch_test(bad_tables_are_refused_with_their_place),
      scratch_test(keys_settle_what_is_in_doubt),
      scratch_test(esom_and_som_pak),
      scratch_test(sparse_files_stay_sparse),
      scratch_test(an_index_and_a_header_of_numbers_are_not_trained_on),
      scratch_test(cells_as_spreadsheets_write_them),
      scratch_test(matrix_market),
      scratch_test(other_formats_are_named_with_a_way_in)};
  return cmocka_run_group_tests_name("formats", tests, NULL, NULL) != 0;
}
