/* What the probe and the stopwatch tell the harness: lines "PID KIND FIRST SECOND", which all
 * processes of a run append to the file CORCHECK_NOTES. Times are of the monotonic clock, in ns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if no file is named. */
bool notes_open(void);
/* Keeps errno. */
void notes_add(const char *kind, uint64_t first, uint64_t second);
