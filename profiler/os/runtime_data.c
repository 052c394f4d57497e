#include "os/runtime_data.h"

#include "base/buffer.h"

typedef struct code_pointer {
    uintptr_t *place;
    uintptr_t value;
    cc_code_range code; /* of the library that it belongs to */
} code_pointer;

static bool is_in(cc_code_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* It reads between variables too, which a sanitizer would not allow. */
__attribute__((no_sanitize("address"))) static void
list_pointers(cc_code_range data, cc_code_range code, void *pointers)
{
    const uintptr_t word = sizeof(uintptr_t);
    for (uintptr_t at = (data.start + word - 1) & -word; at + word <= data.end; at += word) {
        code_pointer found = {(uintptr_t *)at, *(volatile uintptr_t *)at, code};
        if (is_in(code, found.value))
            cc_buffer_append(pointers, &found, sizeof found);
    }
}

uintptr_t *cc_runtime_pointer_changed_by(bool (*change)(void *context), void *context)
{
    cc_buffer pointers = {0};
    cc_each_runtime_data(list_pointers, &pointers);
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
