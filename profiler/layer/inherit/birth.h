/* The first notes of a .NET process: its command, its runtime, and its profiler variables. These
 * may be longer than a cc_note. One thread at a time may call them. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    CC_LONGEST_TEXT = 4096
};

/* The command's words come one by one, and then its note is written. */
void cc_birth_add_word(const char *word, bool names_a_file);
void cc_birth_note_command(pid_t group);

/* A note whose one field is `text`, in hexadecimal. */
void cc_note_long_text(const char *kind, const char *text);
/* Of NAME=VALUE, if that may decide which profiler loads. */
void cc_birth_note_variable(const char *variable);
