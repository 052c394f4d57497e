/* Lists the subject's libraries in the trace, if it has several. With that a report can name the
 * library of a finding, and say when it cannot tell whose work something was. */
#include "layer/core/inner.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/loader/thunks.h"
#include "os/stacks/libraries.h"
#include "trace/writer.h"

typedef enum role {
    SUBJECT,
    INNER,
    OTHER,       /* the layer does not see it being called */
    PARTLY_SEEN, /* an inner library whose calls are not all seen as turns */
    ROLES
} role;

static void list(unsigned library, role as)
{
    static const char *const names[] = {"subject", "inner", "other", "partly-seen"};
    static bool is_listed[CC_MOST_LIBRARIES][ROLES];
    static cc_counter_block *block;
    block = block ? block : cc_trace_counters(cc_trace_new_symbols(1), 1);
    if (!block || is_listed[library][as])
        return;
    is_listed[library][as] = true;
    block->counters[0].calls = 1;
    cc_trace_explain_counter((cc_counter_meaning){block->first_symbol, CC_COUNTS_LIBRARY,
                                                  cc_text_of(names[as]),
                                                  .place = cc_text_of(cc_libraries[library].path)});
}

/* With no watch, only the time tells whose a library is: in Initialize, the app has not run yet. */
static bool is_subjects(unsigned number, const cc_call *callback)
{
    const cc_library *library = &cc_libraries[number];
    return library->owner == CC_OWNER_SUBJECT ||
           (callback->activity == CC_ON_Initialize && !cc_can_intercept() &&
            number > cc_subject_library && library->owner == CC_OWNER_CALLER &&
            !library->is_shared);
}

static void list_libraries(cc_call *callback)
{
    /* At Shutdown, a thread that the subject has stopped may hold the dynamic loader's lock. */
    if (callback->activity != CC_ON_Shutdown)
        cc_libraries_refresh();
    for (unsigned number = 1; number < CC_MOST_LIBRARIES && cc_libraries[number].path; number++) {
        if (number == cc_subject_library || !is_subjects(number, callback))
            continue;
        const cc_inner *inner = cc_inner_of(number);
        list(cc_subject_library, SUBJECT);
        list(number, inner ? INNER : OTHER);
        if (inner && (inner->was_called_elsewhere || cc_thunks_ran_out()))
            list(number, PARTLY_SEEN);
    }
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, list_libraries, CC_ONLY(CC_ON_EITHER_INITIALIZE, CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
