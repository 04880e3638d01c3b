/* A report before it has a format. All text in it is plain; each writer escapes it its own way. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include "harness/report/figure.h"

typedef struct {
  char *text, *error, *marks; /* the last two are empty beside plain text */
  const quantity *quantity;   /* NULL for plain text */
  figure figure;
  bool leads; /* it names a row that is the best of a ranking */
} table_cell;

typedef struct {
  char *band; /* a heading over neighbouring columns; may be empty */
  char *heading;
  bool numeric;
  unsigned stated_marks; /* those that its band or heading puts in words */
} table_column;

/* Something that a ranking lacks. Its note is "START NAME: REASON.", and gaps that differ only in
 * their names share one. All are interned. */
typedef struct {
  const char *start, *name, *reason;
  const char *row, *heading; /* where it is; the heading is NULL for a whole row */
} table_gap;

/* The first column names the rows. */
typedef struct {
  char *id; /* safe as a file name */
  char *title;
  GArray *columns, *cells;
  GPtrArray *notes;        /* on this table alone */
  GPtrArray *legend;       /* what its quantities, intervals and marks mean in any table */
  const char *answer;      /* a sentence that an excerpt starts with; interned or NULL */
  bool ranked;             /* rows with the same name follow each other, best first */
  LIST_OF(table_gap) gaps; /* if ranked, these explain its absent figures */
} table;

table *table_new(const char *id, const char *title);
void table_free(table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

void table_add_column(table *self, const char *band, const char *heading, bool numeric);
/* Cells are added row by row. */
void table_add_text(table *self, const char *text);
void table_add_figure(table *self, figure value, const quantity *what);
/* For the row whose name was just added. */
void table_mark_leader(table *self);
/* An empty or repeated note is dropped. */
void table_add_note(table *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_add_legend(table *self, const char *text);
/* Adds the notes and the legend that its figures and its gaps call for. */
void table_explain(table *self);
/* For a page that explains its marks once. */
void table_drop_legend(table *self);

static inline guint table_rows(const table *self) {
  return self->cells->len / MAX(self->columns->len, 1);
}

static inline const table_column *table_column_at(const table *self, guint index) {
  return &g_array_index(self->columns, table_column, index);
}

static inline const table_cell *table_cell_at(const table *self, guint row, guint index) {
  return &g_array_index(self->cells, table_cell, row * self->columns->len + index);
}

/* How many columns from `first`, and before `end`, are under its band. */
guint table_band_span(const table *self, guint first, guint end);
bool table_has_bands(const table *self);
/* Its notes or its legend, as one paragraph; and both together. */
char *paragraph_of(const GPtrArray *sentences);
char *table_notes(const table *self);

typedef enum {
  BLOCK_HEADING,
  BLOCK_PARAGRAPH,
  BLOCK_ITEM,
  BLOCK_TABLE,
  BLOCK_FIGURE,
  BLOCK_CONTENTS /* links to the later headings that have an anchor; it ends the first screen */
} block_kind;

/* What a block is on the first screen. A summary that is too long gives up the last ones first. */
typedef enum {
  ROLE_PLAIN,
  ROLE_PAPER,
  ROLE_FINDING,
  ROLE_TALLY,
  ROLE_CITATION,
  ROLE_REASON,
  ROLE_OTHER_REASON,
  ROLE_TABLE
} block_role;

typedef struct {
  block_kind kind;
  int level;    /* of a heading, from 1 */
  char *text;   /* of a heading, a paragraph or a list's item */
  table *table; /* a figure's has its id, caption and notes, and its files are figures/<id>.* */
  block_role role;
  /* Interned or NULL, and safe as ids: a heading's own name, and that of what a text leads to. */
  const char *anchor, *link;
  const char *verdict; /* the name of the one with which a finding starts, or NULL */
} block;

/* A page is an array of blocks. It takes over the tables that are added. */
GArray *page_new(void);
/* Returns the block, which may move when another is added. */
block *page_add_text(GArray *page, block_kind kind, int level, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
block *page_add_table(GArray *page, block_kind kind, table *added);

static inline const block *page_block(const GArray *page, guint index) {
  return &g_array_index(page, block, index);
}

/* Whether there is a block at `index`, and it is an item of a list. */
static inline bool page_is_item(const GArray *page, guint index) {
  return index < page->len && page_block(page, index)->kind == BLOCK_ITEM;
}

#endif
