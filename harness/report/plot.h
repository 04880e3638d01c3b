/* Figures: each is a gnuplot script that holds its own data, and the SVG and PDF that it draws. */
#ifndef HARNESS_REPORT_PLOT_H
#define HARNESS_REPORT_PLOT_H

#include "harness/report/page.h"

/* Both write `folder`/<id>.gp, and return whether gnuplot drew it. */

/* The rows of `numbers` along x, and a line or a bar for each column. */
bool plot_table(const table *numbers, const char *kind, const char *folder);
/* A panel for each of `drawings`: [{title, rows: [[x, y]], nodes: [[x, y]]}]. */
bool plot_maps(const char *id, const json_t *drawings, const char *folder);

#endif
