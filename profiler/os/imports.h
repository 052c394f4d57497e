/* Changes the pointers through which a loaded library calls other code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Also in a page that the dynamic loader has made read-only. */
void cc_overwrite(uintptr_t *slot, uintptr_t value);

/* In each library that has a wanted address. `replacement_for` gives 0 to leave an import alone. */
void cc_replace_imports(bool (*is_wanted)(uintptr_t address),
                        uintptr_t (*replacement_for)(const char *name));
