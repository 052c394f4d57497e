#include "layer/watch/mem/linux/detours.h"

#include <dlfcn.h>
#include <malloc.h>
#include <string.h>

#include "layer/watch/intercept.h"
#include "layer/watch/mem/slots.h"

static cc_libc_dlsym *next_dlsym, *next_subjects_dlsym;
static cc_libc_free *libcs_free, *next_libc_free;
static cc_libc_realloc *libcs_realloc, *next_libc_realloc;
static cc_libc_malloc_usable_size *libcs_usable_size;
/* The watch's own entries. The layer's calls of free and realloc go to its private heap. */
static cc_libc_free *watched_free;
static cc_libc_realloc *watched_realloc;

static void detour_free(void *block)
{
    (cc_is_in_arena(block) ? watched_free : libcs_free)(block);
}

static void *detour_realloc(void *block, size_t size)
{
    return (cc_is_in_arena(block) ? watched_realloc : libcs_realloc)(block, size);
}

static void detour_libc_free(void *block)
{
    (cc_is_in_arena(block) ? watched_free : next_libc_free)(block);
}

static void *detour_libc_realloc(void *block, size_t size)
{
    return (cc_is_in_arena(block) ? watched_realloc : next_libc_realloc)(block, size);
}

static size_t detour_usable_size(void *block)
{
    return (cc_is_in_arena(block) ? malloc_usable_size : libcs_usable_size)(block);
}

static void *detoured(void *found)
{
    uintptr_t function = (uintptr_t)found;
    if (function == (uintptr_t)libcs_free)
        return (void *)(uintptr_t)detour_free;
    if (function == (uintptr_t)libcs_realloc)
        return (void *)(uintptr_t)detour_realloc;
    return function == (uintptr_t)libcs_usable_size ? (void *)(uintptr_t)detour_usable_size : found;
}

static bool takes_a_block(const char *name)
{
    return strcmp(name, "free") == 0 || strcmp(name, "realloc") == 0 ||
           strcmp(name, "malloc_usable_size") == 0;
}

/* These two handles depend on who calls, so they must end in a jump. */
static void *anyones_dlsym(void *library, const char *name)
{
    if (library == RTLD_DEFAULT || library == RTLD_NEXT || !takes_a_block(name))
        return next_dlsym(library, name);
    return detoured(next_dlsym(library, name));
}

/* What comes next is the C library, for the layer as for the subject. */
static void *subjects_dlsym(void *library, const char *name)
{
    if (library != RTLD_NEXT || !takes_a_block(name))
        return next_subjects_dlsym(library, name);
    return detoured(next_subjects_dlsym(library, name));
}

void cc_detours_start(void)
{
#define FIND(handle, name) ((cc_libc_##name *)(uintptr_t)dlsym(handle, #name))
    libcs_free = FIND(RTLD_NEXT, free);
    libcs_realloc = FIND(RTLD_NEXT, realloc);
    libcs_usable_size = FIND(RTLD_NEXT, malloc_usable_size);
    watched_free = FIND(RTLD_DEFAULT, free);
    watched_realloc = FIND(RTLD_DEFAULT, realloc);
    CC_INTERCEPT(dlsym, CC_ANYONE_PROVIDE, anyones_dlsym, &next_dlsym);
    CC_INTERCEPT(dlsym, CC_SUBJECT_PROVIDE, subjects_dlsym, &next_subjects_dlsym);
    CC_INTERCEPT(__libc_free, CC_ANYONE_PROVIDE, detour_libc_free, &next_libc_free);
    CC_INTERCEPT(__libc_realloc, CC_ANYONE_PROVIDE, detour_libc_realloc, &next_libc_realloc);
}
