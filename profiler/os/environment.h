/* The variables that name a profiler's library, on any version of the runtime. */
#pragma once

/* Null ends the list. */
extern const char *const cc_profiler_path_variables[];

/* Changes to `to` each of them that names the file `from`. Does nothing if either is null. */
void cc_redirect_profiler_path(const char *from, const char *to);
