/* The variables that name a profiler's library. The runtime reads the DOTNET_ ones from .NET 11 on.
 */
#pragma once

/* Null ends the list. */
extern const char *const cc_profiler_path_variables[];

/* Changes to `to` each of them that names the file `from`. Does nothing if either is null. */
void cc_redirect_profiler_path(const char *from, const char *to);
