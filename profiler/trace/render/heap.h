/* The heap view: docs/heap.md describes it. */
#pragma once

#include <stdio.h>

#include "trace/reader.h"

/* `options` ends with null, and may hold "json", "gc=N", "lines=N", "types=PATTERNS" and
 * "follow=ADDRESS". Returns null, or why the view cannot be shown. */
const char *cc_show_heap(const cc_trace *trace, FILE *out, char *const *options);
