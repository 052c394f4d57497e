/* Notes who opens each handle. All DLLs get theirs from the same few functions of ntdll. */
#include "layer/core/part.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/fd/rules.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/fd/windows/handles.h"
#include "layer/watch/intercept.h"

static void note_open(const void *handle, cc_resource resource)
{
    cc_approach approach = cc_approach_here();
    cc_owner owner = cc_library_with(approach.origin)->owner;
    int file = cc_number_of(handle);
    if (owner == CC_OWNER_SUBJECT)
        cc_opened_by_subject(file, resource);
    else if (owner == CC_OWNER_LAYER) /* which may be passing on a call of the subject's */
        cc_opened_by_unknown(file);
    else
        cc_opened_by_others(file, approach.origin ? approach.origin : approach.go_between);
}

/* A status above 0 is a success too, as when an object of that name exists. */
#define DEFINE_WRAPPER(name, count, handle, resource)                                              \
    static cc_libc_##name *next_##name;                                                            \
    static int32_t watch_##name CC_WORDS_##count                                                   \
    {                                                                                              \
        int32_t status = next_##name CC_PASS_##count;                                              \
        if (status >= 0 && (handle))                                                               \
            note_open(*(void **)(handle), resource);                                               \
        return status;                                                                             \
    }
CC_NATIVE_OPENERS(DEFINE_WRAPPER)

static cc_libc_NtCreateUserProcess *next_create_process;
static cc_libc_NtDuplicateObject *next_duplicate;
static cc_libc_accept *next_accept;
static cc_libc_WSAAccept *next_accept_if;
static cc_libc_GetProcAddress *next_lookup;

/* The handles of the process and of its first thread. */
static int32_t watch_process CC_WORDS_11
{
    int32_t status = next_create_process CC_PASS_11;
    if (status >= 0) {
        note_open(*(void **)a, CC_DESCRIPTORS);
        note_open(*(void **)b, CC_DESCRIPTORS);
    }
    return status;
}

/* `c` is the process that gets the copy, and `d` is where its number goes. */
static int32_t watch_duplicate CC_WORDS_7
{
    int32_t status = next_duplicate CC_PASS_7;
    if (status >= 0 && d && cc_is_this_process(c))
        note_open(*(void **)d, CC_DESCRIPTORS);
    return status;
}

/* No system call need have returned an accepted socket. A failure is -1. */
static uintptr_t accepted(uintptr_t socket)
{
    cc_opened_by_subject((int)socket, CC_DESCRIPTORS);
    return socket;
}

static uintptr_t watch_accept CC_WORDS_3
{
    return accepted(next_accept CC_PASS_3);
}

static uintptr_t watch_accept_if CC_WORDS_5
{
    return accepted(next_accept_if CC_PASS_5);
}

/* The runtime looks up the function of a P/Invoke. */
static uintptr_t watch_lookup(void *library, const char *name)
{
    if (cc_is_subjects((uintptr_t)library) &&
        cc_library_with(cc_approach_here().asker)->owner == CC_OWNER_RUNTIME)
        cc_managed_code_can_call();
    return next_lookup(library, name);
}

static void start(void)
{
    if (!cc_are_descriptors_watched())
        return;
#define INTERCEPT(name, ...)                                                                       \
    CC_INTERCEPT_EVERYWHERE(name, CC_ANYONE_TRACK, watch_##name, &next_##name);
    CC_NATIVE_OPENERS(INTERCEPT)
    CC_INTERCEPT_EVERYWHERE(NtCreateUserProcess, CC_ANYONE_TRACK, watch_process,
                            &next_create_process);
    CC_INTERCEPT_EVERYWHERE(NtDuplicateObject, CC_ANYONE_TRACK, watch_duplicate, &next_duplicate);
    CC_INTERCEPT_EVERYWHERE(GetProcAddress, CC_ANYONE_CHECK, watch_lookup, &next_lookup);
    CC_INTERCEPT(accept, CC_SUBJECT_TRACK, watch_accept, &next_accept);
    CC_INTERCEPT(WSAAccept, CC_SUBJECT_TRACK, watch_accept_if, &next_accept_if);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
