/* The com rules about the subject's references to the runtime's objects and enumerations. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "os/thread.h"

/* A profiler may keep a few references for good. This many come from a loop. */
enum {
    FEWEST_LEAKED = 16
};

/* A call site that opens enumerations. */
typedef struct opener {
    uintptr_t site;
    cc_activity activity;
    uint64_t opened, still_open;
    struct opener *next;
} opener;

static cc_lock openers_lock = CC_LOCK_INITIALIZER;
static opener *newest_opener;
static cc_map openers;      /* by call site */
static cc_map enumerations; /* an open enumerator or cursor to its opener */

static void note_opened(const cc_call *request, uintptr_t enumeration)
{
    cc_lock_take(&openers_lock);
    opener *by = (opener *)(uintptr_t)cc_map_get(&openers, request->site);
    if (!by && (by = malloc(sizeof *by))) {
        *by = (opener){request->site, request->activity, .next = newest_opener};
        newest_opener = by;
        cc_map_put(&openers, request->site, (uintptr_t)by);
    }
    if (by && cc_map_put(&enumerations, enumeration, (uintptr_t)by)) {
        by->opened++;
        by->still_open++;
    }
    cc_lock_drop(&openers_lock);
}

static void note_closed(uintptr_t enumeration)
{
    cc_lock_take(&openers_lock);
    opener *by = (opener *)(uintptr_t)cc_map_get(&enumerations, enumeration);
    if (by)
        by->still_open--;
    cc_map_put(&enumerations, enumeration, 0);
    cc_lock_drop(&openers_lock);
}

/* The runtime counts no references to these, and keeps them for as long as the profiler. */
static bool is_uncounted(const cc_facet *facet)
{
    return cc_kind_of(facet) == CC_WRAPPED_INFO || cc_kind_of(facet) == CC_WRAPPED_ALLOCATOR;
}

static void report_misuse(cc_call *request, cc_rule rule, bool refuse)
{
    const cc_family *family = ((cc_facet *)request->self)->family;
    cc_buffer history = {0};
    cc_buffer_puts(&history,
                   family->acquired_at
                       ? "last acquired from "
                       : "a callback's argument, for which the profiler took no reference");
    if (family->acquired_at) {
        cc_buffer_printf(&history, "%s, at ", cc_activity_name(family->acquired_by));
        cc_append_site(&history, family->acquired_at - 1);
    }
    if (family->released_at) {
        cc_buffer_puts(&history, "\nlast released at ");
        cc_append_site(&history, family->released_at - 1);
    }
    cc_finding finding = {
        rule, request, .history = history.data, .harmless = is_uncounted(request->self),
        .culprit =
            cc_mix((uintptr_t)family, family->released_at ? family->released_at : request->site)};
    if (refuse)
        cc_refuse_call(request, finding,
                       "%s was called on an object to which the profiler holds no reference",
                       cc_call_name(request));
    else
        cc_report(finding, "%s was called on an object to which the profiler holds no reference",
                  cc_call_name(request));
    cc_buffer_free(&history);
}

static void check_release(cc_call *request, cc_facet *facet)
{
    cc_family *family = facet->family;
    cc_checked(CC_RULE_com_over_release);
    int held = family->references;
    while (held > 0 && !atomic_compare_exchange_weak(&family->references, &held, held - 1)) {
    }
    if (held > 0) {
        family->released_at = request->site;
    } else if (!family->escaped) {
        report_misuse(request, CC_RULE_com_over_release, true);
        request->result = 0;
    }
    if (held == 1 && cc_is_enumerator(cc_kind_of(facet)))
        note_closed((uintptr_t)family);
}

static void note_cursor_use(cc_call *request)
{
    const cc_parameter *first = cc_method_of(request)->parameters;
    if (request->activity == CC_API_IMetaDataImport_CloseEnum ||
        request->activity == CC_API_IMetaDataAssemblyImport_CloseEnum)
        note_closed(request->arguments[0]);
    else if (first && first->meaning == CC_MEANS_CURSOR && request->arguments[0] != 0)
        request->opens_cursor = *(void **)request->arguments[0] == NULL;
}

static void check_reference(cc_call *request)
{
    cc_facet *facet = request->self;
    cc_family *family = facet->family;
    if (request->activity == CC_API_IUnknown_Release) {
        check_release(request, facet);
        return;
    }
    if (!family->lent) {
        cc_checked(CC_RULE_com_use_after_release);
        /* An enumerator is gone by now. The others live on through the runtime's own reference. */
        if (family->references == 0 && !family->escaped)
            report_misuse(request, CC_RULE_com_use_after_release,
                          cc_is_enumerator(cc_kind_of(facet)));
    }
    if (request->withheld)
        return;
    if (request->activity == CC_API_IUnknown_AddRef)
        family->references++;
    note_cursor_use(request);
}

static void note_acquired(const cc_call *request, cc_facet *facet)
{
    cc_family *family = facet->family;
    family->acquired_at = request->site;
    family->acquired_by = request->activity;
    if (family->references++ == 0 && cc_is_enumerator(cc_kind_of(facet)))
        note_opened(request, (uintptr_t)family);
}

static void note_interfaces(cc_call *request)
{
    for (int i = 0; i < cc_method_of(request)->parameter_count; i++) {
        IUnknown **output = cc_returned_interface(request, i);
        if (output && cc_is_wrapper(*output))
            note_acquired(request, (cc_facet *)*output);
    }
}

static bool has_cursor(cc_activity activity)
{
    return cc_methods[activity].outputs & CC_MEANING(CURSOR);
}

static void note_cursors(cc_call *request)
{
    if (request->opens_cursor && *(void **)request->arguments[0] != NULL)
        note_opened(request, *(uintptr_t *)request->arguments[0]);
}

static void check_leaks(void)
{
    /* References to the allocator and to Info are not counted by the runtime, and cost nothing. */
    for (const cc_family *each = cc_families(); each; each = each->next) {
        if (each->lent || each->escaped || each->facets[CC_WRAPPED_ALLOCATOR].real)
            continue;
        cc_checked(CC_RULE_com_leak);
        if (each->references >= FEWEST_LEAKED)
            cc_report((cc_finding){CC_RULE_com_leak, .site = each->acquired_at - 1},
                      "%d references to one object were never released; the latest came from %s",
                      (int)each->references, cc_activity_name(each->acquired_by));
    }
    cc_lock_take(&openers_lock);
    const opener *newest = newest_opener;
    cc_lock_drop(&openers_lock);
    for (const opener *each = newest; each; each = each->next) {
        cc_checked(CC_RULE_com_leak);
        if (each->still_open >= FEWEST_LEAKED)
            cc_report(
                (cc_finding){CC_RULE_com_leak, .site = each->site - 1},
                "%llu of the %llu enumerations that %s began here were never closed or released",
                (unsigned long long)each->still_open, (unsigned long long)each->opened,
                cc_activity_name(each->activity));
    }
}

static void check_leaks_at_shutdown(cc_call *shutdown)
{
    (void)shutdown;
    check_leaks();
}

/* Only once the library is closed, since its destructors may release what is left. */
static void check_leaks_after_detach(bool still_mapped)
{
    (void)still_mapped;
    check_leaks();
}

static void forget(void)
{
    /* A library that stayed in the process may rightly have kept its references. */
    if (!cc_subject_was_unmapped())
        return;
    for (cc_family *each = cc_families(); each; each = each->next) {
        each->references = 0;
        each->acquired_at = each->released_at = 0;
    }
    cc_lock_take(&openers_lock);
    while (newest_opener) {
        opener *each = newest_opener;
        newest_opener = each->next;
        free(each);
    }
    cc_map_free(&openers);
    cc_map_free(&enumerations);
    cc_lock_drop(&openers_lock);
}

static const cc_observer observers[] = {
    {CC_CHECK_REFERENCES, check_reference, CC_EVERY_CALL},
    {CC_CHECK_RESULT, note_interfaces, CC_WHERE(cc_returns_interface)},
    {CC_CHECK_RESULT, note_cursors, CC_WHERE(has_cursor)},
    {CC_CONCLUDE, check_leaks_at_shutdown, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .detach_finished = check_leaks_after_detach)
