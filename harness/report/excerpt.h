/* One table or figure from result folders, for a page that someone writes by hand. */
#ifndef HARNESS_REPORT_EXCERPT_H
#define HARNESS_REPORT_EXCERPT_H

#include "harness/config/document.h"

/* The keys of a request. */
extern const option excerpt_schema;

/* Appends the Markdown that `request` asks for. A figure's file is drawn only if `draw` is set. */
bool write_excerpt(GString *out, const document *request, bool draw, GError **error);

#endif
