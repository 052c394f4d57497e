#include "layer/watch/lock/held.h"

#include "layer/watch/lock/holder.h"

static cc_held_lock shown(const cc_claim *claim)
{
    return (cc_held_lock){claim->address, claim->kind, claim->stack};
}

size_t cc_held_locks(cc_held_lock *locks, size_t room)
{
    const cc_holder *own = cc_own_holder;
    size_t count = 0;
    for (size_t i = 0; own && i < own->count && count < room; i++) {
        if (own->held[i].claim.id)
            locks[count++] = shown(&own->held[i].claim);
    }
    return count;
}

bool cc_awaited_lock(cc_held_lock *lock)
{
    const cc_holder *own = cc_own_holder;
    if (!own || cc_is_runtimes_lock(own->wait.claim.id) || own->wait.is_for_condition)
        return false;
    *lock = shown(&own->wait.claim);
    return true;
}

const char *cc_lock_kind_name(cc_lock_kind kind)
{
    static const char *const names[] = {"mutex",      "spin lock",        "read lock",
                                        "write lock", "critical section", "SRW lock",
                                        "SRW lock"};
    return names[kind];
}
