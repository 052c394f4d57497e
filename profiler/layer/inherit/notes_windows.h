/* The notes' files on Windows, and the statuses in them. */
#pragma once

#include "layer/inherit/notes.h"

/* Added to the exit code of a crash. pytest/corcheck/base/statuses.py is the other side. */
#define CC_CRASHED (INT64_C(1) << 32)

/* False if nothing says where notes go. */
bool cc_notes_are_wanted(void);
/* Makes this process's file, and keeps it open. */
bool cc_notes_create(void);
/* Whether the harness has written to the file by which it asks for this process's threads. */
bool cc_is_roll_call_asked(void);
