/* The witness's notes: a file of lines for each .NET process, which docs/trace-format.md describes.
 *
 * All of this may run in a signal handler, on a small stack, or between vfork and exec. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    CC_NOTE_SIZE = 400
};

/* One line. What does not fit is cut off, and a line feed becomes a space. */
typedef struct cc_note {
    char text[CC_NOTE_SIZE];
    size_t size;
} cc_note;

/* Reads where the notes go. Until then, and if nothing says so, no file opens. */
void cc_notes_start(void);
/* Opens the file about `process` whose name ends with `suffix`; -1 on failure. */
int cc_notes_open(pid_t process, const char *suffix, int flags);

/* A note starts with its kind and the time. */
cc_note cc_note_of(const char *kind);
void cc_note_number(cc_note *note, int64_t number);
void cc_note_text(cc_note *note, const char *text);
/* Adds the note to the file of `process`, if that is a .NET process. Keeps errno. */
void cc_note_write(cc_note *note, pid_t process);

/* The file of "process 0" is for what may concern any process. */
#define CC_ANY_PROCESS 0

/* The C library's function of this name, which the witness stands in front of. */
#define CC_NEXT(name) ((__typeof__(&(name)))cc_next_function(&next_##name, #name))
uintptr_t cc_next_function(_Atomic uintptr_t *known, const char *name);
int cc_real_sigaction(int number, const struct sigaction *action, struct sigaction *earlier);
