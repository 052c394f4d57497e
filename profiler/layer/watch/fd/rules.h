/* The `fd` rules: whether a descriptor is the subject's to close. */
#pragma once

#include <stdbool.h>

/* Before the subject closes a descriptor with the function `by`. Returns false if the descriptor is
 * to stay open, which can only be if `can_refuse`. Keeps errno. */
bool cc_subject_closes(int file, const char *by, bool can_refuse);
/* Before anybody else does. */
void cc_other_closes(int file);

/* Managed code has found a way to call the subject, and so to hand it a descriptor. */
void cc_managed_code_can_call(void);
