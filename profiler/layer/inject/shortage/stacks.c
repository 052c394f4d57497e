#include "layer/inject/shortage/stacks.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/pattern.h"
#include "layer/core/thread.h"
#include "os/stacks/libraries.h"
#include "os/stacks/stacks.h"

enum {
    DEPTH = 16,
    LONGEST_TEXT = 640,
    /* The counters are shared with the API's call sites. Past the first limit, a stack is noted
     * only if its site is new. */
    MOST_STACKS = 1000,
    MOST_SITES = 1500,
};

static const char *const kind_names[CC_SHORTAGE_COUNT] = {"malloc", "open", "thread"};

static bool is_survey;
/* One call, such as of fopen, can meet two kinds of shortage. */
static atomic_bool is_known[CC_SHORTAGE_COUNT][CC_MOST_STACKS];
static atomic_bool is_known_site[CC_SHORTAGE_COUNT][CC_MOST_STACKS];
static atomic_uint stacks_noted[CC_SHORTAGE_COUNT];

static struct {
    char stack[LONGEST_TEXT], function[LONGEST_TEXT];
    atomic_bool has_struck;
} plan;

/* "library+0x1a 2b.3c", or with "-" for no callers. Returns the library. */
static const cc_library *describe(cc_stack stack, char text[LONGEST_TEXT])
{
    const cc_frame *frames;
    size_t count = cc_stack_frames(stack, &frames);
    unsigned library = cc_frame_library(frames[0]);
    int size = snprintf(text, LONGEST_TEXT, "%.255s+0x%" PRIxPTR " -",
                        cc_file_name(cc_libraries[library].path), cc_frame_offset(frames[0])) -
               1;
    for (size_t i = 1; i < count && cc_frame_library(frames[i]) == library; i++)
        size += snprintf(text + size, (size_t)(LONGEST_TEXT - size), "%s%" PRIxPTR,
                         i > 1 ? "." : "", cc_frame_offset(frames[i]));
    return &cc_libraries[library];
}

/* The function of a system's library that has made the call for the subject, such as strdup or
 * operator new: "-" if there is none, and "?" if it has no name. */
static const char *go_between(void)
{
    uintptr_t address = cc_approach_here().go_between;
    cc_place place;
    if (!address)
        return "-";
    return cc_locate(address, &place) && place.symbol ? place.symbol : "?";
}

static void note_stack(cc_shortage kind, const char *function, cc_stack stack)
{
    bool is_new_site = !atomic_exchange(&is_known_site[kind][cc_stack_top(1)], true);
    cc_counter_meaning meaning = {.counts = CC_COUNTS_OPENING,
                                  .name = cc_text_of(kind_names[kind])};
    char text[LONGEST_TEXT], detail[2 * LONGEST_TEXT];
    if (stacks_noted[kind] < (is_new_site ? MOST_SITES : MOST_STACKS)) {
        stacks_noted[kind]++;
        meaning.place = cc_text_of(describe(stack, text)->path);
        (void)snprintf(detail, sizeof detail, "%s %.200s %s", function, go_between(), text);
        meaning.detail = cc_text_of(detail);
    } else {
        meaning.detail = cc_text_of("unnoted");
    }
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        cc_inject_count(cc_inject_counter(meaning));
        cc_work_end(visit);
    }
}

static bool strike(const char *function, cc_stack stack)
{
    char text[LONGEST_TEXT];
    describe(stack, text);
    if (strcmp(text, plan.stack) != 0 || atomic_exchange(&plan.has_struck, true))
        return false;
    cc_inject_fired("%s failed", function);
    return true;
}

bool cc_shortage_strikes(cc_shortage kind, const char *function)
{
    if (!is_survey && (plan.has_struck || strcmp(function, plan.function) != 0))
        return false;
    cc_stack stack = cc_stack_top(DEPTH);
    if (!stack || is_known[kind][stack] || atomic_exchange(&is_known[kind][stack], true))
        return false;
    int saved_errno = errno;
    bool strikes = false;
    if (is_survey)
        note_stack(kind, function, stack);
    else
        strikes = strike(function, stack);
    errno = saved_errno;
    return strikes;
}

void cc_shortage_start_survey(void)
{
    is_survey = true;
}

bool cc_shortage_start(void)
{
    (void)snprintf(plan.stack, sizeof plan.stack, "%s %s", cc_plan_text("site"),
                   cc_plan_text("callers"));
    (void)snprintf(plan.function, sizeof plan.function, "%s", cc_plan_text("function"));
    return *plan.function;
}
