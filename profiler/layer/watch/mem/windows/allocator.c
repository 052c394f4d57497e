/* Puts the watched heap in front of Windows' heaps, to which every C runtime's malloc leads.
 *
 * The real functions would choke on a watched block, so those that take one are intercepted in all
 * DLLs. Only ntdll can still pass one to itself. So what Windows allocates for its own ends, and
 * may free in that way, is never a watched block. */
#include <string.h>

#include "layer/core/part.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/accesses.h"
#include "layer/watch/mem/allocator.h"
#include "layer/watch/mem/windows/heaps.h"
#include "os/windows/heaps.h"
#include "os/windows/trap.h"

enum {
    ZEROED = 0x8,
    IN_PLACE = 0x10,
    LOCAL_MOVEABLE = 0x2, /* LocalAlloc then returns a handle */
    LOCAL_ZEROED = 0x40,
    HEADER = 16, /* what Windows keeps before a block */
};

/* A C runtime that is linked into the subject does not show which of the two was called. */
static const char frees[] = "free() or HeapFree()", reallocates[] = "realloc() or HeapReAlloc()";

static cc_libc_RtlAllocateHeap *next_allocate;
static cc_libc_RtlReAllocateHeap *next_reallocate, *next_subjects_reallocate;
static cc_libc_RtlFreeHeap *next_free, *next_subjects_free;
static cc_libc_RtlSizeHeap *next_size;
static cc_libc_RtlValidateHeap *next_validate;
static cc_libc_RtlDestroyHeap *next_destroy;
static cc_libc_RtlSetUserValueHeap *next_set_value;
static cc_libc_RtlGetUserInfoHeap *next_get_value;
static cc_libc_RtlFreeUnicodeString *next_free_wide_text, *next_free_text;
static cc_libc_LocalAlloc *next_local_alloc, *next_global_alloc;
static cc_libc_LocalFree *next_local_free, *next_global_free;
static cc_libc_CoTaskMemAlloc *next_task_alloc;
static cc_libc_ReadFile *next_read;
static cc_libc_WriteFile *next_write;
static cc_libc_RtlAddVectoredExceptionHandler *next_add_handler;

static void *allocate(void *heap, size_t size, bool zeroed)
{
    cc_heap_number number = cc_number_for_heap(heap);
    void *block = number ? cc_allocate(size, 1, zeroed, cc_stack_here()) : NULL;
    cc_move_to_heap(block, number);
    return block;
}

static void *provide(void *heap, uint32_t flags, size_t size)
{
    bool is_own = cc_is_subjects_own(cc_approach_here());
    void *block = is_own ? allocate(heap, size, flags & ZEROED) : NULL;
    return block ? block : next_allocate(heap, flags, size);
}

static void *allocate_local(uint32_t flags, size_t size)
{
    return flags & LOCAL_MOVEABLE ? NULL : allocate(cc_process_heap(), size, flags & LOCAL_ZEROED);
}

static void *provide_local(uint32_t flags, size_t size)
{
    void *block = allocate_local(flags, size);
    return block ? block : next_local_alloc(flags, size);
}

static void *provide_global(uint32_t flags, size_t size)
{
    void *block = allocate_local(flags, size);
    return block ? block : next_global_alloc(flags, size);
}

static void *provide_for_task(size_t size)
{
    void *block = allocate(cc_process_heap(), size, false);
    return block ? block : next_task_alloc(size);
}

static void check_heap(const void *heap, void *pointer, const char *function)
{
    const void *own = cc_heap_of(pointer);
    if (own && own != heap)
        cc_report_misuse_of(cc_slot_at(pointer).block, pointer,
                            (cc_misuse){CC_FOREIGN_FREE, function,
                                        .object = "a block of another heap or another C runtime",
                                        .stack = cc_stack_here(), .contained = true});
}

static void release(const void *heap, void *pointer, const char *function)
{
    check_heap(heap, pointer, function);
    cc_move_to_heap(pointer, 0);
    cc_deallocate(pointer, function);
}

static uint32_t anyones_free(void *heap, uint32_t flags, void *pointer)
{
    if (!cc_is_in_arena(pointer))
        return next_free(heap, flags, pointer);
    release(heap, pointer, frees);
    return true;
}

static bool refuses(void *pointer, const char *function)
{
    return pointer && !cc_is_in_arena(pointer) && cc_is_subjects_own(cc_approach_here()) &&
           cc_refuses_foreign(pointer, function);
}

static uint32_t subjects_free(void *heap, uint32_t flags, void *pointer)
{
    return refuses(pointer, frees) ? true : next_subjects_free(heap, flags, pointer);
}

/* Windows' own would test the block first, and pass over a bad one. */
static void *free_local(void *pointer)
{
    if (!cc_is_in_arena(pointer))
        return next_local_free(pointer);
    release(cc_process_heap(), pointer, "LocalFree()");
    return NULL;
}

static void *free_global(void *pointer)
{
    if (!cc_is_in_arena(pointer))
        return next_global_free(pointer);
    release(cc_process_heap(), pointer, "GlobalFree()");
    return NULL;
}

static bool frees_text(cc_counted_text *text)
{
    if (!cc_is_in_arena(text->start))
        return false;
    release(cc_process_heap(), text->start, frees);
    *text = (cc_counted_text){0};
    return true;
}

static void free_wide_text(cc_counted_text *text)
{
    if (!frees_text(text))
        next_free_wide_text(text);
}

static void free_text(cc_counted_text *text)
{
    if (!frees_text(text))
        next_free_text(text);
}

static size_t anyones_size(void *heap, uint32_t flags, void *pointer)
{
    if (!cc_is_in_arena(pointer))
        return next_size(heap, flags, pointer);
    return cc_heap_of(pointer) ? cc_slot_at(pointer).block->size : SIZE_MAX;
}

static void *allocate_in_windows(void *heap, size_t size)
{
    return CC_REAL(RtlAllocateHeap)(heap, 0, size);
}

static void *resize(void *pointer, size_t size)
{
    cc_stack stack = cc_stack_here();
    cc_slot slot = cc_heap_find_live(pointer, reallocates, stack);
    bool fits =
        slot.block && size > 0 && cc_heap_resize(slot, size, stack ? stack : slot.block->allocated);
    return fits ? pointer : NULL;
}

static void *anyones_reallocate(void *heap, uint32_t flags, void *pointer, size_t size)
{
    if (!cc_is_in_arena(pointer))
        return next_reallocate(heap, flags, pointer, size);
    check_heap(heap, pointer, reallocates);
    size_t old_size = anyones_size(heap, flags, pointer);
    cc_heap_number old_number = cc_move_to_heap(pointer, 0);
    uint8_t *block = flags & IN_PLACE ? resize(pointer, size)
                                      : cc_reallocate(pointer, size, reallocates,
                                                      (cc_other_heap){allocate_in_windows, heap});
    cc_move_to_heap(block ? block : pointer, block ? cc_number_for_heap(heap) : old_number);
    if (block && flags & ZEROED && size > old_size)
        memset(block + old_size, 0, size - old_size);
    return block;
}

static void *subjects_reallocate(void *heap, uint32_t flags, void *pointer, size_t size)
{
    if (refuses(pointer, reallocates))
        return provide(heap, flags, size);
    return next_subjects_reallocate(heap, flags, pointer, size);
}

static uint32_t anyones_validate(void *heap, uint32_t flags, void *pointer)
{
    return cc_is_in_arena(pointer) ? cc_heap_of(pointer) == heap
                                   : next_validate(heap, flags, pointer);
}

static void *anyones_destroy(void *heap)
{
    if (heap != cc_process_heap()) /* which Windows refuses to destroy */
        cc_heap_ends(heap);
    return next_destroy(heap);
}

/* The value of a block that cannot move is its own address. */
static uint32_t set_value(void *heap, uint32_t flags, void *pointer, void *value)
{
    return cc_is_in_arena(pointer) ? true : next_set_value(heap, flags, pointer, value);
}

static uint32_t get_value(void *heap, uint32_t flags, void *pointer, void **value, uint32_t *marks)
{
    if (!cc_is_in_arena(pointer))
        return next_get_value(heap, flags, pointer, value, marks);
    if (value)
        *value = pointer;
    if (marks)
        *marks = 0;
    return true;
}

static int check_read(void *file, void *to, uint32_t size, uint32_t *done, void *overlapped)
{
    size = (uint32_t)cc_before_input(to, size, "ReadFile()");
    int succeeded = next_read(file, to, size, done, overlapped);
    /* Whoever hears that an overlapped read is done may have freed the buffer by now. */
    if (succeeded && done && !overlapped)
        cc_after_input(to, *done, "ReadFile()");
    return succeeded;
}

static int check_write(void *file, const void *from, uint32_t size, uint32_t *done,
                       void *overlapped)
{
    size = (uint32_t)cc_before_output(from, size, "WriteFile()");
    return next_write(file, from, size, done, overlapped);
}

/* The runtime adds its handler after Initialize, and would end the process at a guard's fault. */
static void *add_handler(uint32_t is_first, void *handler)
{
    void *added = next_add_handler(is_first, handler);
    cc_trap_go_first();
    return added;
}

/* If a watched block has reached Windows' heap after all, the first sign is a read of its header.
 */
static bool is_looking_for_header(const void *address, uintptr_t instruction)
{
    const cc_block *block = cc_slot_at(address).block;
    bool is_header = block && (size_t)(block->start - 1 - (const uint8_t *)address) < HEADER;
    if (!is_header || !cc_is_named(cc_library_with(instruction), "ntdll.dll"))
        return false;
    cc_stand_aside("all blocks after one had reached Windows' heap by a way that is not watched");
    return true;
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_MEM) || !cc_allocator_start(is_looking_for_header))
        return;
#define FOR_ANYONE(name, wrapper, next)                                                            \
    CC_INTERCEPT_EVERYWHERE(name, CC_ANYONE_PROVIDE, wrapper, next)
    FOR_ANYONE(RtlFreeHeap, anyones_free, &next_free);
    FOR_ANYONE(RtlReAllocateHeap, anyones_reallocate, &next_reallocate);
    FOR_ANYONE(RtlSizeHeap, anyones_size, &next_size);
    FOR_ANYONE(RtlValidateHeap, anyones_validate, &next_validate);
    FOR_ANYONE(RtlDestroyHeap, anyones_destroy, &next_destroy);
    FOR_ANYONE(RtlSetUserValueHeap, set_value, &next_set_value);
    FOR_ANYONE(RtlGetUserInfoHeap, get_value, &next_get_value);
    FOR_ANYONE(RtlFreeUnicodeString, free_wide_text, &next_free_wide_text);
    FOR_ANYONE(RtlFreeAnsiString, free_text, &next_free_text);
    FOR_ANYONE(RtlAddVectoredExceptionHandler, add_handler, &next_add_handler);
    CC_INTERCEPT_EVERYWHERE(RtlAllocateHeap, CC_SUBJECT_PROVIDE, provide, &next_allocate);
    CC_INTERCEPT(RtlFreeHeap, CC_SUBJECT_PROVIDE, subjects_free, &next_subjects_free);
    CC_INTERCEPT(RtlReAllocateHeap, CC_SUBJECT_PROVIDE, subjects_reallocate,
                 &next_subjects_reallocate);
    CC_INTERCEPT(LocalAlloc, CC_SUBJECT_PROVIDE, provide_local, &next_local_alloc);
    CC_INTERCEPT(GlobalAlloc, CC_SUBJECT_PROVIDE, provide_global, &next_global_alloc);
    CC_INTERCEPT(CoTaskMemAlloc, CC_SUBJECT_PROVIDE, provide_for_task, &next_task_alloc);
    CC_INTERCEPT(LocalFree, CC_SUBJECT_PROVIDE, free_local, &next_local_free);
    CC_INTERCEPT(GlobalFree, CC_SUBJECT_PROVIDE, free_global, &next_global_free);
    CC_INTERCEPT(ReadFile, CC_ANYONE_CHECK, check_read, &next_read);
    CC_INTERCEPT(WriteFile, CC_ANYONE_CHECK, check_write, &next_write);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
