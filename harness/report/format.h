/* Figures as text. */
#ifndef HARNESS_REPORT_FORMAT_H
#define HARNESS_REPORT_FORMAT_H

#include "harness/report/figure.h"

typedef struct {
  const char *name, *heading;
  const char *unit;    /* for an axis that several metrics share */
  const char *meaning; /* for the note under a table */
  double factor;       /* from the figure to the unit of the heading */
  bool logarithmic;
} metric_style;

const metric_style *style_of(const char *metric);

/* In the unit of its heading, with no more digits than it can claim. */
char *format_value(figure of, const char *metric);
/* Its interval or its spread over seeds, or an empty string. */
char *format_error(figure of);
/* A letter for each mark, or a word for each, or the legend of the letters. */
char *format_marks(unsigned marks);
char *format_mark_words(unsigned marks);
char *format_legend(unsigned marks);
/* "tweets (stand-in, dense)". */
char *format_data(const json_t *data);

#endif
