/* A DLL's imports and exports, one at a time. */
#pragma once

#include <stddef.h>

#include "os/imports.h"

/* `name` is null for an import by number. `slot` has the function's address. */
typedef void cc_import_visitor(const char *name, uintptr_t *slot, void *context);

void cc_each_import(uintptr_t base, cc_import_visitor *visit, void *context);

/* The name of the export that has this place among those with names; null past the last. */
const char *cc_export_numbered(uintptr_t base, size_t place, uintptr_t *offset);
