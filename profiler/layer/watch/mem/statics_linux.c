#include "layer/watch/mem/statics.h"

#include <errno.h>
#include <stdlib.h>

#include "base/map.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/heap.h"
#include "layer/watch/mem/symbols.h"
#include "os/stacks/libraries.h"

enum {
    MOST_REMEMBERED = 1 << 16 /* bytes of one object */
};

typedef struct static_object {
    void (*destroy)(void *);
    uint8_t *start;
    const cc_library *library;
    uint8_t loads;       /* of the library, when the object was constructed */
    uint8_t *remains;    /* its bytes as the destructor left them */
    _Atomic size_t size; /* 0 until then, and if the library has no symbol for it */
} static_object;

_Atomic uintptr_t cc_destroyed_start = UINTPTR_MAX, cc_destroyed_end;

static static_object objects[CC_MOST_STATICS];
static atomic_uint last_number;
static cc_libc___cxa_atexit *next_atexit;

static cc_lock sizes_lock = CC_LOCK_INITIALIZER;
static cc_map sizes[CC_MOST_LIBRARIES]; /* by offset */
static bool has_sizes[CC_MOST_LIBRARIES];
static atomic_size_t unsized;

static static_object *objects_end(void)
{
    return objects + (last_number < CC_MOST_STATICS ? last_number + 1 : CC_MOST_STATICS);
}

static void note_size(void *map, cc_defined symbol)
{
    if (symbol.variable_size != 0 && symbol.offset != 0)
        cc_map_put(map, symbol.offset, symbol.variable_size);
}

static void remember(static_object *it)
{
    size_t library = (size_t)(it->library - cc_libraries);
    cc_lock_take(&sizes_lock);
    if (!has_sizes[library])
        cc_each_symbol(it->library, note_size, &sizes[library]);
    has_sizes[library] = true;
    uintptr_t start = (uintptr_t)it->start;
    size_t size = cc_map_get(&sizes[library], start - it->library->base);
    size = size < MOST_REMEMBERED ? size : MOST_REMEMBERED;
    it->remains = size > 0 ? malloc(size) : NULL;
    if (it->remains) {
        CC_REAL(memcpy)(it->remains, it->start, size);
        it->size = size;
        cc_destroyed_start = start < cc_destroyed_start ? start : cc_destroyed_start;
        cc_destroyed_end = start + size > cc_destroyed_end ? start + size : cc_destroyed_end;
    }
    unsized += size == 0;
    cc_lock_drop(&sizes_lock);
}

static void destroy_object(void *argument)
{
    static_object *it = argument;
    uint16_t outer = cc_current_destroyer;
    /* An object that is constructed again, in the same place, has a second entry. */
    for (static_object *each = objects; each < objects_end(); each++) {
        if (each->start == it->start)
            each->size = 0;
    }
    cc_current_destroyer = (uint16_t)(it - objects);
    it->destroy(it->start);
    cc_current_destroyer = outer;
    cc_visit visit;
    if (!cc_is_forked_child() && cc_work_begin(&visit)) {
        remember(it);
        cc_checked(CC_RULE_mem_use_after_destructor);
        cc_work_end(visit);
    }
}

static int watch_atexit(void (*destroy)(void *), void *object, void *handle)
{
    const cc_library *library = &cc_libraries[cc_known_library_at((uintptr_t)object)];
    unsigned number = library->owner == CC_OWNER_SUBJECT ? ++last_number : CC_MOST_STATICS;
    if (number >= CC_MOST_STATICS)
        return next_atexit(destroy, object, handle);
    for (unsigned i = 1; i < number && cc_may_be_destroyed(object); i++) {
        if (objects[i].start == object)
            objects[i].size = 0;
    }
    objects[number] = (static_object){destroy, object, library, .loads = library->loads};
    cc_static_origins[number] =
        (cc_static_origin){cc_stack_here(), cc_stack_of(&(uintptr_t){(uintptr_t)destroy}, 1)};
    return next_atexit(destroy_object, &objects[number], handle);
}

void cc_statics_start(void)
{
    CC_INTERCEPT(__cxa_atexit, CC_SUBJECT_PROVIDE, watch_atexit, &next_atexit);
}

/* Its library may have been unloaded since, or loaded afresh. */
static bool is_destroyed(const static_object *it)
{
    return it->size > 0 && it->loads == it->library->loads;
}

static void report(const static_object *it, size_t offset, cc_misuse misuse)
{
    misuse.mistake = CC_DESTROYED_USE;
    misuse.size = it->size;
    misuse.offset = (ptrdiff_t)offset;
    misuse.destroyer = (uint16_t)(it - objects);
    cc_report_misuse(misuse);
}

void cc_statics_check_use(const void *address, cc_misuse misuse)
{
    for (const static_object *each = objects; each < objects_end(); each++) {
        size_t offset = (uintptr_t)address - (uintptr_t)each->start;
        if (offset < each->size && is_destroyed(each) && (misuse.stack = cc_stack_here()))
            report(each, offset, misuse);
    }
}

void cc_statics_check_all(void)
{
    cc_libraries_refresh();
    for (const static_object *each = objects; each < objects_end(); each++) {
        size_t size = is_destroyed(each) ? each->size : 0, offset = 0;
        while (offset < size && each->start[offset] == each->remains[offset])
            offset++;
        if (offset < size)
            report(each, offset, (cc_misuse){.verb = "wrote", .is_late = true});
    }
    if (unsized > 0)
        cc_say_unwatched("mem",
                         "the own bytes of destroyed static objects whose size no symbol gives; "
                         "what their destructors freed is watched",
                         unsized);
}
