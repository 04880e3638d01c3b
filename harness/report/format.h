/* Figures as text. */
#ifndef HARNESS_REPORT_FORMAT_H
#define HARNESS_REPORT_FORMAT_H

#include "harness/report/figure.h"

/* In the unit of its heading, with no more digits than it can claim. */
char *format_value(figure of, const quantity *what);
/* Its interval or its spread over seeds, or an empty string. */
char *format_error(figure of, const quantity *what);
/* A letter for each mark, or a word for each, or the legend of the letters. */
char *format_marks(unsigned marks);
char *format_mark_words(unsigned marks);
char *format_legend(unsigned marks);
/* "tweets (stand-in, dense)". */
char *format_data(const cell_data *data);

/* Quoted for a shell, where it needs to be. */
const char *as_argument(const char *name);

/* As append_item, but an empty part adds nothing. */
void append_part(GString *list, const char *separator, const char *part);

#endif
