#include "layer/watch/mem/accesses.h"

#include <string.h>

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/heap.h"
#include "layer/watch/mem/marks.h"
#include "layer/watch/mem/statics.h"

static inline bool is_watched(const void *address)
{
    return cc_is_in_arena(address) || cc_may_be_destroyed(address);
}

/* How many bytes from there on belong to a live block. */
static size_t room_at(cc_slot slot, const uint8_t *address)
{
    const cc_block *block = slot.block;
    bool is_inside =
        block && block->state & CC_BLOCK_LIVE && (size_t)(address - block->start) < block->size;
    return is_inside ? (size_t)(block->start + block->size - address) : 0;
}

/* Opens what is closed of the range, and returns how much of it leaves other blocks unharmed. */
static size_t contain(cc_slot slot, const uint8_t *start, size_t size)
{
    size_t in_slot = slot.block ? (size_t)(slot.start + slot.size - start) : 0;
    size = size < in_slot ? size : in_slot;
    for (size_t done = 0; done < size; done += cc_arena.page_size)
        cc_heap_contain(start + done);
    if (size > 0)
        cc_heap_contain(start + size - 1);
    return size;
}

static size_t check_range(const void *start, size_t size, const char *function, const char *verb)
{
    if (size == 0)
        return 0;
    cc_misuse misuse = {.actor = function, .verb = verb};
    if (!cc_is_in_arena(start)) {
        cc_statics_check_use(start, misuse);
        return size;
    }
    cc_slot slot = cc_slot_at(start);
    size_t room = room_at(slot, start);
    if (size <= room)
        return size;
    misuse.stack = cc_stack_here();
    misuse.contained = !cc_is_junk_pointer(start);
    cc_heap_report_access((const uint8_t *)start + room, misuse);
    return contain(slot, start, size);
}

/* The layer's own copies and scans are no news. */
static inline bool needs_check(const void *address)
{
    return is_watched(address) && !(cc_current_thread && cc_current_thread->working);
}

static inline size_t readable(const void *start, size_t size, const char *function)
{
    return needs_check(start) ? check_range(start, size, function, "read") : size;
}

static inline size_t writable(void *start, size_t size, const char *function)
{
    return needs_check(start) ? check_range(start, size, function, "wrote") : size;
}

static cc_libc_memcpy *next_memcpy, *next_memmove;
static cc_libc_memset *next_memset;
static cc_libc_memcmp *next_memcmp;
static cc_libc_strlen *next_strlen;
static cc_libc_strcpy *next_strcpy;

static void *check_memcpy(void *to, const void *from, size_t size)
{
    return next_memcpy(to, from, readable(from, writable(to, size, "memcpy()"), "memcpy()"));
}

static void *check_memmove(void *to, const void *from, size_t size)
{
    return next_memmove(to, from, readable(from, writable(to, size, "memmove()"), "memmove()"));
}

static void *check_memset(void *to, int byte, size_t size)
{
    return next_memset(to, byte, writable(to, size, "memset()"));
}

/* Many compare a prefix with a string that may be shorter. Only what decides it counts as read. */
static int check_memcmp(const void *one, const void *other, size_t size)
{
    const uint8_t *sides[] = {one, other};
    size_t safe = size;
    for (size_t i = 0; i < CC_LENGTH(sides); i++) {
        size_t room = cc_is_in_arena(sides[i]) ? room_at(cc_slot_at(sides[i]), sides[i]) : size;
        safe = room < safe ? room : safe;
    }
    int order = safe < size ? next_memcmp(one, other, safe) : 0;
    if (order != 0)
        return order;
    return next_memcmp(one, other, readable(one, readable(other, size, "memcmp()"), "memcmp()"));
}

static size_t checked_length(const char *text, const char *function)
{
    if (!needs_check(text))
        return next_strlen(text);
    readable(text, 1, function);
    size_t room = cc_is_in_arena(text) ? room_at(cc_slot_at(text), (const uint8_t *)text) : 0;
    size_t length = room > 0 ? strnlen(text, room) : next_strlen(text);
    if (room > 0 && length == room)
        readable(text, room + 1, function);
    return length;
}

static size_t check_strlen(const char *text)
{
    return checked_length(text, "strlen()");
}

static char *check_strcpy(char *to, const char *from)
{
    if (!needs_check(to) && !needs_check(from))
        return next_strcpy(to, from);
    size_t size = writable(to, checked_length(from, "strcpy()") + 1, "strcpy()");
    if (size > 0)
        ((char *)next_memcpy(to, from, size - 1))[size - 1] = '\0';
    return to;
}

size_t cc_before_input(void *to, size_t size, const char *function)
{
    if (!cc_is_in_arena(to) || size == 0)
        return size;
    cc_slot slot = cc_slot_at(to);
    size_t room = room_at(slot, to);
    if (room == 0)
        return writable(to, size, function);
    return size <= room ? size : contain(slot, to, size);
}

size_t cc_before_output(const void *from, size_t size, const char *function)
{
    return readable(from, size, function);
}

void cc_after_input(void *to, size_t size, const char *function)
{
    writable(to, size, function);
}

const char *cc_checked_text(const char *text, const char *function)
{
    if (needs_check(text))
        checked_length(text, function);
    return text;
}

/* Anyone's calls are checked, since testing the address is quicker than finding whose they are. */
void cc_accesses_start(void)
{
#define CHECK(name) CC_INTERCEPT(name, CC_ANYONE_CHECK, check_##name, &next_##name)
    CHECK(memcpy), CHECK(memmove), CHECK(memset), CHECK(memcmp), CHECK(strlen), CHECK(strcpy);
}

static void check_arguments(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        const void *pointer = (const void *)request->arguments[i];
        if (parameter->is_pointer && cc_is_in_arena(pointer) && cc_value_count(request, i) > 0)
            check_range(pointer, 1, cc_call_name(request), parameter->is_output ? "wrote" : "read");
    }
    cc_report_waiting_misuses();
}

static void check_outputs(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const void *pointer = (const void *)request->arguments[i];
        cc_slot slot = method->parameters[i].is_output ? cc_slot_at(pointer) : (cc_slot){0};
        if (room_at(slot, pointer) > 0 && cc_is_end_damaged(slot))
            cc_heap_report_access(slot.block->start + slot.block->size,
                                  (cc_misuse){.actor = cc_call_name(request),
                                              .verb = "wrote",
                                              .stack = cc_stack_here(),
                                              .contained = true});
    }
    cc_report_waiting_misuses();
}

static void report_waiting(cc_call *callback)
{
    (void)callback;
    cc_report_waiting_misuses();
}

static bool is_on(cc_activity activity)
{
    (void)activity;
    return cc_is_watched(CC_WATCH_MEM);
}

static bool has_pointers(cc_activity activity)
{
    bool found = false;
    for (int i = 0; i < cc_methods[activity].parameter_count; i++)
        found |= cc_methods[activity].parameters[i].is_pointer;
    return found && is_on(activity);
}

static const cc_observer observers[] = {
    {CC_CHECK_BLOCKS, check_arguments, CC_WHERE(has_pointers)},
    {CC_NOTE_RESULT, check_outputs, CC_WHERE(has_pointers)},
    {CC_SUBJECT_RETURNED, report_waiting, CC_WHERE(is_on)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
