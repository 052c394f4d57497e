#include "layer/watch/mem/misuse.h"
#include "base/hash.h"

#include <stdio.h>

#include "layer/core/settings.h"
#include "layer/core/thread.h"

enum {
    MOST_WAITING = 64,
    LONGEST_MESSAGE = 256,
    SEEN_IN_THE_ACT = INT32_MAX,
};

static const struct {
    cc_rule rule;
    uint16_t told;
} mistakes[] = {
    [CC_OVERRUN] = {CC_RULE_mem_overrun, CC_TOLD_OVERRUN},
    [CC_UNDERRUN] = {CC_RULE_mem_underrun, CC_TOLD_UNDERRUN},
    [CC_STALE_USE] = {CC_RULE_mem_use_after_free, CC_TOLD_STALE},
    [CC_STALE_POINTER] = {CC_RULE_mem_use_after_free, CC_TOLD_STALE},
    [CC_STRAY_USE] = {CC_RULE_mem_overrun},
    [CC_DESTROYED_USE] = {CC_RULE_mem_use_after_destructor},
    [CC_SECOND_FREE] = {CC_RULE_mem_double_free, CC_TOLD_STALE},
    [CC_INNER_FREE] = {CC_RULE_mem_invalid_free, CC_TOLD_UNDERRUN},
    [CC_FOREIGN_FREE] = {CC_RULE_mem_invalid_free},
};

cc_static_origin cc_static_origins[CC_MOST_STATICS];

static struct {
    cc_misuse misuse;
    atomic_bool is_taken, is_ready;
} waiting[MOST_WAITING];
static atomic_uint waiting_count;
static bool is_forked;

/* For each stack that allocates, the late finding about its blocks, or SEEN_IN_THE_ACT. */
static _Atomic cc_finding_number late_findings[CC_MOST_STACKS][CC_STALE_USE + 1];
/* For each stack that has strayed, its first mistake plus 1. */
static _Atomic uint8_t first_mistakes[CC_MOST_STACKS];
static atomic_bool told_of_static[CC_MOST_STATICS];

static void note_fork(void)
{
    is_forked = true;
}

void cc_misuse_start(void)
{
    cc_at_fork_in_child(note_fork);
}

bool cc_is_forked_child(void)
{
    return is_forked;
}

static void describe(const cc_misuse *it, char text[LONGEST_MESSAGE])
{
    const char *actor = it->actor ? it->actor : it->is_late ? "something" : "the profiler";
    const char *verb = it->verb, *here = it->is_late ? " that was allocated here" : "";
    const char *freed =
        it->destroyer ? "a static object's destructor had freed it" : "it was freed";
#define SAY(...) (void)snprintf(text, LONGEST_MESSAGE, __VA_ARGS__)
    switch (it->mistake) {
    case CC_OVERRUN:
    case CC_UNDERRUN:
        SAY("%s %s %s of a %zu-byte block%s, at offset %td", actor, verb,
            it->mistake == CC_OVERRUN ? "past the end" : "before the start", it->size, here,
            it->offset);
        break;
    case CC_STALE_USE:
        SAY("%s %s at offset %td of a %zu-byte block%s, after %s", actor, verb, it->offset,
            it->size, here, freed);
        break;
    case CC_STALE_POINTER:
        SAY("%s followed a pointer that was read from a block after %s", actor, freed);
        break;
    case CC_STRAY_USE:
        SAY("%s %s in the heap, far outside any block", actor, verb);
        break;
    case CC_DESTROYED_USE:
        SAY("%s %s at offset %td of a %zu-byte static object%s, after its destructor had run",
            actor, verb, it->offset, it->size, it->is_late ? " that was constructed here" : "");
        break;
    case CC_SECOND_FREE:
        SAY("%s was given a %zu-byte block after %s", actor, it->size, freed);
        break;
    case CC_INNER_FREE:
        SAY("%s was given a pointer to offset %td of a %zu-byte block, and not to its start", actor,
            it->offset, it->size);
        break;
    case CC_FOREIGN_FREE:
        SAY("%s was given %s", actor, it->object);
        break;
    }
#undef SAY
}

/* The destructor that ran too soon, the free that did, or the allocation that is too small. */
static uint64_t culprit_of(const cc_misuse *it)
{
    if (it->destroyer)
        return cc_mix(cc_mix(0, CC_DESTROYED_USE), it->destroyer);
    if (it->freed)
        return cc_mix(cc_mix(0, CC_STALE_USE), (uint64_t)it->freed << 32 | it->allocated);
    bool is_overrun = it->mistake == CC_OVERRUN && it->allocated;
    return is_overrun ? cc_mix(cc_mix(0, CC_OVERRUN), it->allocated) : 0;
}

static cc_finding_number write_finding(const cc_misuse *it)
{
    const cc_static_origin *origin = &cc_static_origins[it->destroyer];
    cc_stack born = it->allocated ? it->allocated : origin->constructed;
    /* Managed code may be what touched the block, and then there is no access to show. */
    cc_stack site = it->is_late || (!it->stack && it->verb) ? born : it->stack;
    const cc_related stacks[] = {
        {"freed at", it->freed},
        {"allocated at", it->allocated},
        {"noticed at", it->is_late && it->stack != it->freed ? it->stack : 0},
        {"the object was constructed at", origin->constructed},
        {"its destructor is", origin->destructor},
    };
    cc_related related[CC_LENGTH(stacks) + 1] = {0};
    for (size_t i = 0, count = 0; i < CC_LENGTH(stacks); i++) {
        if (stacks[i].stack)
            related[count++] = stacks[i];
    }
    const cc_call *call = cc_this_thread()->innermost;
    cc_finding finding = {
        it->destroyer ? CC_RULE_mem_use_after_destructor : mistakes[it->mistake].rule,
        .stack = site,
        .unwind = true,
        .related = related,
        .contained = it->contained,
        .misleads = it->contained && it->mistake == CC_STALE_USE,
        .culprit = culprit_of(it),
        .of_no_callback = it->is_late,
        /* The runtime may be what is running, and holding its locks. */
        .of_no_method = it->in_trap || (call && cc_method_of(call)->is_api),
    };
    char text[LONGEST_MESSAGE];
    describe(it, text);
    if (it->is_late && !cc_layer_settings.abort_on_finding)
        return cc_report_for_now(finding, "%s", text);
    cc_report(finding, "%s", text);
    return 0;
}

/* A loop that runs away from one block goes on into others, of every kind. */
static bool is_runaway(const cc_misuse *it)
{
    uint8_t first = 0, own = (uint8_t)(it->mistake + 1);
    return it->in_trap && it->stack &&
           !atomic_compare_exchange_strong(&first_mistakes[it->stack], &first, own) && first != own;
}

/* One bug may be caught in the act in one block, and leave only damage in the next. */
static void report(const cc_misuse *it)
{
    if (is_runaway(it) || (it->destroyer && atomic_exchange(&told_of_static[it->destroyer], true)))
        return;
    cc_mistake kind = it->mistake == CC_STALE_POINTER ? CC_STALE_USE : it->mistake;
    if (kind > CC_STALE_USE) {
        write_finding(it);
        return;
    }
    _Atomic cc_finding_number *late = &late_findings[it->allocated][kind];
    if (!it->is_late) {
        cc_finding_number earlier = atomic_exchange(late, SEEN_IN_THE_ACT);
        if (earlier != SEEN_IN_THE_ACT)
            cc_withdraw(earlier);
        write_finding(it);
    } else if (*late == 0) {
        cc_finding_number none = 0, number = write_finding(it);
        if (!atomic_compare_exchange_strong(late, &none, number))
            cc_withdraw(number);
    }
}

void cc_report_waiting_misuses(void)
{
    for (size_t i = 0; i < MOST_WAITING && waiting_count > 0; i++) {
        if (!atomic_exchange(&waiting[i].is_ready, false))
            continue;
        waiting_count--;
        report(&waiting[i].misuse);
        waiting[i].is_taken = false;
    }
}

void cc_report_misuse(cc_misuse misuse)
{
    cc_visit visit;
    if (is_forked)
        return;
    if (cc_work_begin(&visit)) {
        report(&misuse);
        cc_work_end(visit);
        return;
    }
    for (size_t i = 0; i < MOST_WAITING; i++) {
        if (!atomic_exchange(&waiting[i].is_taken, true)) {
            waiting[i].misuse = misuse;
            waiting_count++;
            waiting[i].is_ready = true;
            return;
        }
    }
}

void cc_report_misuse_of(cc_block *block, const void *address, cc_misuse misuse)
{
    uint16_t told = mistakes[misuse.mistake].told;
    uint16_t state = atomic_fetch_or(&block->state, told);
    if (state & told)
        return;
    misuse.size = block->size;
    misuse.offset = (const uint8_t *)address - block->start;
    misuse.allocated = block->allocated;
    misuse.freed = state & CC_BLOCK_FREED ? block->freed : 0;
    misuse.destroyer = state & CC_BLOCK_FREED && told == CC_TOLD_STALE ? block->destroyer : 0;
    cc_report_misuse(misuse);
}
