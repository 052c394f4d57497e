#include "layer/watch/leak/findings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "os/descriptors.h"
#include "os/frames.h"
#include "os/stacks/libraries.h"

enum {
    MOST_RELATED = 3,
    MOST_STACKS = 512 /* that are sorted into causes; the rest join the last */
};

static const struct {
    cc_rule rule;
    const char *one, *several, *verb, *title;
} kinds[CC_RESOURCES] = {
    [CC_DESCRIPTORS] = {CC_RULE_leak_descriptor, CC_DESCRIPTOR, CC_DESCRIPTOR "s", "opened",
                        "more are opened at"},
    [CC_THREADS] = {CC_RULE_leak_thread, "thread", "threads", "started", "more are started at"},
    [CC_TIMERS] = {CC_RULE_leak_timer, "timer", "timers", "created", "more are created at"},
    [CC_MAPPINGS] = {CC_RULE_leak_mapping, "byte", "bytes", "mapped", "more is mapped at"},
    [CC_MEMORY] = {CC_RULE_leak_memory, "byte", "bytes", "allocated", "more is allocated at"},
};

static atomic_bool reported[CC_RESOURCES][CC_MOST_STACKS];

typedef struct suspect {
    const cc_account *account;
    int64_t blocks, gain;
    uintptr_t functions[CC_DEEPEST_STACK]; /* the subject's, innermost first */
    size_t depth;
    size_t cause; /* the index of the first suspect that has the same one */
} suspect;

bool cc_was_reported(cc_resource resource, cc_stack stack)
{
    return reported[resource][stack];
}

/* All of a library that is no longer loaded counts as one function. */
static uintptr_t function_at(cc_frame frame)
{
    const cc_library *library = &cc_libraries[cc_frame_library(frame)];
    if (library->loads % 2 == 0)
        return (uintptr_t)library;
    uintptr_t address = library->base + cc_frame_offset(frame);
    uintptr_t start = cc_function_around(address + 1);
    return start ? start : address;
}

static suspect suspect_of(const cc_ledger *ledger, const cc_account *account)
{
    suspect made = {account, cc_course_of(ledger, account).blocks,
                    .gain = cc_gain_of(ledger, account)};
    const cc_frame *frames;
    for (size_t i = 0, count = cc_stack_frames(account->stack, &frames); i < count; i++) {
        if (cc_libraries[cc_frame_library(frames[i])].owner == CC_OWNER_SUBJECT)
            made.functions[made.depth++] = function_at(frames[i]);
    }
    return made;
}

/* The first gives the site, so no amount, which differs from run to run, may decide. An entry
 * comes before its container, and a structure before its parts, which were allocated later. */
static int by_weight(const void *left, const void *right)
{
    const suspect *a = left, *b = right;
    bool is_a_sure = a->account->trend >= CC_LEAKS, is_b_sure = b->account->trend >= CC_LEAKS;
    if (is_a_sure != is_b_sure)
        return is_a_sure ? -1 : 1;
    if ((a->blocks > 0) != (b->blocks > 0))
        return a->blocks > 0 ? -1 : 1;
    return (int)a->account->stack - (int)b->account->stack;
}

/* Whether the one has been through the function in which the other began. That is a callback, or a
 * thread's function, unless a recursion has filled the stack. */
static bool passes_root_of(const suspect *one, const suspect *other)
{
    for (size_t i = 0; i < one->depth && other->depth > 0; i++) {
        if (one->functions[i] == other->functions[other->depth - 1])
            return true;
    }
    return false;
}

static void find_causes(suspect *suspects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        suspects[i].cause = i < MOST_STACKS ? i : suspects[i - 1].cause;
        for (size_t j = 0; j < i && i < MOST_STACKS; j++) {
            if (!passes_root_of(&suspects[i], &suspects[j]) &&
                !passes_root_of(&suspects[j], &suspects[i]))
                continue;
            size_t a = suspects[i].cause, b = suspects[j].cause;
            for (size_t k = 0; k <= i && a != b; k++) {
                if (suspects[k].cause == (a > b ? a : b))
                    suspects[k].cause = a > b ? b : a;
            }
        }
    }
}

static void report_cause(const cc_ledger *ledger, const suspect *suspects, size_t count,
                         size_t cause, cc_leak_wording wording)
{
    const cc_account *first = suspects[cause].account;
    cc_resource resource = first->resource;
    cc_related related[MOST_RELATED + 1] = {0};
    int64_t gain = 0, blocks = 0;
    size_t stacks = 0;
    for (const suspect *each = suspects; each < suspects + count; each++) {
        if (each->cause != cause)
            continue;
        if (stacks > 0 && stacks <= MOST_RELATED)
            related[stacks - 1] = (cc_related){kinds[resource].title, each->account->stack};
        reported[resource][each->account->stack] = true;
        stacks++;
        gain += each->gain;
        blocks += each->blocks;
    }
    uint32_t events = ledger->events[ledger->samples - 1] - ledger->events[0];
    double rate = (double)gain / events;
    bool is_one = rate > 0.95 && rate < 1.05, is_sure = first->trend >= CC_LEAKS;
    cc_buffer text = {0}, history = {0};
    cc_buffer_printf(&text, "%.*f %s %s here %s kept for each %s", is_one || rate >= 10 ? 0 : 2,
                     rate, is_one ? kinds[resource].one : kinds[resource].several,
                     kinds[resource].verb, is_one ? "is" : "are", wording.thing);
    cc_buffer_printf(&history, "after %" PRIu32 " of them, the profiler held %" PRId64 " more %s",
                     events, gain, kinds[resource].several);
    if (cc_has_size(resource) && blocks > 0)
        cc_buffer_printf(&history, ", in %" PRId64 " more blocks", blocks);
    if (stacks > 1)
        cc_buffer_printf(&history, ", from %zu stacks", stacks);
    if (!is_sure)
        cc_buffer_printf(&history, "\n%s", wording.doubt);
    cc_finding finding = {kinds[resource].rule, .stack = first->stack,
                          .related = related,   .history = cc_buffer_text(&history),
                          .harmless = !is_sure, .of_no_callback = true};
    if (wording.standing) {
        cc_finding_number number = cc_report_for_now(finding, "%s", cc_buffer_text(&text));
        cc_buffer_append(wording.standing, &number, sizeof number);
    } else {
        cc_report(finding, "%s", cc_buffer_text(&text));
    }
    cc_buffer_free(&text);
    cc_buffer_free(&history);
}

/* The stacks that grow share in a flood, though none of them is one. */
static void share_flood(cc_ledger *ledger, cc_resource resource)
{
    const cc_account *sum =
        cc_account_like(ledger, &(cc_account){resource, .stack = CC_ALL_STACKS});
    CC_EACH_ACCOUNT(each, ledger) {
        if (each->resource == resource && each->trend == CC_SUSPECT && sum &&
            sum->trend == CC_FLOODS)
            each->trend = CC_FLOODS;
    }
}

/* If only the sum leaks, then the stack that has gained most stands for it. */
static void blame_for_sum(cc_ledger *ledger, cc_resource resource)
{
    cc_account *most = NULL;
    cc_trend of_sum = CC_LEVEL;
    CC_EACH_ACCOUNT(each, ledger) {
        if (each->resource != resource)
            continue;
        if (each->stack == CC_ALL_STACKS)
            of_sum = each->trend;
        else if (each->trend >= CC_SUSPECT)
            return;
        else if (!most || cc_gain_of(ledger, each) > cc_gain_of(ledger, most))
            most = each;
    }
    if (most)
        most->trend = of_sum;
}

static void report_resource(cc_ledger *ledger, cc_resource resource, cc_leak_wording wording)
{
    cc_checked(kinds[resource].rule);
    share_flood(ledger, resource);
    blame_for_sum(ledger, resource);
    cc_buffer list = {0};
    CC_EACH_ACCOUNT(each, ledger) {
        if (each->resource == resource && each->stack != CC_ALL_STACKS &&
            each->trend >= CC_SUSPECT) {
            suspect added = suspect_of(ledger, each);
            cc_buffer_append(&list, &added, sizeof added);
        }
    }
    suspect *suspects = CC_ITEMS(&list, suspect);
    size_t count = CC_COUNT(&list, suspect);
    if (count > 0)
        qsort(suspects, count, sizeof *suspects, by_weight);
    find_causes(suspects, count);
    for (size_t i = 0; i < count; i++) {
        if (suspects[i].cause == i)
            report_cause(ledger, suspects, count, i, wording);
    }
    cc_buffer_free(&list);
}

void cc_report_leaks(cc_ledger *ledger, cc_leak_wording wording)
{
    if (wording.standing) {
        for (size_t i = 0; i < CC_COUNT(wording.standing, cc_finding_number); i++)
            cc_withdraw(CC_ITEMS(wording.standing, cc_finding_number)[i]);
        cc_buffer_free(wording.standing);
    }
    for (cc_resource resource = 0; resource < CC_RESOURCES; resource++)
        report_resource(ledger, resource, wording);
}
