#include "os/runtime_data.h"

#include <link.h>

#include "base/buffer.h"
#include "base/pattern.h"
#include "os/libc.h"
#include "os/loader.h"

typedef struct code_pointer {
    uintptr_t *place;
    uintptr_t value;
    cc_code_range code; /* of the library that it belongs to */
} code_pointer;

static cc_code_range segment_of(const struct dl_phdr_info *object, size_t index, ElfW(Word) flag)
{
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & flag))
        return (cc_code_range){0};
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    return (cc_code_range){start, start + segment->p_memsz};
}

static bool is_in(cc_code_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* It reads between variables too, which a sanitizer would not allow. */
__attribute__((no_sanitize("address"))) static void
list_pointers(cc_code_range data, cc_code_range code, cc_buffer *pointers)
{
    const uintptr_t word = sizeof(uintptr_t);
    for (uintptr_t at = (data.start + word - 1) & -word; at + word <= data.end; at += word) {
        code_pointer found = {(uintptr_t *)at, *(volatile uintptr_t *)at, code};
        if (is_in(code, found.value))
            cc_buffer_append(pointers, &found, sizeof found);
    }
}

static int look_at(struct dl_phdr_info *object, size_t size, void *pointers)
{
    (void)size;
    /* A single-file app has the runtime in the program itself, which has no name here. */
    if (*object->dlpi_name && !cc_patterns_match("*/libcoreclr.so", object->dlpi_name))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        cc_code_range code = segment_of(object, i, PF_X);
        for (size_t j = 0; code.end != 0 && j < object->dlpi_phnum; j++)
            list_pointers(segment_of(object, j, PF_W), code, pointers);
    }
    return 0;
}

uintptr_t *cc_runtime_pointer_changed_by(bool (*change)(void *context), void *context)
{
    cc_buffer pointers = {0};
    cc_each_object(look_at, &pointers);
    bool comparable = change(context) && !pointers.failed;
    uintptr_t *changed = NULL;
    size_t count = 0;
    for (size_t i = 0; comparable && i < CC_COUNT(&pointers, code_pointer); i++) {
        const code_pointer *each = &CC_ITEMS(&pointers, code_pointer)[i];
        if (*each->place != each->value && is_in(each->code, *each->place)) {
            changed = each->place;
            count++;
        }
    }
    cc_buffer_free(&pointers);
    return count == 1 ? changed : NULL;
}
