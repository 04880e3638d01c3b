/* Clean-up that happens even after `kill -9`. A guard is a small shell that waits on a pipe from
 * this program, and acts if the pipe closes before it has been dismissed. */
#ifndef HARNESS_BASE_GUARD_H
#define HARNESS_BASE_GUARD_H

#include "harness/base/base.h"

typedef struct guard guard;

/* Replaces the XXXXXX that ends `path`, so that nothing has that name yet. The caller then makes a
 * file or a folder there, and the guard removes it. So it never exists unguarded. */
guard *guard_new_path(char *path);
/* Ends a process group. A launcher first gets a SIGTERM, and some seconds to remove its files. */
guard *guard_process_group(GPid leader, bool is_launcher);
/* Frees it, and it does nothing. */
void guard_dismiss(guard *self);

/* From here on, SIGINT, SIGTERM and SIGHUP make every guard act, and end the program with
 * EXIT_INTERRUPTED. */
void guard_exit_on_signals(void);
/* Gives those three signals this handler. SIGHUP stays ignored under nohup. */
void handle_stop_signals(void (*handler)(int), int flags);

#endif
