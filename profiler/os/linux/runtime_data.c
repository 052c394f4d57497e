#include "os/runtime_data.h"

#include <link.h>

#include "base/pattern.h"
#include "os/linux/libc.h"

static cc_code_range segment_of(const struct dl_phdr_info *object, size_t index, ElfW(Word) flag)
{
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & flag))
        return (cc_code_range){0};
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    return (cc_code_range){start, start + segment->p_memsz};
}

typedef struct search {
    cc_data_visitor *visit;
    void *context;
} search;

static int look_at(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const search *asked = context;
    /* A single-file app has the runtime in the program itself, which has no name here. */
    if (*object->dlpi_name && !cc_patterns_match("*/libcoreclr.so", object->dlpi_name))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        cc_code_range code = segment_of(object, i, PF_X);
        for (size_t j = 0; code.end != 0 && j < object->dlpi_phnum; j++)
            asked->visit(segment_of(object, j, PF_W), code, asked->context);
    }
    return 0;
}

void cc_each_runtime_data(cc_data_visitor *visit, void *context)
{
    cc_each_object(look_at, &(search){visit, context});
}
