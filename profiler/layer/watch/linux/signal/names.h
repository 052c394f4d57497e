/* What the signal rules know of each signal by its number. */
#pragma once

#include <stdbool.h>

/* Such as "SIGPROF" or "SIGRTMIN+3". */
const char *cc_signal_name(int number);
/* Whether a thread gets it for what it has itself just done, and not at an arbitrary point. */
bool cc_is_crash_signal(int number);

/* Call it once, before all else here. */
void cc_signal_names_start(void);
