/* One table or figure from result folders, for a page or a paper that someone writes by hand. */
#ifndef HARNESS_REPORT_EXCERPT_H
#define HARNESS_REPORT_EXCERPT_H

#include "harness/config/document.h"
#include "harness/results/results.h"

/* The keys of a request. */
extern const option excerpt_schema;

/* Where a request has a `figure`, Markdown and LaTeX show it, and the others give its numbers. */
typedef enum { EXCERPT_MARKDOWN, EXCERPT_LATEX, EXCERPT_CSV, EXCERPT_TERMINAL } excerpt_format;

/* As results_read, with a notice of any cells that the folders hold and no table can show. */
results *read_for_excerpts(char **folders, GError **error);

/* Appends what `request` asks for. A figure's file is drawn only if `draw` is set. */
bool write_excerpt(GString *out, const document *request, excerpt_format format, bool draw,
                   GError **error);

/* Replaces the file in one step, in a folder that it makes if need be. A link to the file stays a
 * link, and its permissions stay. */
bool save_users_file(const char *path, const char *bytes, size_t length, GError **error);

/* Appends a line for each table and figure: the flags that ask for it, and its title. */
void list_excerpts(GString *out, const results *all);

#endif
