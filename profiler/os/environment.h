/* The process's environment variables. */
#pragma once

/* In UTF-8, or null if it is not set. The text lasts as long as the library that asks. */
const char *cc_variable(const char *name);
void cc_set_variable(const char *name, const char *value);

/* Those that name a profiler's library, on any version of the runtime. Null ends the list. */
extern const char *const cc_profiler_path_variables[];

/* Changes to `to` each of them that names the file `from`. Does nothing if either is null. */
void cc_redirect_profiler_path(const char *from, const char *to);
