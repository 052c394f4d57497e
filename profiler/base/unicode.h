/* Between the runtime's UTF-16 and our UTF-8.
 *
 * A .NET string may hold half of a surrogate pair. It is kept, as three bytes like any other
 * code unit, and it is left to whoever prints the text to escape it. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

#define CC_NOT_A_CHARACTER UINT32_MAX

void cc_append_utf16_as_utf8(cc_buffer *out, const uint16_t *units, size_t count);
/* Appends the code units and a terminating zero. A malformed byte becomes U+FFFD. */
void cc_append_utf8_as_utf16(cc_buffer *out, const char *text);
/* The number of code units before the first zero, but at most `limit`. */
size_t cc_utf16_length(const uint16_t *units, size_t limit);

/* Reads the character at *at, before `end`, and steps over it. Steps over one byte and returns
 * CC_NOT_A_CHARACTER if it is malformed. */
uint32_t cc_utf8_next(const char **at, const char *end);
