#include "layer/watch/mem/own_allocator.h"

#include <stdio.h>

#include "base/pattern.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/symbols.h"
#include "os/stacks/libraries.h"

enum {
    SMALLEST_HEAP = 64 << 10,
    LONGEST_NOTE = 512,
};

/* The first that a library defines names its allocator. */
static const struct {
    const char *symbol, *allocator;
} signs[] = {
    {"mi_malloc", "mimalloc"},
    {"je_malloc", "jemalloc"},
    {"_rjem_malloc", "jemalloc"},
    {"mallocx", "jemalloc"},
    {"tc_malloc", "tcmalloc"},
    {"RhpNewFast", "NativeAOT's heap"},
    {"DotNetRuntimeDebugHeader", "NativeAOT's heap"},
    {"runtime.mallocgc", "Go's heap"},
    {"_cgo_topofstack", "Go's heap"},
    {"malloc", "malloc"},
    /* A copy of the C++ library has an operator new too, and that one calls malloc. */
    {"__gxx_personality_v0", NULL},
    {"_ZSt15get_new_handlerv", NULL},
    {"_Znwm", "operator new"},
};

static bool is_examined[CC_MOST_LIBRARIES];
static atomic_bool has_allocator, has_mapped, has_told_of_mapping;

static void note_symbol(void *context, cc_defined symbol)
{
    const char *name = symbol.name;
    size_t *first = context;
    for (size_t i = 0; i < *first; i++) {
        if (name[0] == signs[i].symbol[0] && strcmp(name, signs[i].symbol) == 0)
            *first = i;
    }
}

void cc_say_heap_unwatched(const char *what)
{
    if (cc_is_watched(CC_WATCH_MEM))
        cc_say_unwatched("mem", what, 0);
    if (cc_is_watched(CC_WATCH_LEAK))
        cc_say_unwatched("leak", what, 0);
}

static bool is_on(void)
{
    return cc_is_watched(CC_WATCH_MEM) || cc_is_watched(CC_WATCH_LEAK);
}

static void examine_libraries(cc_call *callback)
{
    (void)callback;
    for (size_t i = 1; i < CC_MOST_LIBRARIES && is_on(); i++) {
        if (cc_libraries[i].owner != CC_OWNER_SUBJECT || is_examined[i])
            continue;
        is_examined[i] = true;
        size_t first = CC_LENGTH(signs);
        cc_each_symbol(&cc_libraries[i], note_symbol, &first);
        if (first == CC_LENGTH(signs) || !signs[first].allocator)
            continue;
        char note[LONGEST_NOTE];
        (void)snprintf(note, sizeof note,
                       "%s has an allocator of its own (%s); only blocks that come from the C "
                       "library's malloc are watched",
                       cc_file_name(cc_libraries[i].path), signs[first].allocator);
        cc_say_heap_unwatched(note);
        has_allocator = true;
    }
    /* A stripped library gives no other sign. */
    if (has_mapped && !has_allocator && !atomic_exchange(&has_told_of_mapping, true))
        cc_say_unwatched("mem",
                         "memory that the profiler maps for itself, and any allocator that "
                         "it keeps there",
                         0);
}

void cc_note_private_mapping(size_t size)
{
    if (size >= SMALLEST_HEAP)
        has_mapped = true;
}

bool cc_subject_has_allocator(void)
{
    return has_allocator;
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, examine_libraries, CC_ONLY(CC_ON_EITHER_INITIALIZE, CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
