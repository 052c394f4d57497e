/* musl's own file, as it lies in memory. These call nothing, so a library that stands in front of
 * the C library can use them before it has found a single function. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cc_musl_image {
    uintptr_t base;
    const uint8_t *code;
    size_t code_size;
    const ElfW(Sym) * symbols;
    size_t symbol_count;
    const char *names;
} cc_musl_image;

cc_musl_image cc_musl(void);
/* The address of a function that musl exports, or 0. */
uintptr_t cc_musl_function(const char *name);
/* Whether some thread is inside dlopen, and holds the loader's lock. */
bool cc_musl_is_loading(void);
