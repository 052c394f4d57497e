#include "os/fresh_start.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "os/memory.h"

extern __attribute__((visibility("hidden"))) const ElfW(Ehdr) own_header __asm__("__ehdr_start");

unsigned cc_fresh_starts;

static atomic_bool has_retired;
static void *first_values;

typedef struct extent {
    uintptr_t start, end;
} extent;

/* The last writable segment, less what the loader has made read-only. */
static extent own_variables(void)
{
    uintptr_t base = (uintptr_t)&own_header, sealed = 0;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + own_header.e_phoff);
    extent found = {0};
    for (const ElfW(Phdr) *each = segments; each < segments + own_header.e_phnum; each++) {
        extent here = {base + each->p_vaddr, base + each->p_vaddr + each->p_memsz};
        if (each->p_type == PT_LOAD && each->p_flags & PF_W)
            found = here;
        if (each->p_type == PT_GNU_RELRO)
            sealed = here.end;
    }
    return (extent){found.start > sealed ? found.start : sealed, found.end};
}

void cc_start_afresh(void)
{
    extent variables = own_variables();
    size_t size = variables.end - variables.start;
    if (!first_values) {
        first_values = cc_pages_take(size);
        if (first_values)
            memcpy(first_values, (void *)variables.start, size);
    } else if (has_retired) {
        unsigned starts = cc_fresh_starts;
        memcpy((void *)variables.start, first_values, size);
        /* The compiler cannot see that the copy has changed any variable. */
        atomic_signal_fence(memory_order_seq_cst);
        cc_fresh_starts = starts + 1;
    }
}

void cc_retire(void)
{
    has_retired = true;
}

void cc_outlast_fresh_starts(const void *variable, size_t size)
{
    if (first_values)
        memcpy((char *)first_values + ((uintptr_t)variable - own_variables().start), variable,
               size);
}
