/* What a program needs in order to start .NET's host, which takes text as the system has it. */
#pragma once

#include <stdbool.h>

/* The names of files in an installation. */
extern const char cc_dotnet_file[], cc_hostfxr_file[];

/* Windows calls a library's DllMain as a part of the load. Elsewhere the runtime does. */
extern const bool cc_loader_calls_dll_main;

/* Ends the process, and runs no destructor of any library. So it needs no lock of the loader's. */
_Noreturn void cc_end_at_once(int status);

/* The program's arguments in UTF-8, given those of `main`. Null if memory is short. */
const char **cc_arguments(int *count, const char **given);
/* Whether `path`, the first of them, names a program that is called `dotnet`. */
bool cc_is_dotnet(const char *path);

/* Each result lasts as long as the process, and is null if memory is short. */
const void *cc_system_text(const char *text);
/* Also with the system's own separators. */
const void *cc_system_path(const char *path);
