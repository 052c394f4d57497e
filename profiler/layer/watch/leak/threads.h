/* The threads that the subject has started. One is held until it has ended, and has been joined or
 * detached. */
#pragma once

#include <stdbool.h>

bool cc_subject_runs_threads(void);
