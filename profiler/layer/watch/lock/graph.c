#include "layer/watch/lock/graph.h"

#include <errno.h>

#include "base/hash.h"
#include "layer/watch/lock/edges.h"
#include "layer/watch/lock/turn.h"

enum {
    SEEN_SETS = 1 << 15,
    WAYS = 4,
    /* Code that locks each of a million objects must leave room for the rest. */
    MOST_FELLOWS = 1024,
    FELLOWSHIPS = 1 << 16,
};

/* A cache of the claims whose edges are in the graph. */
static _Atomic uint64_t seen[SEEN_SETS][WAYS];
/* How many edges each pair of stacks has made. */
static _Atomic uint32_t fellows[FELLOWSHIPS];

static bool is_seen(uint64_t key)
{
    const _Atomic uint64_t *set = seen[(key >> 32) % SEEN_SETS];
    for (size_t i = 0; i < WAYS; i++) {
        if (atomic_load_explicit(&set[i], memory_order_relaxed) == key)
            return true;
    }
    return false;
}

static void mark_seen(uint64_t key)
{
    _Atomic uint64_t *set = seen[(key >> 32) % SEEN_SETS];
    for (size_t i = WAYS - 1; i > 0; i--)
        atomic_store_explicit(&set[i], set[i - 1], memory_order_relaxed);
    atomic_store_explicit(&set[0], key, memory_order_relaxed);
}

static inline uint64_t with_claim(uint64_t key, const cc_claim *claim)
{
    return cc_mix(key, claim->id << 2 | claim->mode);
}

/* All that a thread holds as it makes a claim: the runtime's locks, and then the subject's. */
typedef struct situation {
    cc_holder *own;
    const cc_setting *setting;
    const cc_claim *wanted;
    const cc_claim *only; /* the one lock to make an edge from; null for each that is held */
    cc_occasion now;
    uint64_t key; /* of all this, but for the time of a callback */
} situation;

static size_t count_held(const situation *of)
{
    return of->setting->count + of->own->count;
}

static const cc_claim *held_at(const situation *of, size_t index)
{
    size_t runtimes = of->setting->count;
    return index < runtimes ? &of->setting->held[index] : &of->own->held[index - runtimes].claim;
}

static _Atomic uint32_t *fellows_of(const cc_claim *held, const cc_claim *wanted)
{
    uint64_t key = cc_mix(cc_mix(held->id < CC_FIRST_SUBJECTS_LOCK, held->stack), wanted->stack);
    return &fellows[(key >> 32) % FELLOWSHIPS];
}

static bool leads_from(const situation *of, const cc_claim *held)
{
    static atomic_bool said;
    if (!held->id || (of->only && held->id != of->only->id))
        return false;
    if (*fellows_of(held, of->wanted) < MOST_FELLOWS)
        return true;
    cc_say_lock_limit(&said, "the order of locks beyond the first 1,024 pairs that one place took");
    return false;
}

static cc_edge edge_from(const situation *of, size_t index)
{
    const cc_claim *held = held_at(of, index);
    size_t runtimes = of->setting->count;
    cc_edge edge = {
        .link = {*held, *of->wanted},
        .occasion = of->now,
        .passed = index < runtimes ? 0 : of->own->held[index - runtimes].passed,
        .fellows = fellows_of(held, of->wanted),
        .key = cc_mix(of->key, held->id),
    };
    for (size_t i = 0; i < count_held(of) && edge.gate_count < CC_MOST_GATES; i++) {
        const cc_claim *gate = held_at(of, i);
        if (i != index && gate->id)
            edge.gates[edge.gate_count++] = (cc_gate){gate->id, gate->mode != CC_EXCLUSIVE};
    }
    return edge;
}

/* Returns whether callbacks are known to have made the edge more than once. */
static bool record_edge(const situation *of, size_t index, cc_stack whole_stack)
{
    static atomic_bool said;
    cc_edge fresh = edge_from(of, index), *edge = cc_find_edge(fresh.key);
    if (edge) {
        cc_repeat_occasion(&edge->occasion, &of->now);
    } else {
        fresh.link.wanted.stack = whole_stack;
        if (!(edge = cc_add_edge(&fresh))) {
            cc_say_lock_limit(&said, "the order of locks beyond the first 65,535 pairs");
            *fellows_of(&fresh.link.held, of->wanted) = MOST_FELLOWS;
            return true;
        }
        ++*fellows_of(&fresh.link.held, of->wanted);
        cc_keep_occasion(of->own, &edge->occasion);
    }
    cc_search_cycle(edge);
    return edge->occasion.run == 0;
}

__attribute__((noinline)) static void record(const situation *of, uint64_t key)
{
    bool is_any_new = false, is_repeated = true;
    for (size_t i = 0; i < count_held(of) && !is_any_new; i++)
        is_any_new = leads_from(of, held_at(of, i));
    /* A signal handler that has interrupted the layer could not report. */
    if (!is_any_new || (cc_current_thread && cc_current_thread->working))
        return;
    cc_stack whole_stack = of->wanted->stack ? cc_stack_here() : 0;
    if (!cc_graph_enter())
        return;
    for (size_t i = 0; i < count_held(of); i++) {
        if (leads_from(of, held_at(of, i)))
            is_repeated &= record_edge(of, i, whole_stack);
    }
    mark_seen(is_repeated || of->now.actor != CC_BY_CALLBACK ? key : cc_mix(key, of->now.run));
    cc_graph_leave();
}

static inline void note(situation of)
{
    of.now = cc_occasion_now(of.own, of.setting);
    bool is_callback = of.now.actor == CC_BY_CALLBACK;
    uint64_t key = with_claim(of.now.actor + (of.only ? of.only->id << 2 : 0), of.wanted);
    for (size_t i = 0; i < of.setting->count; i++)
        key = with_claim(key, &of.setting->held[i]);
    for (size_t i = 0; i < of.own->count; i++)
        key = with_claim(key + of.own->held[i].passed, &of.own->held[i].claim);
    if (of.now.actor == CC_BY_OWN_THREAD)
        key = cc_mix(key, of.now.run);
    uint64_t timed = cc_mix(key, of.now.first);
    of.key = is_callback ? key : timed;
    if (!is_seen(timed) && !(is_callback && is_seen(cc_mix(timed, of.now.run))))
        record(&of, timed);
}

void cc_note_order(cc_holder *own, const cc_setting *setting, const cc_claim *wanted)
{
    if (own->count + setting->count > 0)
        note((situation){own, setting, .wanted = wanted});
}

void cc_note_edge(cc_holder *own, const cc_setting *setting, const cc_claim *held,
                  const cc_claim *wanted)
{
    note((situation){own, setting, wanted, .only = held});
}
