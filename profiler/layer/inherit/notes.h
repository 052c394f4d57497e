/* The witness's notes: a file of lines for each .NET process, which docs/trace-format.md describes.
 *
 * All of this may run in a signal handler, on a small stack, or between vfork and exec. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    CC_NOTE_SIZE = 400,
    CC_LONGEST_NUMBER = 20,
};

/* One line. What does not fit is cut off, and a line feed becomes a space. */
typedef struct cc_note {
    char text[CC_NOTE_SIZE];
    size_t size;
} cc_note;

/* A note starts with its kind and the time. */
cc_note cc_note_of(const char *kind);
void cc_note_number(cc_note *note, int64_t number);
void cc_note_text(cc_note *note, const char *text);
/* Adds the note to the file of `process`, if that is a .NET process. Keeps errno. */
void cc_note_write(cc_note *note, pid_t process);

/* The file of "process 0" is for what may concern any process. */
#define CC_ANY_PROCESS 0

/* Writes no terminator, and returns the end. */
char *cc_put_number(char *out, int64_t number);

/* Each system has its own of these two. The first reads where the notes go: until then, and if
 * nothing says so, none is written. The second takes whole lines. */
void cc_notes_start(void);
void cc_notes_append(pid_t process, const char *lines, size_t size);
