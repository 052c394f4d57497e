/* Follows Windows' threads, by the handle that their creator gets. */
#include "layer/watch/leak/threads.h"
#include "layer/core/part.h"
#include "layer/watch/fd/windows/handles.h"
#include "layer/watch/intercept.h"
#include "os/thread.h"

static CC_THREAD_LOCAL cc_started *own;

static cc_libc_NtCreateThreadEx *next_create;
static cc_libc_RtlCreateUserThread *next_older_create;
static cc_libc_NtClose *next_close;
static cc_libc_NtDuplicateObject *next_duplicate;

static void note_end(void)
{
    cc_started *known = own;
    own = NULL;
    if (known)
        cc_thread_ends(known);
}

/* It ends in a jump, so that the thread's stack is as it would be without it. */
static void *begin(void *known)
{
    own = known;
    cc_at_thread_exit(note_end);
    cc_thread_work work = cc_thread_begins(known, 0);
    return work.run(work.argument);
}

/* Puts `begin` in the place of the thread's function. */
static cc_started *follow(const void *process, const void *handle, void **run, void **argument)
{
    cc_thread_work work = {(void *(*)(void *))(uintptr_t)*run, *argument};
    cc_started *known =
        handle && cc_is_this_process(process) ? cc_thread_starting(work, true) : NULL;
    if (known) {
        *run = (void *)(uintptr_t)begin;
        *argument = known;
    }
    return known;
}

static int32_t note_start(cc_started *known, int32_t status, const void *handle)
{
    if (known)
        cc_thread_started(known, status >= 0 ? handle : NULL);
    return status;
}

static int32_t watch_create CC_WORDS_11
{
    cc_started *known = follow(d, a, &e, &f);
    return note_start(known, next_create CC_PASS_11, a);
}

/* Wine's CreateThread calls this one. */
static int32_t watch_older_create CC_WORDS_10
{
    cc_started *known = follow(a, i, &g, &h);
    return note_start(known, next_older_create CC_PASS_10, i);
}

static void let_go(const void *handle)
{
    cc_let_go(cc_find_joinable((uintptr_t)handle), 0);
}

static int32_t watch_close(void *handle)
{
    let_go(handle);
    return next_close(handle);
}

static int32_t watch_duplicate CC_WORDS_7
{
    if (cc_closes_source(a, g))
        let_go(b);
    return next_duplicate CC_PASS_7;
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
    cc_never_let_go = "their handles were never closed";
    CC_INTERCEPT_EVERYWHERE(NtClose, CC_ANYONE_TRACK, watch_close, &next_close);
    CC_INTERCEPT_EVERYWHERE(NtDuplicateObject, CC_ANYONE_TRACK, watch_duplicate, &next_duplicate);
    CC_INTERCEPT_EVERYWHERE(NtCreateThreadEx, CC_SUBJECT_TRACK, watch_create, &next_create);
    CC_INTERCEPT_EVERYWHERE(RtlCreateUserThread, CC_SUBJECT_TRACK, watch_older_create,
                            &next_older_create);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
