/* The canonical view: a section for each thread, then all that was loaded and compiled.
 * docs/logs.md lists what is left out, and why.
 *
 * The main thread's section is the first, so it goes straight out. All else waits in stores. */
#include <stdlib.h>

#include "api/api.h"
#include "trace/format.h"
#include "trace/heap_runs.h"
#include "trace/merge.h"
#include "trace/render/blocks.h"
#include "trace/render/collection.h"
#include "trace/render/episodes.h"
#include "trace/render/print.h"
#include "trace/render/views.h"

/* An exception callback whose Leave, which has no arguments, is still to come. */
typedef struct open_step {
    cc_event_id leave;
    bool shown;
    uint64_t count; /* of such steps in a row: each catch leaves one that never gets its Leave */
} open_step;

typedef struct section {
    uint32_t thread;
    bool begun;
    cc_rope text;
    cc_buffer steps; /* open_step */
    cc_buffer
        thrown; /* a framework exception's line, held until it reaches one of the app's frames */
    bool suspending; /* between this thread's own suspension and resumption of the runtime */
} section;

typedef struct canonical_view {
    const cc_trace *trace;
    FILE *out;
    cc_store texts; /* of the sections */
    cc_buffer line;
    section *sections; /* in the order of the trace's threads */
    cc_episodes episodes;
    cc_buffer signals; /* these lines come last, since a signal comes at any point of any thread */
    cc_collection collection;
    uint32_t collector; /* the first of the server collector's threads to start or finish one */
} canonical_view;

static const cc_event_id leave_for[CC_EVENT_LIMIT] = {
    [CC_EVENT_ExceptionSearchFunctionEnter] = CC_EVENT_ExceptionSearchFunctionLeave,
    [CC_EVENT_ExceptionSearchFilterEnter] = CC_EVENT_ExceptionSearchFilterLeave,
    [CC_EVENT_ExceptionUnwindFunctionEnter] = CC_EVENT_ExceptionUnwindFunctionLeave,
    [CC_EVENT_ExceptionUnwindFinallyEnter] = CC_EVENT_ExceptionUnwindFinallyLeave,
    [CC_EVENT_ExceptionCatcherEnter] = CC_EVENT_ExceptionCatcherLeave,
};

static section *section_of(const canonical_view *view, uint32_t thread)
{
    return &view->sections[cc_trace_thread_place(view->trace, thread)];
}

/* Where the section's lines go. Ask only when there is one to put, since this adds the heading. */
static cc_sink sink_of(canonical_view *view, section *own)
{
    cc_sink sink = {&view->texts, &own->text, own->thread == CC_MAIN_THREAD ? view->out : NULL};
    if (!own->begun) {
        own->begun = true;
        cc_buffer heading = {0};
        cc_buffer_puts(&heading, "[thread ");
        cc_print_thread_role(&heading, view->trace, own->thread);
        cc_buffer_puts(&heading, "]\n");
        cc_sink_put(sink, &heading);
        cc_buffer_free(&heading);
    }
    return sink;
}

/* An event is about its first named argument. One that has none is about the whole process. */
static bool is_about_app(const cc_trace *trace, const cc_event *event)
{
    const cc_event_type *type = &cc_event_types[event->id];
    for (unsigned i = 0; i < type->field_count; i++) {
        cc_field_kind kind = type->fields[i].kind;
        if (kind == CC_FIELD_SYMBOL || kind == CC_FIELD_OBJECT || kind == CC_FIELD_THREAD) {
            const cc_name *name = cc_trace_name_of(trace, event->fields[i].value.symbol);
            return name->app || name->thread == CC_MAIN_THREAD;
        }
    }
    return true;
}

static bool enter_step(canonical_view *view, section *own, const cc_event *event)
{
    open_step step = {leave_for[event->id], is_about_app(view->trace, event), 1};
    size_t count = CC_COUNT(&own->steps, open_step);
    open_step *last = count ? &CC_ITEMS(&own->steps, open_step)[count - 1] : NULL;
    if (last && last->leave == step.leave && last->shown == step.shown)
        last->count++;
    else
        cc_buffer_append(&own->steps, &step, sizeof step);
    if (step.shown)
        cc_sink_put(sink_of(view, own), &own->thrown);
    if (step.shown || event->id == CC_EVENT_ExceptionCatcherEnter)
        cc_buffer_truncate(&own->thrown, 0);
    return step.shown;
}

/* Steps above the matching one were cut short by an exception, and have no Leave. */
static bool leave_step(section *own, cc_event_id leave)
{
    size_t count = CC_COUNT(&own->steps, open_step);
    /* A search that finds no catcher ends with the unwind's Leave. */
    if (leave == CC_EVENT_ExceptionUnwindFunctionLeave && count > 0 &&
        CC_ITEMS(&own->steps, open_step)[count - 1].leave == CC_EVENT_ExceptionSearchFunctionLeave)
        leave = CC_EVENT_ExceptionSearchFunctionLeave;
    for (size_t i = count; i-- > 0;) {
        open_step *step = &CC_ITEMS(&own->steps, open_step)[i];
        if (step->leave == leave) {
            bool shown = step->shown;
            cc_buffer_truncate(&own->steps, (--step->count ? i + 1 : i) * sizeof *step);
            return shown;
        }
    }
    return false;
}

static bool throw_exception(const cc_trace *trace, section *own, const cc_event *event)
{
    cc_buffer_truncate(&own->thrown, 0);
    if (is_about_app(trace, event))
        return true;
    cc_print_event(&own->thrown, trace, event, CC_STYLE_CANONICAL);
    return false;
}

static uint32_t subject_thread(const cc_trace *trace, const cc_event *event)
{
    return cc_trace_name_of(trace, event->fields[0].value.symbol)->thread;
}

/* Decides whether the event is shown in its thread's section, keeping the section's state. */
static bool is_shown(canonical_view *view, section *own, const cc_event *event)
{
    const cc_trace *trace = view->trace;
    if (leave_for[event->id])
        return enter_step(view, own, event);
    bool was_suspending = own->suspending;
    switch (event->id) {
    case CC_EVENT_ExceptionThrown:
        return throw_exception(trace, own, event);
    case CC_EVENT_ExceptionSearchFunctionLeave:
    case CC_EVENT_ExceptionSearchFilterLeave:
    case CC_EVENT_ExceptionUnwindFunctionLeave:
    case CC_EVENT_ExceptionUnwindFinallyLeave:
    case CC_EVENT_ExceptionCatcherLeave:
        return leave_step(own, event->id);
    case CC_EVENT_RuntimeSuspendStarted:
        /* The runtime suspends for "other" reasons on timers of its own. */
        own->suspending = event->fields[0].value.number != COR_PRF_SUSPEND_OTHER;
        return own->suspending;
    case CC_EVENT_RuntimeSuspendFinished:
    case CC_EVENT_RuntimeResumeStarted:
        return was_suspending;
    case CC_EVENT_RuntimeSuspendAborted:
    case CC_EVENT_RuntimeResumeFinished:
        own->suspending = false;
        return was_suspending;
    case CC_EVENT_RuntimeThreadSuspended:
    case CC_EVENT_RuntimeThreadResumed:
        /* Whether another thread is reported depends on what it was doing at that instant. */
        return was_suspending && subject_thread(trace, event) == event->thread;
    case CC_EVENT_ProfilerReady:
    case CC_EVENT_FinallyBegan:
    case CC_EVENT_FinallyEnded:
    case CC_EVENT_FaultFired:
    case CC_EVENT_Finding:
    case CC_EVENT_RelatedStack:
    case CC_EVENT_FindingClues:
    case CC_EVENT_Unwatched:
    case CC_EVENT_Deadlocked:
    case CC_EVENT_Sample:
        return false;
    default:
        return is_about_app(trace, event);
    }
}

/* Whichever of the server collector's threads comes last to a join makes the callback. They have
 * no ThreadID, and share one section. */
static uint32_t owner_of(canonical_view *view, const cc_event *event)
{
    bool bounds_collection = event->id == CC_EVENT_GarbageCollectionStarted ||
                             event->id == CC_EVENT_GarbageCollectionFinished;
    if (!bounds_collection || cc_trace_thread_of(view->trace, event->thread)->symbol != 0)
        return event->thread;
    if (view->collector == 0)
        view->collector = event->thread;
    return view->collector;
}

static void take_event(void *context, const cc_event *event)
{
    canonical_view *view = context;
    if (cc_is_heap_map_event(event->id) || cc_episodes_take(&view->episodes, event))
        return;
    if (event->id == CC_EVENT_SignalHandled) {
        cc_print_event(&view->signals, view->trace, event, CC_STYLE_CANONICAL);
        return;
    }
    if (cc_is_collection_report(event->id)) {
        cc_collection_take(&view->collection, event);
        return;
    }
    section *own = section_of(view, owner_of(view, event));
    if (!is_shown(view, own, event))
        return;
    if (event->id == CC_EVENT_GarbageCollectionFinished)
        cc_collection_drain(&view->collection, "", sink_of(view, own));
    /* A thread's end may be reported on the finalizer thread. */
    if (event->id == CC_EVENT_ThreadDestroyed && subject_thread(view->trace, event) != 0)
        own = section_of(view, subject_thread(view->trace, event));
    cc_buffer_truncate(&view->line, 0);
    cc_print_event(&view->line, view->trace, event, CC_STYLE_CANONICAL);
    cc_sink_put(sink_of(view, own), &view->line);
}

/* Threads of one name are ordered by what they did. */
static void drain_sections(canonical_view *view, cc_sink out)
{
    cc_rope blocks = {0};
    for (size_t i = 0; i < CC_COUNT(&view->trace->threads, cc_trace_thread_info); i++) {
        section *each = &view->sections[i];
        view->texts.failed |= each->steps.failed || each->thrown.failed;
        if (each->text.size > 0)
            cc_blocks_add(&view->texts, &blocks, &(cc_block){.text = each->text});
        cc_buffer_free(&each->steps);
        cc_buffer_free(&each->thrown);
    }
    cc_blocks_drain(&view->texts, &blocks, out);
}

bool cc_show_canonical(const cc_trace *trace, FILE *out)
{
    size_t threads = CC_COUNT(&trace->threads, cc_trace_thread_info);
    canonical_view view = {
        .trace = trace,
        .out = out,
        .sections = calloc(threads + 1, sizeof(section)),
        .episodes.trace = trace,
        .collection.trace = trace,
    };
    if (!view.sections)
        return false;
    for (size_t i = 0; i < threads; i++)
        view.sections[i].thread = CC_ITEMS(&trace->threads, cc_trace_thread_info)[i].number;
    bool shown = cc_trace_each_event(trace, take_event, &view);

    cc_sink sink = {.store = &view.texts, .file = out};
    drain_sections(&view, sink);
    free(view.sections);
    cc_buffer_free(&view.line);
    shown &= cc_store_free(&view.texts);
    /* Anything left is from a collection that the process did not live to finish. */
    cc_collection_drain(&view.collection, "[unfinished collection]\n", sink);
    shown &= cc_collection_free(&view.collection);
    cc_sink_puts(sink, shown ? "[loaded and compiled]\n" : "");
    view.episodes.texts.failed |= !shown;
    shown = cc_episodes_drain(&view.episodes, sink) && !view.signals.failed;
    if (shown && view.signals.size > 0) {
        cc_sink_puts(sink, "[signals]\n");
        cc_sink_put(sink, &view.signals);
    }
    cc_buffer_free(&view.signals);
    return shown;
}
