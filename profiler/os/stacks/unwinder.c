#include "os/stacks/unwinder.h"

#include <errno.h>
#include <unwind.h>

#include "base/hash.h"
#include "os/stacks/libraries.h"

enum {
    MEMO_SIZE = 1 << 16,
    MOST_PROBES = 16,
    DEEPEST_SEARCH = 48, /* for the subject's first frame */
    /* A frame that holds an alloca may be smaller next time, and a read at its old size must still
     * be inside the stack. */
    LARGEST_VARYING_FRAME = 2048,
    LARGEST_FRAME = UINT16_MAX * sizeof(uintptr_t),
#if defined(__x86_64__)
    FRAME_POINTER = 6,
#else
    FRAME_POINTER = 29,
#endif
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

/* A key is a return address, or a pair of them that libgcc has seen to follow each other. */
typedef struct entry {
    _Atomic uint64_t key, facts;
} entry;

typedef struct walk {
    cc_caller from;
    bool passes_layer;
    cc_frame *frames;
    size_t room, count, passed;
    cc_trail *trail;
    /* For libgcc's walk. */
    bool has_begun, is_done;
    cc_caller last;
    uintptr_t last_frame_pointer;
} walk;

static entry memo[MEMO_SIZE];

static inline entry *find(uint64_t key, bool adds)
{
    size_t first = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 48);
    for (size_t i = first; i < first + MOST_PROBES; i++) {
        entry *each = &memo[i % MEMO_SIZE];
        uint64_t found = atomic_load_explicit(&each->key, memory_order_relaxed);
        if (found == 0 && !adds)
            return NULL;
        if ((found == 0 && atomic_compare_exchange_strong(&each->key, &found, key)) || found == key)
            return each;
    }
    return NULL;
}

static uint64_t pair(uintptr_t inner, uintptr_t outer)
{
    return cc_mix(cc_mix(0, inner), outer) | UINT64_C(1) << 63;
}

static inline facts facts_of(uintptr_t address)
{
    entry *place = find(address, true);
    facts known = {.word = place ? place->facts : 0};
    if (known.is_set && known.loads == cc_libraries[known.library].loads)
        return known;
    unsigned library = cc_library_at(address - 1);
    known = (facts){.library = (uint16_t)library, .loads = cc_libraries[library].loads};
    known.is_set = true;
    if (place)
        place->facts = known.word;
    return known;
}

/* Returns whether the walk goes on. */
static inline bool visit(walk *state, uintptr_t address, facts known)
{
    const cc_library *library = &cc_libraries[known.library];
    bool is_before_subject = state->count == 0 && library->owner != CC_OWNER_SUBJECT;
    if (library->owner == CC_OWNER_RUNTIME ||
        (library->owner == CC_OWNER_LAYER && !(is_before_subject && state->passes_layer)))
        return false;
    if (is_before_subject)
        return ++state->passed < DEEPEST_SEARCH;
    state->frames[state->count++] = cc_frame_of(known.library, address - 1 - library->base);
    return state->count < state->room;
}

static bool walk_known_frames(walk *state)
{
    for (cc_caller at = state->from;;) {
        facts known = facts_of(at.return_address);
        if (!visit(state, at.return_address, known) || known.shape == OUTERMOST)
            return true;
        if (known.shape != REGULAR)
            return false;
        uintptr_t outer = ((const uintptr_t *)at.stack_pointer)[known.link];
        if (!find(pair(at.return_address, outer), false))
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
    entry *place = find(address, true);
    if (place)
        place->facts = known.word;
}

static _Unwind_Reason_Code learn(struct _Unwind_Context *frame, void *context)
{
    walk *state = context;
    int was_interrupted;
    cc_caller at = {_Unwind_GetIPInfo(frame, &was_interrupted), _Unwind_GetCFA(frame)};
    if (state->has_begun) {
        facts inner = measured(facts_of(state->last.return_address), state, at);
        inner.shape = at.return_address == 0 ? OUTERMOST : inner.shape;
        remember(state->last.return_address, inner);
        find(pair(state->last.return_address, at.return_address), true);
    } else if (at.return_address != state->from.return_address ||
               at.stack_pointer != state->from.stack_pointer) {
        return _URC_NO_REASON;
    }
    state->has_begun = true;
    state->last = at;
    state->last_frame_pointer = _Unwind_GetGR(frame, FRAME_POINTER);
    /* What a signal has interrupted has nothing to do with its handler. */
    state->is_done = at.return_address == 0 || was_interrupted ||
                     !visit(state, at.return_address, facts_of(at.return_address));
    return state->is_done ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static size_t carry_out(walk state)
{
    walk quick = state;
    if (walk_known_frames(&quick))
        return quick.count;
    int saved_errno = errno;
    _Unwind_Backtrace(learn, &state);
    errno = saved_errno;
    if (!state.has_begun)
        return quick.count;
    if (!state.is_done) {
        facts last = facts_of(state.last.return_address);
        last.shape = OUTERMOST;
        remember(state.last.return_address, last);
    }
    return state.count;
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
