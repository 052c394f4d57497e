/* A libgcc that was built for glibc 2.35 or later finds unwind tables with this function. */
#include <link.h>
#include <stdint.h>

#include "host/compat/compat.h"

/* The start of glibc's struct dl_find_object on x64. */
struct found_object {
    unsigned long long flags;
    uintptr_t start, end;
    void *link_map;
    uintptr_t unwind_index;
};

typedef struct search {
    uintptr_t address;
    struct found_object *result;
} search;

static int look_in(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const search *wanted = context;
    struct found_object found = {0};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            found.unwind_index = start;
        if (segment->p_type == PT_LOAD && wanted->address - start < segment->p_memsz) {
            found.start = start;
            found.end = start + segment->p_memsz;
        }
    }
    *wanted->result = found;
    return found.end != 0;
}

int _dl_find_object(void *address, struct found_object *result)
{
    return dl_iterate_phdr(look_in, &(search){(uintptr_t)address, result}) ? 0 : -1;
}
