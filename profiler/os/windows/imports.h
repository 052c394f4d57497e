/* A DLL's imports, one at a time. */
#pragma once

#include "os/imports.h"

/* `name` is null for an import by number. `slot` has the function's address. */
typedef void cc_import_visitor(const char *name, uintptr_t *slot, void *context);

void cc_each_import(uintptr_t base, cc_import_visitor *visit, void *context);
