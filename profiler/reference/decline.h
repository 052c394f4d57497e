/* Answers chosen GC callbacks with E_NOTIMPL, which is legal, and logs each such answer. */
#pragma once

#include <stdbool.h>

/* `names` is a list with commas between, in which * is any text; null is none. Returns false,
 * having logged why, if one of them names no callback that COR_PRF_MONITOR_GC adds. */
bool cc_decline(const char *names);
