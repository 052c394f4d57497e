/* A thread's native stack, and what it shows of why the process is ending. One thread at a time may
 * call these, and each result lasts until the next call. */
#pragma once

#include "layer/inherit/thread_notes.h"
#include "os/windows/process/last_moments.h"

typedef struct cc_scene {
    cc_native_stack stack;  /* from where the exception was raised, if there is one */
    cc_exception exception; /* that the thread is still handling */
    bool is_aborting;
    bool is_at_ctrl_c;
    bool has_foreign_frame;
    bool may_catch; /* a foreign frame has a handler */
} cc_scene;

/* Neither the runtime's, nor ours, nor the system's or a language's. */
bool cc_is_foreign_library(const char *path);

/* From these registers, or else the caller's. */
const cc_scene *cc_survey(const cc_registers *registers);
/* With no search for an exception. */
const cc_scene *cc_survey_from(const cc_registers *registers);

/* Lists the native modules, by which the harness finds each address's library. */
void cc_note_modules(void);
void cc_note_module_at(uintptr_t base);

/* One thread at a time describes itself, between these two. */
void cc_portrait_begin(void);
void cc_portrait_end(void);
