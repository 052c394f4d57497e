/* The process's native modules, in a list of our own. Reading Windows' list takes the loader lock,
 * and a callback that waited for that could deadlock where the profiler alone would not. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cc_module {
    const char *path;
    _Atomic uintptr_t base; /* 0 while it is not loaded */
    size_t size;
} cc_module;

/* In the order of their first loads, the program first. Only the first call takes the loader lock,
 * and from then on the calling library stays loaded. */
size_t cc_modules(const cc_module **modules);

/* The DLL of that name, which from now on stays loaded; null if it is not loaded. */
void *cc_pinned_module(const wchar_t *name);

/* `changed` runs under the loader lock: after a load, before the DllMain of what has loaded; and at
 * an unload. There is room for one. */
void cc_on_module_change(void (*changed)(void));
/* Where the loader keeps the function that it calls as a DLL's DllMain. Hold the loader lock. */
uintptr_t *cc_entry_point_of(uintptr_t base);
