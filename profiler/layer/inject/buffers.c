/* What a callback's pointers point to lasts only until it returns. The subject gets copies, each on
 * pages of its own that are never used again, and that trap once the callback has returned. */
#include <stdlib.h>

#include "layer/core/inner.h"
#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "os/file.h"
#include "os/guard.h"
#include "os/loader.h"
#include "os/memory.h"

enum {
    MOST_PAGES = 1 << 20,
    /* A copy costs system calls, and a heap walk makes a callback for every object. */
    ALWAYS_COPIED = 4096,
    THEN_ONE_IN = 64,
    MOST_TOUCHES = 64,
    DEEPEST_LOOK = 16,
};

/* The header in front of each copy. */
typedef struct loan {
    uintptr_t original;
    size_t size;
} loan;

typedef struct lender {
    uint16_t activity, parameter;
} lender;

/* A signal handler cannot report, so it leaves this for the next call through the layer. */
typedef struct touch {
    uintptr_t stack[DEEPEST_LOOK];
    size_t depth;
    lender lent_by;
    atomic_bool is_waiting;
} touch;

static char *arena;
static lender *lenders; /* for each page */
static size_t page_size;
static atomic_size_t pages_used;
static touch touches[MOST_TOUCHES];
static atomic_uint touch_count, touches_waiting;

static void note_touch(uintptr_t address)
{
    unsigned number = touch_count++;
    if (number >= MOST_TOUCHES)
        return;
    touch *made = &touches[number];
    made->lent_by = lenders[(address - (uintptr_t)arena) / page_size];
    made->depth = cc_backtrace(made->stack, DEEPEST_LOOK);
    made->is_waiting = true;
    touches_waiting++;
}

/* The access itself may be in the C library, or in the runtime. */
static uintptr_t subjects_frame(const touch *made)
{
    for (size_t i = 0; i < made->depth; i++) {
        cc_place place;
        if (cc_inner_at(made->stack[i]) || (cc_locate(made->stack[i], &place) &&
                                            strcmp(place.library, cc_layer_settings.subject) == 0))
            return made->stack[i];
    }
    return 0;
}

static void report_touches(void)
{
    cc_visit visit;
    if (touches_waiting == 0 || !cc_work_begin(&visit))
        return;
    for (touch *each = touches; each < touches + MOST_TOUCHES; each++) {
        if (!atomic_exchange(&each->is_waiting, false))
            continue;
        touches_waiting--;
        lender by = each->lent_by;
        cc_report((cc_finding){CC_RULE_life_expired_buffer, .site = subjects_frame(each),
                               .detail = (uint64_t)by.activity << 16 | by.parameter},
                  "the `%s` of %s was used after that callback had returned",
                  cc_methods[by.activity].parameters[by.parameter].name,
                  cc_activity_name(by.activity));
    }
    cc_work_end(visit);
}

/* As late as possible, so that this fault handler runs before any that Initialize installed. */
static void reserve(void)
{
    uintptr_t address;
    cc_backtrace(&address, 1); /* the first takes more stack than a signal handler has */
    page_size = cc_page_size();
    lenders = cc_pages_take(MOST_PAGES * sizeof *lenders);
    arena = lenders ? cc_guard_reserve(MOST_PAGES * page_size, note_touch) : NULL;
}

/* The zeros after a copy end a name, as today's runtime happens to. */
static size_t pages_for(size_t size)
{
    return (sizeof(loan) + size + sizeof(WCHAR) + page_size - 1) / page_size;
}

/* The subject's plain functions are not called with the arguments that the layer keeps. */
static size_t lent_size(const cc_call *callback, int index)
{
    const cc_parameter *parameter = &cc_method_of(callback)->parameters[index];
    if (!callback->self || callback->activity == CC_ON_LoadAsNotificationOnly ||
        !parameter->is_pointer || parameter->meaning == CC_MEANS_INTERFACE)
        return 0;
    return cc_value_count(callback, index) * parameter->stride;
}

static bool lends_any(const cc_call *callback)
{
    for (int i = 0; i < cc_method_of(callback)->parameter_count; i++) {
        if (lent_size(callback, i) > 0)
            return true;
    }
    return false;
}

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "buffers"};
    if (point == CC_CALLBACK_ENTERS && lends_any(call))
        cc_count_opening(&openings, call->activity);
}

static void lend_copy(cc_call *callback, int index, size_t size)
{
    size_t pages = pages_for(size);
    size_t first = atomic_fetch_add(&pages_used, pages);
    if (first + pages > MOST_PAGES || !cc_guard_open(arena + first * page_size, pages * page_size))
        return;
    for (size_t i = 0; i < pages; i++)
        lenders[first + i] = (lender){(uint16_t)callback->activity, (uint16_t)index};
    loan *made = (loan *)(void *)(arena + first * page_size);
    *made = (loan){callback->arguments[index], size};
    memcpy(made + 1, (const void *)made->original, size);
    callback->arguments[index] = (uintptr_t)(made + 1);
}

static void lend_copies(cc_call *callback)
{
    static cc_once once = CC_ONCE_INITIALIZER;
    static atomic_uint calls[CC_METHOD_COUNT];
    if (!lends_any(callback))
        return;
    cc_call_once(&once, reserve);
    unsigned number = calls[callback->activity]++;
    if (!arena || (number >= ALWAYS_COPIED && number % THEN_ONE_IN != 0))
        return;
    if (number == 0)
        cc_inject_fired("the buffers of %s were made unreadable once it had returned",
                        cc_call_name(callback));
    cc_checked(CC_RULE_life_expired_buffer);
    for (int i = 0; i < cc_method_of(callback)->parameter_count; i++) {
        size_t size = lent_size(callback, i);
        if (size > 0)
            lend_copy(callback, i, size);
    }
}

static void take_copies_back(cc_call *callback)
{
    const cc_method *method = cc_method_of(callback);
    for (int i = 0; i < method->parameter_count; i++) {
        if (!method->parameters[i].is_pointer || !cc_is_guarded(callback->arguments[i]))
            continue;
        loan *made = (loan *)callback->arguments[i] - 1;
        if (method->parameters[i].is_output)
            memcpy((void *)made->original, made + 1, made->size);
        callback->arguments[i] = made->original;
        cc_guard_close(made, pages_for(made->size) * page_size);
    }
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_CALLBACK_ENTERS)
        lend_copies(call);
    else if (point == CC_CALLBACK_RETURNED)
        take_copies_back(call);
    if (point != CC_REQUEST_CHECKED)
        report_touches();
}

/* Registered before the subject is loaded, so it comes after the subject's destructors. */
static bool start(void)
{
    return atexit(report_touches) == 0;
}

CC_REGISTER_INJECTOR("buffers", start, .at = at, .note_opening = note_opening)
