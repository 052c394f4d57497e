/* Text that lies in a trace, and so has no terminator. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cc_text {
    const char *start;
    size_t size;
} cc_text;

cc_text cc_text_of(const char *terminated);
bool cc_text_equal(cc_text a, cc_text b);
/* Removes `prefix` from the text, if the text starts with it. */
bool cc_text_skip(cc_text *text, const char *prefix);
/* Removes and returns what comes before the first `separator`, or all if there is none. */
cc_text cc_text_take(cc_text *text, char separator);
/* The value of "0x1f". */
uint64_t cc_text_hex(cc_text text);
