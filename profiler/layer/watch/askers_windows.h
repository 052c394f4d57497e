/* Whether the subject has asked for something itself, or a DLL of Windows' needs it for its own
 * ends while it works for the subject. */
#pragma once

#include "os/stacks/libraries.h"
#include "os/stacks/unwinder.h"

static inline const cc_library *cc_library_with(uintptr_t address)
{
    return &cc_libraries[cc_known_library_at(address)];
}

/* True if nothing but C and C++ runtimes lies between the subject and the layer. */
bool cc_is_subjects_own(cc_approach approach);
/* Whether the DLL's file has that name, which is in lower case. */
bool cc_is_named(const cc_library *library, const char *name);
