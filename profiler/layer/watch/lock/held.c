#include "layer/watch/lock/held.h"

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "os/memory.h"
#include "os/thread.h"

typedef struct holder {
    size_t count;
    cc_held_lock held[CC_MOST_HELD], awaited;
} holder;

static CC_THREAD_LOCAL holder *own;
static cc_libc_pthread_mutex_lock *next_lock;
static cc_libc_pthread_mutex_unlock *next_unlock;

size_t cc_held_locks(cc_held_lock *locks, size_t room)
{
    size_t count = 0;
    for (; own && count < own->count && count < room; count++)
        locks[count] = own->held[count];
    return count;
}

bool cc_awaited_lock(cc_held_lock *lock)
{
    *lock = own ? own->awaited : (cc_held_lock){0};
    return lock->address != 0;
}

const char *cc_lock_kind_name(cc_lock_kind kind)
{
    return (const char *[]){"mutex", "spin lock", "read lock", "write lock"}[kind];
}

static int watch_lock(pthread_mutex_t *mutex)
{
    if (!own && !(own = cc_pages_take(sizeof *own)))
        return next_lock(mutex);
    cc_held_lock lock = own->awaited = (cc_held_lock){(uintptr_t)mutex, CC_MUTEX, cc_stack_here()};
    int result = next_lock(mutex);
    own->awaited.address = 0;
    if (result == 0 && own->count < CC_MOST_HELD)
        own->held[own->count++] = lock;
    return result;
}

static int watch_unlock(pthread_mutex_t *mutex)
{
    for (size_t i = own ? own->count : 0; i-- > 0;) {
        if (own->held[i].address == (uintptr_t)mutex) {
            memmove(&own->held[i], &own->held[i + 1], (--own->count - i) * sizeof *own->held);
            break;
        }
    }
    return next_unlock(mutex);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
    CC_INTERCEPT(pthread_mutex_lock, CC_SUBJECT_TRACK, watch_lock, &next_lock);
    CC_INTERCEPT(pthread_mutex_unlock, CC_ANYONE_TRACK, watch_unlock, &next_unlock);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
