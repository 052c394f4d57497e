/* For what gives out a function's address after its DLL has loaded. */
#pragma once

#include "layer/watch/routes.h"
#include "os/stacks/libraries.h"

/* What `importer` is to call in place of `address`, which is often the same. `name` may be null. */
uintptr_t cc_routed_address(uintptr_t address, const char *name, const cc_library *importer);
/* Whether it is such a replacement. */
bool cc_is_routed(uintptr_t address);
