/* Name patterns: `*` is any text and `?` any one character. Nothing else is special, because
 * method names are full of brackets. */
#pragma once

#include <stdbool.h>

/* Whether the whole of `name` matches any line of `patterns`, which may be null. */
bool cc_patterns_match(const char *patterns, const char *name);

bool cc_starts_with(const char *text, const char *prefix);
const char *cc_file_name(const char *path);
/* For a path that is known to be Windows', and so may be relative or have both kinds of slash. */
const char *cc_windows_file_name(const char *path);
