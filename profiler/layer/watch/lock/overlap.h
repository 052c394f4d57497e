/* Whether two pieces of the subject's code could have run at the same time.
 *
 * Time is a clock that ticks whenever the subject starts or joins a thread. One thread alone cannot
 * overlap itself. But the runtime may make any two callbacks at once, so those overlap even if this
 * run made them on one thread. */
#pragma once

#include "layer/watch/lock/holder.h"
#include "os/loader.h"

typedef enum cc_actor {
    CC_BY_CALLBACK, /* or by a hook, or a P/Invoke */
    CC_BY_OWN_THREAD,
    CC_BY_START, /* constructors and Initialize */
    CC_BY_END,   /* Shutdown and destructors */
} cc_actor;

/* When some code ran, and for whom. */
typedef struct cc_occasion {
    cc_actor actor;
    uint32_t first, last; /* ticks */
    bool is_detached;
    /* The own thread, or the call of a callback. 0 once the code has run in several calls. */
    uint64_t run;
    struct cc_occasion *next_open;
} cc_occasion;

/* Safe in a signal handler. `first` is the present tick, or that at which an own thread last
 * started or joined another. */
cc_occasion cc_occasion_now(const cc_holder *own, const cc_setting *setting);

/* These need cc_graph_enter. An own thread's occasion lasts until it starts or joins a thread, or
 * is joined, so it must stay where it is. */
void cc_keep_occasion(const cc_holder *own, cc_occasion *occasion);
void cc_repeat_occasion(cc_occasion *kept, const cc_occasion *now);
bool cc_may_overlap(const cc_occasion *one, const cc_occasion *other);

/* The life of one of the subject's threads, unless its place has gone to another. `thread` below is
 * what the subject joins it by: a pthread_t, or a handle. */
typedef struct cc_life_mark {
    struct cc_life_span *life; /* null for none */
    uint64_t number;
} cc_life_mark;

typedef struct cc_routine {
    cc_function *run;
    void *argument;
} cc_routine;

/* Before the thread is started. */
cc_life_mark cc_begin_life(cc_routine routine, bool is_detached);
/* After that. `thread` is null if it could not be started. It is not read if the new thread has
 * named itself, and so may have freed it. */
void cc_name_life(cc_life_mark made, const void *thread);
/* On the new thread, which gives 0 if it cannot name itself. Returns what it is to run. */
cc_routine cc_enter_life(struct cc_life_span *life, uintptr_t thread);
/* Before a join, since another thread may have the same name after it. */
cc_life_mark cc_find_life(uintptr_t thread);
void cc_note_join(cc_life_mark joined);
void cc_note_detach(uintptr_t thread);
void cc_note_thread_end(cc_holder *own);
