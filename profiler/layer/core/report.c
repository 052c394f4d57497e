#include "layer/core/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "asm/checked_call.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/pattern.h"
#include "layer/core/aftermath.h"
#include "layer/core/proxy.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/core/turn.h"
#include "log/events.h"
#include "log/scope.h"
#include "os/exceptions.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"
#include "os/stacks/signal_stack.h"
#include "os/thread.h"
#include "trace/writer.h"

enum {
    /* Each rule's first finding always has room. Further ones share this much, so that a flood
     * takes no more of the trace than a trickle, and warnings cannot crowd errors out. */
    MOST_FURTHER_FINDINGS = 256,
    MOST_FURTHER_WARNINGS = 64,
    MOST_FINDINGS = CC_RULE_COUNT + MOST_FURTHER_FINDINGS,
    MOST_METHODS_APART = 32,
    /* With `more_bodies`, bad bodies stay apart until the further findings are this many. */
    ROOM_FOR_BODIES = 192,
    DEEPEST_LOOK = 32,
    LONGEST_MESSAGE = 1024,
};

static cc_lock reporting = CC_LOCK_INITIALIZER;
static cc_counter_block *counts; /* by number; number 0 is no finding */
static cc_finding_number last_number;
static cc_map numbers;       /* a finding's key to its number */
static cc_map methods_apart; /* a key without the method, to how many it has been reported for */
static bool reported[CC_RULE_COUNT];
static unsigned further_findings, further_warnings;

typedef struct concern {
    cc_id_kind kind;
    uintptr_t id;
    mdMethodDef method; /* if it is not 0, `id` is its module */
} concern;

/* The method or class that the callback in progress is about, if it can be asked about. */
static concern concern_of(const cc_finding *finding)
{
    if (finding->method)
        return (concern){CC_ID_MODULE, finding->module, finding->method};
    const cc_call *callback =
        finding->of_no_callback || finding->of_no_method ? NULL : cc_current_callback();
    FunctionID function = finding->function || !callback ? finding->function : callback->hooked;
    if (function || !callback || cc_method_of(callback)->parameter_count == 0)
        return (concern){CC_ID_FUNCTION, .id = function};
    const cc_method *method = cc_method_of(callback);
    const cc_parameter *first = method->parameters;
    bool is_class = first->meaning == CC_MEANS_CLASS;
    bool usable = (is_class || first->meaning == CC_MEANS_FUNCTION) && !first->is_pointer &&
                  (first->life == CC_LIVE || first->life == CC_BORN) &&
                  (method->status < 0 || SUCCEEDED((HRESULT)callback->arguments[method->status]));
    return (concern){is_class ? CC_ID_CLASS : CC_ID_FUNCTION,
                     .id = usable ? callback->arguments[0] : 0};
}

static uint64_t key_about(uint64_t key, const concern *about)
{
    return cc_mix(cc_mix(key, about->id), about->method);
}

static bool is_error(const cc_finding *finding)
{
    return cc_rules[finding->rule].is_error && !finding->harmless && !finding->excused;
}

static bool take_room(const cc_finding *finding)
{
    if (!reported[finding->rule]) {
        reported[finding->rule] = true;
        return true;
    }
    bool is_warning = !is_error(finding) && !finding->excused;
    if (further_findings == MOST_FURTHER_FINDINGS ||
        (is_warning && further_warnings == MOST_FURTHER_WARNINGS))
        return false;
    further_findings++;
    further_warnings += is_warning;
    return true;
}

/* The finding's number, or 0 if there is no room for another. Clears `about` if the finding is to
 * stand for all further methods. */
static cc_finding_number number_for(const cc_finding *finding, concern *about, bool *is_new)
{
    uint64_t key = cc_mix(cc_mix(cc_mix(0, finding->rule), finding->site), finding->detail);
    key = cc_mix(cc_mix(key, finding->harmless), finding->stack);
    /* Each bad body is a finding of its own, though one call gave them all. */
    bool by_method = cc_layer_settings.by_method || about->method;
    if (by_method && !cc_map_get(&numbers, key_about(key, about))) {
        uint64_t apart = cc_map_get(&methods_apart, key);
        bool has_room =
            cc_layer_settings.more_bodies && about->method && further_findings < ROOM_FOR_BODIES;
        if (apart >= MOST_METHODS_APART && !has_room)
            *about = (concern){0};
        if (further_findings < MOST_FURTHER_FINDINGS)
            cc_map_put(&methods_apart, key, apart + 1);
    }
    key = by_method ? key_about(key, about) : key;

    cc_finding_number number = (cc_finding_number)cc_map_get(&numbers, key);
    counts = counts ? counts : cc_trace_counters(0, MOST_FINDINGS + 1);
    *is_new = number == 0 && counts && take_room(finding);
    if (*is_new) {
        number = ++last_number;
        cc_map_put(&numbers, key, number);
    }
    return number;
}

/* Only the dynamic loader knows exported symbols, but a thread that a signal has interrupted or
 * stopped may hold its lock. */
static bool locate(uintptr_t address, cc_place *place)
{
    if (!cc_subject_has_handlers && !cc_are_signals_held() && !cc_is_in_signal_handler())
        return cc_locate(address, place);
    const cc_library *library = &cc_libraries[cc_known_library_at(address)];
    *place = (cc_place){.library = library->path, .base = library->base};
    return *library->path;
}

static void append_frame(cc_buffer *out, uintptr_t address)
{
    cc_place place;
    if (locate(address, &place))
        cc_buffer_printf(out, "%s0x%" PRIxPTR " %s %s", out->size ? "\n" : "", address - place.base,
                         place.symbol ? place.symbol : "-", place.library);
}

static void append_stored(cc_buffer *out, cc_stack stack)
{
    const cc_frame *frames;
    for (size_t i = 0, count = cc_stack_frames(stack, &frames); i < count; i++)
        cc_buffer_printf(out, "%s0x%" PRIxPTR " - %s", i ? "\n" : "", cc_frame_offset(frames[i]),
                         cc_libraries[cc_frame_library(frames[i])].path);
}

static bool is_ours(const cc_place *place)
{
    cc_place own;
    return locate((uintptr_t)cc_report, &own) && own.base == place->base;
}

/* The subject's frames: those below the layer's own, down to the runtime or the layer again. */
static void append_stack(cc_buffer *out, const uintptr_t *addresses, size_t count)
{
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < CC_FRAMES_SHOWN; i++) {
        cc_place place;
        if (!locate(addresses[i] - 1, &place))
            break;
        const char *file = cc_file_name(place.library);
        bool throwing = cc_is_throwing_library(file);
        if (shown == 0 && (is_ours(&place) || throwing))
            continue;
        if (is_ours(&place) || cc_patterns_match("libcoreclr.*\ncoreclr.dll", file))
            break;
        append_frame(out, addresses[i] - 1);
        shown++;
    }
}

void cc_append_site(cc_buffer *out, uintptr_t address)
{
    cc_place place;
    if (!locate(address, &place) || is_ours(&place))
        cc_buffer_puts(out, "an unknown place (it was a tail call)");
    else
        cc_buffer_printf(out, "%s+0x%" PRIxPTR, cc_file_name(place.library), address - place.base);
}

static const char *context_name(void)
{
    const cc_call *callback = cc_current_callback();
    if (cc_checked_thread.frame)
        return "a direct hook";
    return callback ? cc_call_name(callback) : "";
}

typedef struct draft {
    const cc_finding *finding;
    cc_finding_number number;
    concern about;
    const char *format;
    va_list arguments;
    size_t depth;
    uintptr_t addresses[DEEPEST_LOOK];
    cc_other_party other;
} draft;

/* Stored baselines know a finding by its `site`, even where its origin gives a better stack. */
static void write_clues(const cc_finding *finding, cc_finding_number number, uint32_t tail_slot)
{
    cc_buffer anchor = {0};
    if (finding->origin.stack)
        append_frame(&anchor, finding->site);
    cc_log_FindingClues(number, finding->detail, finding->culprit, finding->scope, !finding->stack,
                        finding->pressing, tail_slot, cc_buffer_text(&anchor));
    cc_buffer_free(&anchor);
}

static void write_draft(void *argument)
{
    draft *made = argument;
    const cc_finding *finding = made->finding;
    cc_finding_number number = made->number;
    concern about = made->about;
    char message[LONGEST_MESSAGE];
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): write_finding has copied it
    (void)vsnprintf(message, sizeof message, made->format, made->arguments);
    const cc_call *callback = cc_current_callback();
    cc_description method = {0};
    if (about.id != 0 && !(about.method ? cc_describe_method(about.id, about.method, &method)
                                        : cc_describe(about.kind, about.id, &method)))
        cc_buffer_truncate(&method.name, 0);
    cc_buffer stack = {0};
    if (finding->stack || finding->origin.stack)
        append_stored(&stack, finding->stack ? finding->stack : finding->origin.stack);
    else if (finding->unwind)
        append_stack(&stack, made->addresses, made->depth);
    /* A subject that ends a callback with the call has left no frame of its own. */
    bool was_jump = stack.size == 0 && finding->unwind && callback;
    if (stack.size == 0 && (finding->unwind || finding->site))
        append_frame(&stack, was_jump ? cc_entry_of(callback) : finding->site);
    bool was_request = finding->call && cc_method_of(finding->call)->is_api;
    write_clues(finding, number,
                was_jump && was_request ? cc_method_of(finding->call)->slot
                                        : finding->origin.tail_slot);
    cc_log_Finding(number, cc_rules[finding->rule].id, message,
                   finding->of_no_callback ? "" : context_name(), cc_buffer_text(&method.name),
                   finding->contained, cc_misled_by(finding->call, finding->method != 0),
                   finding->history ? finding->history : "", cc_buffer_text(&stack));
    for (const cc_related *each = finding->related; each && each->title; each++) {
        cc_buffer_truncate(&stack, 0);
        append_stored(&stack, each->stack);
        cc_log_RelatedStack(number, each->title, cc_buffer_text(&stack));
    }
    if (made->other.stack) {
        cc_buffer_truncate(&stack, 0);
        append_stored(&stack, made->other.stack);
        cc_log_RelatedStack(number, made->other.title, cc_buffer_text(&stack));
    }
    cc_buffer_free(&stack);
    cc_buffer_free(&method.name);
}

__attribute__((format(CC_PRINTF, 4, 0), noinline)) static void
write_finding(const cc_finding *finding, cc_finding_number number, concern about,
              const char *format, va_list arguments)
{
    draft made = {finding, number, about, .format = format};
    /* A signal handler has nothing to do with the callback that it interrupted, and the runtime
     * may call malloc to name that callback's method. */
    if (finding->unwind && about.id != 0 && cc_is_in_signal_handler())
        made.about = (concern){0};
    if (finding->unwind && !finding->stack)
        made.depth = cc_backtrace(made.addresses, DEEPEST_LOOK);
    if (cc_inner_count > 0 && finding->call && cc_method_of(finding->call)->is_api)
        made.other = cc_start_at_site(made.addresses, &made.depth, finding->site);
    va_copy(made.arguments, arguments);
    cc_call_with_room(write_draft, &made);
    va_end(made.arguments);
}

__attribute__((format(CC_PRINTF, 2, 0))) static cc_finding_number
record(cc_finding finding, const char *format, va_list arguments)
{
    if (finding.call && finding.site == 0) {
        finding.site = finding.call->site;
        finding.unwind |= cc_method_of(finding.call)->is_api;
    }
    finding.site = finding.site ? finding.site : finding.origin.site;
    concern about = concern_of(&finding);
    bool is_new;
    cc_lock_take(&reporting);
    cc_finding_number number = number_for(&finding, &about, &is_new);
    if (number != 0) {
        counts->counters[number].calls++;
        counts->counters[number].harmless += finding.harmless || finding.excused;
        counts->counters[number].of_one_method = finding.method != 0;
        counts->counters[number].nanoseconds = cc_nanoseconds();
    }
    cc_lock_drop(&reporting);

    if (is_new)
        write_finding(&finding, number, about, format, arguments);
    cc_counter_for(is_error(&finding) ? CC_STEP_ERROR_DROPPED : CC_STEP_WARNING_DROPPED)->calls +=
        number == 0;
    if (finding.misleads && is_error(&finding))
        cc_note_misleading(finding.rule, finding.call);
    return number;
}

static void abort_if_asked(const cc_finding *finding)
{
    if (cc_layer_settings.abort_on_finding && is_error(finding))
        abort();
}

void cc_report(cc_finding finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(finding, format, arguments);
    va_end(arguments);
    abort_if_asked(&finding);
}

void cc_refuse_call(cc_call *call, cc_finding finding, const char *format, ...)
{
    finding.call = call;
    finding.contained = true;
    finding.misleads = true;
    va_list arguments;
    va_start(arguments, format);
    record(finding, format, arguments);
    va_end(arguments);
    abort_if_asked(&finding);
    cc_withhold(call, E_INVALIDARG);
}

cc_finding_number cc_report_for_now(cc_finding finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cc_finding_number number = record(finding, format, arguments);
    va_end(arguments);
    return number;
}

uint64_t cc_misused_here(uint64_t value)
{
    const cc_call *callback = cc_current_callback();
    return cc_mix(cc_mix(1, value), callback ? callback->activity : CC_METHOD_COUNT);
}

void cc_say_unwatched(const char *family, const char *what, size_t count)
{
    cc_log_Unwatched(family, what, count);
}

void cc_withdraw(cc_finding_number number)
{
    cc_lock_take(&reporting);
    if (number != 0)
        counts->counters[number].calls--;
    cc_lock_drop(&reporting);
}

void cc_overcome(cc_finding_number number, uint64_t repeats)
{
    cc_lock_take(&reporting);
    if (number != 0)
        counts->counters[number].harmless += repeats;
    cc_lock_drop(&reporting);
}
