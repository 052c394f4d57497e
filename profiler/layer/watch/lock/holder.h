/* What one thread holds and awaits. Other threads read it without a lock, and trust only what has
 * stayed the same for a while. Safe in a signal handler. */
#pragma once

#include <stdatomic.h>

#include "layer/core/thread.h"
#include "layer/watch/lock/claim.h"

enum {
    CC_MOST_HOLDERS = 1 << 14,
    CC_RECENT_STACKS = 16
};

/* Where a thread is, as far as locks go. */
typedef struct cc_setting {
    uint64_t visit; /* differs between any two calls of callbacks or hooks; 0 outside them */
    uint16_t place;
    bool is_once; /* in Initialize or Shutdown */
    uint8_t count;
    cc_claim held[4]; /* of the runtime's locks, in the order of their IDs */
} cc_setting;

typedef struct cc_hold {
    cc_claim claim;
    uint64_t visit;
    /* The first lock that the thread let go of on its way to this one, hand over hand; or 0. */
    cc_lock_id passed;
    uint32_t depth;
    bool is_cooperative; /* the thread was, when it took the lock */
    bool is_robust;
} cc_hold;

typedef struct cc_wait {
    cc_claim claim;  /* its id is 0 if there is no wait */
    uint64_t number; /* among the thread's waits */
    bool is_timed;
    bool is_for_condition; /* and only then for the mutex */
    cc_setting setting;
} cc_wait;

typedef struct cc_recent_stack {
    cc_stack stack;
    cc_trail trail;
} cc_recent_stack;

typedef struct cc_holder {
    atomic_bool is_taken;
    bool has_ended; /* while it held locks */
    bool is_busy;   /* with its own records, which a signal handler must then leave alone */
    atomic_bool was_stopped; /* by the subject, at some time */
    cc_stack stopping;       /* where it last stopped another thread */
    uint32_t count;
    uint32_t os_thread;
    uint64_t number; /* never that of another thread */
    uint64_t waits;
    const cc_thread *thread;     /* null until the layer has seen it */
    struct cc_life_span *life;   /* if the subject started it */
    const cc_call *request_call; /* in which it waits for the runtime */
    cc_wait wait, request;
    cc_hold held[CC_MOST_HELD];
    cc_recent_stack recent[CC_RECENT_STACKS];
} cc_holder;

extern cc_holder cc_holders[CC_MOST_HOLDERS];
extern _Atomic size_t cc_holders_used;
extern CC_THREAD_LOCAL cc_holder *cc_own_holder;

/* `ended` runs on each thread that has a holder, as it ends. */
void cc_holders_start(void (*ended)(cc_holder *holder));
/* Null if there is no room, and in a forked child. */
cc_holder *cc_adopt_holder(void);

/* Of a thread that has not ended; or null. */
cc_holder *cc_holder_of(uint32_t os_thread);

/* The thread's holder, now busy. Null if the call must go unwatched. */
static inline cc_holder *cc_holder_begin(void)
{
    cc_holder *own = cc_own_holder ? cc_own_holder : cc_adopt_holder();
    if (!own || own->is_busy)
        return NULL;
    own->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return own;
}

static inline void cc_holder_end(cc_holder *own)
{
    atomic_signal_fence(memory_order_seq_cst);
    own->is_busy = false;
}

static inline cc_hold *cc_hold_at(cc_holder *holder, uintptr_t address)
{
    for (uint32_t i = holder->count; i-- > 0;) {
        if (holder->held[i].claim.address == address)
            return &holder->held[i];
    }
    return NULL;
}

void cc_add_hold(cc_holder *own, const cc_claim *claim, const cc_setting *setting, bool is_robust);
void cc_drop_hold(cc_holder *own, cc_hold *hold);
/* For a lock that a thread releases, though another took it. */
void cc_drop_hold_elsewhere(uintptr_t address);

/* Tells the user of a limit, unless `said` is set, which this does. It keeps errno. */
void cc_say_lock_limit(atomic_bool *said, const char *what);
