/* The symbols that a library defines: all of them, or the exported ones if it is stripped or a DLL.
 */
#pragma once

#include <stddef.h>

#include "os/stacks/libraries.h"

typedef struct cc_defined {
    const char *name;
    uintptr_t offset;
    size_t variable_size; /* 0 for a function, and if it is not known */
} cc_defined;

typedef void cc_symbol_visitor(void *context, cc_defined symbol);

void cc_each_symbol(const cc_library *library, cc_symbol_visitor *visit, void *context);
