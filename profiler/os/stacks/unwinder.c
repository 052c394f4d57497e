#include "os/stacks/unwinder.h"

#include <errno.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "os/frames.h"
#include "os/stacks/libraries.h"

enum {
    MEMO_SIZE = 1 << 16,
    MOST_PROBES = 16,
    DEEPEST_SEARCH = 48, /* for the subject's first frame */
    /* A frame that holds an alloca may be smaller next time, and a read at its old size must still
     * be inside the stack. */
    LARGEST_VARYING_FRAME = 2048,
    LARGEST_FRAME = UINT16_MAX * sizeof(uintptr_t),
};

typedef enum shape {
    UNKNOWN,
    REGULAR,
    IRREGULAR,
    OUTERMOST
} shape;

/* What is known of the frame that a return address leads into. */
typedef union facts {
    struct {
        uint16_t size, link; /* in words; `link` is where its own return address lies */
        uint16_t library;
        uint8_t loads; /* of the library, when this was learnt */
        uint8_t shape : 7, is_set : 1;
    };
    uint64_t word;
} facts;

typedef struct entry {
    _Atomic uint64_t return_address, facts;
    _Atomic uintptr_t callers[2]; /* recent ones, which saves looking their pairs up */
} entry;

typedef struct walk {
    cc_caller from;
    bool passes_layer;
    cc_frame *frames;
    size_t room, count, passed;
    cc_trail *trail;
    cc_approach *approach; /* if that is what is wanted, in place of frames */
    /* For the walk with unwind tables. */
    bool has_begun, is_done;
    cc_caller last;
    uintptr_t last_frame_pointer;
} walk;

static entry memo[MEMO_SIZE];
/* Hashes of return addresses that the unwinder has seen to follow each other. */
static _Atomic uint64_t pairs[MEMO_SIZE];

static inline bool claims(_Atomic uint64_t *place, uint64_t key)
{
    uint64_t found = atomic_load_explicit(place, memory_order_relaxed);
    return found == key ||
           (found == 0 && (atomic_compare_exchange_strong(place, &found, key) || found == key));
}

/* Neighbours in the code are neighbours here, so that a walk touches few pages. */
static inline entry *entry_for(uintptr_t address)
{
    size_t first = (address >> 3) + (address >> 19) * 40503;
    for (size_t i = first; i < first + MOST_PROBES; i++) {
        if (claims(&memo[i % MEMO_SIZE].return_address, address))
            return &memo[i % MEMO_SIZE];
    }
    return NULL;
}

static bool find_pair(uintptr_t inner, uintptr_t outer, bool adds)
{
    uint64_t key = cc_mix(cc_mix(0, inner), outer);
    for (size_t i = key >> 48; i < (key >> 48) + MOST_PROBES; i++) {
        if (!adds && pairs[i % MEMO_SIZE] == 0)
            return false;
        if (claims(&pairs[i % MEMO_SIZE], key))
            return true;
    }
    return false;
}

static facts first_facts(entry *place, uintptr_t address)
{
    unsigned library = cc_library_at(address - 1);
    facts known = {.library = (uint16_t)library, .loads = cc_libraries[library].loads};
    known.is_set = true;
    if (place)
        place->facts = known.word;
    return known;
}

static inline facts facts_in(entry *place, uintptr_t address)
{
    facts known = {.word = place ? place->facts : 0};
    bool holds = known.is_set && known.loads == cc_libraries[known.library].loads;
    return holds ? known : first_facts(place, address);
}

static inline facts facts_of(uintptr_t address)
{
    return facts_in(entry_for(address), address);
}

static inline bool has_been_called_from(entry *place, uintptr_t address, uintptr_t outer)
{
    uintptr_t latest = place->callers[0];
    if (outer != 0 && (outer == latest || outer == place->callers[1]))
        return true;
    if (!find_pair(address, outer, false))
        return false;
    atomic_store_explicit(&place->callers[1], latest, memory_order_relaxed);
    atomic_store_explicit(&place->callers[0], outer, memory_order_relaxed);
    return true;
}

static inline bool approach(walk *state, uintptr_t address, cc_owner owner)
{
    if (owner == CC_OWNER_LAYER && state->passed == 0)
        return true;
    if (state->passed++ == 0)
        state->approach->asker = address;
    *(owner == CC_OWNER_CALLER ? &state->approach->go_between : &state->approach->origin) = address;
    return owner == CC_OWNER_CALLER && state->passed < DEEPEST_SEARCH;
}

/* Returns whether the walk goes on. */
static inline bool visit(walk *state, uintptr_t address, facts known)
{
    const cc_library *library = &cc_libraries[known.library];
    if (state->approach)
        return approach(state, address - 1, library->owner);
    bool is_before_subject = state->count == 0 && library->owner != CC_OWNER_SUBJECT;
    if (library->owner == CC_OWNER_RUNTIME ||
        (library->owner == CC_OWNER_LAYER && !(is_before_subject && state->passes_layer)))
        return false;
    if (is_before_subject)
        return ++state->passed < DEEPEST_SEARCH;
    state->frames[state->count++] = cc_frame_of(known.library, address - 1 - library->base);
    return state->count < state->room;
}

/* Each caller gets a copy of its own, with the state in registers. */
__attribute__((always_inline)) static inline bool walk_known_frames(walk *state)
{
    for (cc_caller at = state->from;;) {
        entry *place = entry_for(at.return_address);
        facts known = facts_in(place, at.return_address);
        if (!visit(state, at.return_address, known) || known.shape == OUTERMOST)
            return true;
        if (known.shape != REGULAR)
            return false;
        uintptr_t outer = ((const uintptr_t *)at.stack_pointer)[known.link];
        if (!has_been_called_from(place, at.return_address, outer))
            return false;
        if (state->trail && state->trail->count++ < CC_LONGEST_TRAIL) {
            size_t last = state->trail->count - 1;
            state->trail->words[last].place = (const uintptr_t *)at.stack_pointer + known.link;
            state->trail->words[last].value = outer;
        }
        at = (cc_caller){outer, at.stack_pointer + known.size * sizeof(uintptr_t)};
    }
}

static facts measured(facts known, const walk *state, cc_caller outer)
{
    uintptr_t bottom = state->last.stack_pointer, size = outer.stack_pointer - bottom;
#if defined(__x86_64__)
    uintptr_t link = size - sizeof(uintptr_t);
    bool may_vary = state->last_frame_pointer - bottom < size;
#else
    uintptr_t link = state->last_frame_pointer + sizeof(uintptr_t) - bottom;
    bool may_vary = state->last_frame_pointer != bottom;
#endif
    bool fits = size <= (may_vary ? LARGEST_VARYING_FRAME : LARGEST_FRAME) && link < size &&
                *(const uintptr_t *)(bottom + link) == outer.return_address;
    bool agrees = known.shape == UNKNOWN ||
                  (known.shape == REGULAR && known.size * sizeof(uintptr_t) == size);
    known.shape = fits && agrees ? REGULAR : IRREGULAR;
    known.size = (uint16_t)(size / sizeof(uintptr_t));
    known.link = (uint16_t)(link / sizeof(uintptr_t));
    return known;
}

static void remember(uintptr_t address, facts known)
{
    entry *place = entry_for(address);
    if (place)
        place->facts = known.word;
}

static bool learn(const cc_native_frame *frame, void *context)
{
    walk *state = context;
    cc_caller at = {frame->return_address, frame->stack_pointer};
    if (state->has_begun) {
        facts inner = measured(facts_of(state->last.return_address), state, at);
        inner.shape = at.return_address == 0 ? OUTERMOST : inner.shape;
        remember(state->last.return_address, inner);
        find_pair(state->last.return_address, at.return_address, true);
    } else if (at.return_address != state->from.return_address ||
               at.stack_pointer != state->from.stack_pointer) {
        return true;
    }
    state->has_begun = true;
    state->last = at;
    state->last_frame_pointer = frame->frame_pointer;
    /* What a signal has interrupted has nothing to do with its handler. */
    state->is_done = at.return_address == 0 || frame->was_interrupted ||
                     !visit(state, at.return_address, facts_of(at.return_address));
    return !state->is_done;
}

/* `known_count` stands if the unwinder cannot find the first frame. */
static size_t walk_with_tables(walk state, size_t known_count)
{
    int saved_errno = errno;
    cc_each_native_frame(learn, &state);
    errno = saved_errno;
    if (!state.has_begun)
        return known_count;
    if (!state.is_done) {
        facts last = facts_of(state.last.return_address);
        last.shape = OUTERMOST;
        remember(state.last.return_address, last);
    }
    return state.count;
}

__attribute__((always_inline)) static inline size_t carry_out(walk state)
{
    walk quick = state;
    return walk_known_frames(&quick) ? quick.count : walk_with_tables(state, quick.count);
}

bool cc_is_subjects_call(cc_caller caller)
{
    cc_owner owner = cc_libraries[facts_of(caller.return_address).library].owner;
    cc_frame first;
    return owner == CC_OWNER_SUBJECT ||
           (owner == CC_OWNER_CALLER && carry_out((walk){caller, .frames = &first, .room = 1}) > 0);
}

size_t cc_subjects_frames(cc_caller caller, cc_frame *frames, size_t room)
{
    return carry_out((walk){caller, .passes_layer = true, .frames = frames, .room = room});
}

__attribute__((noinline)) cc_approach cc_approach_here(void)
{
    cc_approach found = {0};
    carry_out((walk){CC_CALLER, .approach = &found});
    return found;
}

size_t cc_subjects_frames_with_trail(cc_caller caller, cc_frame *frames, size_t room,
                                     cc_trail *trail)
{
    trail->from = (cc_caller){0};
    trail->count = 0;
    walk quick = {caller, .passes_layer = true, .frames = frames, .room = room, .trail = trail};
    if (!walk_known_frames(&quick))
        return cc_subjects_frames(caller, frames, room);
    if (trail->count <= CC_LONGEST_TRAIL)
        trail->from = caller;
    return quick.count;
}
