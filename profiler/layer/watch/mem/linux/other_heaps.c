#include "layer/watch/mem/linux/other_heaps.h"

#include <dlfcn.h>

#include "base/pattern.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/own_allocator.h"
#include "os/stacks/libraries.h"

enum {
    LONGEST_NOTE = 512
};

static cc_libc_mmap *next_mmap, *next_mmap64;

static void note_mapping(size_t size, int flags)
{
    if (flags & MAP_ANONYMOUS && !(flags & (MAP_STACK | MAP_SHARED)))
        cc_note_private_mapping(size);
}

static void *watch_mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    note_mapping(size, flags);
    return next_mmap(at, size, access, flags, file, offset);
}

static void *watch_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    note_mapping(size, flags);
    return next_mmap64(at, size, access, flags, file, offset);
}

static const cc_library *home_of_malloc(void)
{
    return &cc_libraries[cc_known_library_at((uintptr_t)dlsym(RTLD_DEFAULT, "malloc"))];
}

bool cc_is_malloc_replaced(void)
{
    return home_of_malloc()->owner != CC_OWNER_LAYER;
}

static void start(void)
{
    if (cc_is_watched(CC_WATCH_MEM)) {
        CC_INTERCEPT(mmap, CC_SUBJECT_CHECK, watch_mmap, &next_mmap);
        CC_INTERCEPT(mmap64, CC_SUBJECT_CHECK, watch_mmap64, &next_mmap64);
    }
    if (cc_can_intercept() && cc_is_malloc_replaced()) {
        const char *path = home_of_malloc()->path;
        char note[LONGEST_NOTE];
        (void)snprintf(note, sizeof note, "the heap, since the app's malloc is that of %s",
                       *path ? cc_file_name(path) : "its own program");
        cc_say_heap_unwatched(note);
    }
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
