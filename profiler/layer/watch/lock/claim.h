/* A claim is a thread's hold on a lock, or its wish for one. The runtime's waits are locks too. */
#pragma once

#include "layer/core/method.h"
#include "os/stacks/stacks.h"

/* Stands for one lock, and never for a later one at the same address. 0 is none. */
typedef uint64_t cc_lock_id;

enum {
    /* A suspension has this alone, and each thread in cooperative mode has a share of it. */
    CC_SUSPENSION_LOCK = 1,
    /* A ReJIT or revert request has this, also during the callbacks that it causes. */
    CC_REJIT_LOCK,
    /* Windows' loader has this while it calls DllMain. */
    CC_LOADER_LOCK,
    /* A thread has this while it keeps another stopped, as SuspendThread does. A thread that may be
     * stopped needs a share of it in order to go on. The runtime stops only threads in cooperative
     * mode, so it has but a share, and only they queue behind that. */
    CC_STOP_LOCK,
    CC_FIRST_SUBJECTS_LOCK
};

/* Enough to get past the wrappers of a C++ library that is not optimised. */
enum {
    CC_FRAMES_OF_A_HOLD = 8
};

enum {
    CC_MOST_HELD = 32
};

typedef enum cc_lock_kind {
    CC_MUTEX,
    CC_SPIN_LOCK,
    CC_READ_LOCK,
    CC_WRITE_LOCK,
    CC_CRITICAL_SECTION,
    CC_SRW_LOCK,
    CC_SHARED_SRW_LOCK,
} cc_lock_kind;

typedef enum cc_lock_mode {
    CC_EXCLUSIVE,
    CC_SHARED,
    CC_QUEUED, /* shared, but behind any writer that is waiting */
} cc_lock_mode;

/* Where a claim was made: a cc_activity, or one of these. */
enum {
    CC_IN_DIRECT_HOOK = CC_METHOD_COUNT,
    CC_ON_OWN_THREAD,
    CC_IN_DLL_MAIN,
    CC_IN_NO_CALLBACK
};

typedef struct cc_claim {
    cc_lock_id id;
    uintptr_t address; /* 0 for the runtime's */
    cc_stack stack;
    uint16_t place;
    uint8_t kind; /* a cc_lock_kind */
    uint8_t mode; /* a cc_lock_mode */
} cc_claim;

/* The system's count as the runtime's. */
static inline bool cc_is_runtimes_lock(cc_lock_id id)
{
    return id < CC_FIRST_SUBJECTS_LOCK;
}

/* For two claims on one lock. */
static inline bool cc_must_wait(const cc_claim *wanted, const cc_claim *held)
{
    return wanted->mode != CC_SHARED || held->mode == CC_EXCLUSIVE;
}

/* One step of a cycle: a thread holds one lock, and wants the lock that the next step holds. */
typedef struct cc_link {
    cc_claim held, wanted;
} cc_link;
