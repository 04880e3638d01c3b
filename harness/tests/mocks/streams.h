/* A CUDA runtime whose devices are host memory, and whose streams put work off for as long as CUDA
 * allows: it runs only when the host waits for it, or for something that waits for it. So a missing
 * event gives wrong sums. A call that CUDA would refuse ends the process.
 *
 * MOCK_GPUS is the number of devices. Those in the same run of MOCK_PEERS can see each other.
 * An allocation on a device fails if it is of MOCK_REFUSED_BYTES. */
#ifndef HARNESS_TESTS_MOCKS_STREAMS_H
#define HARNESS_TESTS_MOCKS_STREAMS_H

#include <stddef.h>

int mock_device_count(void);
int mock_selected_device(void);
/* Queues `run`, with a copy of `bytes` of `argument`. */
void mock_queue(void *stream, void (*run)(const void *argument), const void *argument,
                size_t bytes);
/* Runs what is queued, without counting as a wait of the host's. */
void mock_finish(void *stream);
/* Appends a line to the file `calls`, if the test has made one. */
void mock_note(const char *call);

#endif
