#include "layer/watch/lock/edges.h"

#include "base/hash.h"
#include "layer/watch/lock/findings.h"

enum {
    MOST_EDGES = 1 << 16,
    BUCKETS = 1 << 16,
    MOST_STEPS = 1 << 20, /* of one search, which could otherwise take exponential time */
};

/* Number 0 is no edge. Only the pages in use take memory. */
static cc_edge edges[MOST_EDGES];
static uint32_t used = 1, last_search;
static uint32_t by_key[BUCKETS], by_held_lock[BUCKETS];
static bool is_wanted[BUCKETS]; /* some edge leads to a lock of the bucket */
static uint32_t path[MOST_EDGES];

static size_t bucket_of(uint64_t value)
{
    return (cc_mix(0, value) >> 32) % BUCKETS;
}

cc_edge *cc_find_edge(uint64_t key)
{
    uint32_t each = by_key[bucket_of(key)];
    while (each && edges[each].key != key)
        each = edges[each].next_by_key;
    return each ? &edges[each] : NULL;
}

cc_edge *cc_add_edge(const cc_edge *edge)
{
    if (used == MOST_EDGES)
        return NULL;
    uint32_t *keyed = &by_key[bucket_of(edge->key)];
    uint32_t *leaving = &by_held_lock[bucket_of(edge->link.held.id)];
    cc_edge *added = &edges[used];
    *added = *edge;
    added->next_by_key = *keyed;
    added->next_by_lock = *leaving;
    is_wanted[bucket_of(edge->link.wanted.id)] = true;
    *keyed = *leaving = used++;
    return added;
}

/* The first edge from `candidate` on whose thread the one of `edge` would wait for. */
static uint32_t successor(const cc_edge *edge, uint32_t candidate)
{
    for (; candidate; candidate = edges[candidate].next_by_lock) {
        const cc_claim *held = &edges[candidate].link.held;
        if (held->id == edge->link.wanted.id && cc_must_wait(&edge->link.wanted, held))
            break;
    }
    return candidate;
}

static uint32_t first_successor(const cc_edge *edge)
{
    return successor(edge, by_held_lock[bucket_of(edge->link.wanted.id)]);
}

static bool closes(const cc_edge *last, const cc_edge *first)
{
    return last->link.wanted.id == first->link.held.id &&
           cc_must_wait(&last->link.wanted, &first->link.held);
}

static bool is_kept_out(const cc_edge *edge, cc_lock_id id, bool is_shared)
{
    for (size_t i = 0; i < edge->gate_count; i++) {
        if (edge->gates[i].id == id && !(is_shared && edge->gates[i].is_shared))
            return true;
    }
    return edge->link.held.id == id && !(is_shared && edge->link.held.mode != CC_EXCLUSIVE);
}

/* Threads that go hand over hand from one first lock cannot overtake each other, so the nodes may
 * change places. Only code that does so for several pairs of locks is taken to be such a walk. */
static bool walks_behind(const cc_edge *edge, const cc_edge *other)
{
    return edge->passed && (*edge->fellows > 1 || *other->fellows > 1) &&
           (edge->passed == other->passed || is_kept_out(other, edge->passed, false));
}

static bool can_meet(const cc_edge *one, const cc_edge *other)
{
    for (size_t i = 0; i < one->gate_count; i++) {
        if (is_kept_out(other, one->gates[i].id, one->gates[i].is_shared))
            return false;
    }
    return one->link.held.id != other->link.held.id &&
           !is_kept_out(other, one->link.held.id, one->link.held.mode != CC_EXCLUSIVE) &&
           !walks_behind(one, other) && !walks_behind(other, one) &&
           cc_may_overlap(&one->occasion, &other->occasion);
}

/* Whether any path leads back. This takes linear time, and nearly always says no. */
static bool leads_back(cc_edge *first)
{
    first->search = ++last_search;
    size_t count = 0;
    path[count++] = (uint32_t)(first - edges);
    while (count > 0) {
        const cc_edge *edge = &edges[path[--count]];
        if (closes(edge, first))
            return true;
        for (uint32_t next = first_successor(edge); next;
             next = successor(edge, edges[next].next_by_lock)) {
            if (edges[next].search != last_search && can_meet(first, &edges[next])) {
                edges[next].search = last_search;
                path[count++] = next;
            }
        }
    }
    return false;
}

static bool fits_path(const cc_edge *edge, size_t length, size_t *steps)
{
    for (size_t i = 0; i < length; i++, ++*steps) {
        if (!can_meet(&edges[path[i]], edge))
            return false;
    }
    return true;
}

static const cc_link *link_on_path(const void *unused, size_t index)
{
    (void)unused;
    return &edges[path[index]].link;
}

void cc_search_cycle(cc_edge *through)
{
    static atomic_bool said;
    if (!is_wanted[bucket_of(through->link.held.id)] || !leads_back(through))
        return;
    size_t length = 1, steps = 0;
    path[0] = (uint32_t)(through - edges);
    for (uint32_t next = first_successor(through); !closes(&edges[path[length - 1]], through);) {
        if (++steps > MOST_STEPS) {
            cc_say_lock_limit(&said, "cycles in an order of locks that was too tangled to search");
            return;
        }
        if (next && fits_path(&edges[next], length, &steps)) {
            path[length++] = next;
            next = first_successor(&edges[next]);
            continue;
        }
        if (!next && length == 1)
            return;
        next = next ? next : path[--length];
        next = successor(&edges[path[length - 1]], edges[next].next_by_lock);
    }
    cc_report_cycle((cc_cycle){link_on_path, NULL, length});
}
