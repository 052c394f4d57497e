/* The threads that the subject has started. One is held until it has ended, and has been let go:
 * joined or detached, or on Windows had its handle closed. Its ID is what those calls take. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool cc_subject_runs_threads(void);
/* The system's thread pool works for the subject, which from now on counts as running threads. */
void cc_note_use_of_pool(void);

/* The rest is for each system's wrappers. */

typedef struct cc_started cc_started;

typedef struct cc_thread_work {
    void *(*run)(void *);
    void *argument;
} cc_thread_work;

/* How a finding says that of some threads. */
extern const char *cc_never_let_go;

/* The creator calls these around the real call. Null if the thread cannot be followed. */
cc_started *cc_thread_starting(cc_thread_work work, bool is_joinable);
/* `id` points to the ID, and is null if the thread did not start. */
void cc_thread_started(cc_started *known, const void *id);

/* The thread calls these. `id` is 0 if it cannot know its own. */
cc_thread_work cc_thread_begins(cc_started *known, uintptr_t id);
void cc_thread_ends(cc_started *known);

/* Before a call that lets a thread go, since afterwards a new thread may have the ID. */
cc_started *cc_find_joinable(uintptr_t id);
/* After that call, with its `error`, which it returns. It takes null. */
int cc_let_go(cc_started *known, int error);
