/* The id rules. An ID that the layer has not seen is not thereby wrong: a subject can get one from
 * managed code, or out of an object's fields. */
#include <inttypes.h>

#include "base/hash.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/rules/id_object.h"
#include "layer/state/id_table.h"
#include "layer/state/objects.h"
#include "layer/state/version.h"

static const char *const kind_names[] = {
    [CC_MEANS_DOMAIN] = "AppDomainID",    [CC_MEANS_ASSEMBLY] = "AssemblyID",
    [CC_MEANS_MODULE] = "ModuleID",       [CC_MEANS_CLASS] = "ClassID",
    [CC_MEANS_FUNCTION] = "FunctionID",   [CC_MEANS_THREAD] = "ThreadID",
    [CC_MEANS_HANDLE] = "ObjectHandleID", [CC_MEANS_OBJECT] = "ObjectID",
};

/* One ID among a request's arguments. */
typedef struct use {
    cc_call *request;
    int index;
    cc_meaning kind; /* that the method expects */
    uintptr_t value;
} use;

/* Measured. A module has no lookup tables yet in ModuleLoadStarted, and these write to them. On
 * .NET 8 it has no assembly to ask for its domain either. call/type_load.c has the type loads. */
static bool crashes_if_early(const cc_call *request)
{
    cc_activity goal = cc_method_of(request)->goal;
    return goal == CC_API_Info_ApplyMetaData || goal == CC_API_Info_RequestReJIT ||
           goal == CC_API_Info_RequestRevert ||
           (goal == CC_API_Info_GetAppDomainsContainingModule && cc_runtime_major() < 9);
}

/* `entry` is what the value really is, and `name` its name or "". */
static void report(const use *id, cc_rule rule, const cc_id_entry *entry, const char *name,
                   const char *problem)
{
    cc_buffer history = {0};
    if (entry) {
        cc_buffer_printf(&history, "0x%" PRIxPTR " is the %s%s%s", entry->id,
                         kind_names[entry->kind], *name ? " of " : "", name);
        cc_append_moment(&history, "born", entry->born);
    }
    if (entry && entry->state == CC_STATE_DEAD)
        cc_append_moment(&history, "died", entry->died);
    cc_finding finding = {rule, id->request, .detail = cc_argument_key(id->request, id->index),
                          .history = history.data,
                          .culprit = cc_misused_here(cc_mix(cc_mix(0, rule), id->value))};
    cc_buffer message = {0};
    cc_buffer_printf(&message, "%s was given %s %s %s", cc_call_name(id->request),
                     strchr("AO", *kind_names[id->kind]) ? "an" : "a", kind_names[id->kind],
                     problem);
    /* A loading ID points to something, and the runtime usually says that it is not ready. */
    finding.harmless = rule == CC_RULE_id_early && !crashes_if_early(id->request);
    if (finding.harmless)
        cc_report(finding, "%s", cc_buffer_text(&message));
    else
        cc_refuse_call(id->request, finding, "%s", cc_buffer_text(&message));
    cc_buffer_free(&message);
    cc_buffer_free(&history);
}

static void report_known(const use *id, cc_rule rule, const char *problem)
{
    cc_id_entry entry;
    cc_buffer name = {0};
    bool found = cc_id_find(id->value, &entry, &name);
    report(id, rule, found ? &entry : NULL, cc_buffer_text(&name), problem);
    cc_buffer_free(&name);
}

static void check_known(const use *id, const cc_id_entry *entry)
{
    if (entry->kind != id->kind)
        report_known(id, CC_RULE_id_wrong_kind, "that is really another kind of ID");
    else if (entry->state == CC_STATE_LOADING)
        report_known(id, CC_RULE_id_early, "that has not finished loading");
    else if (entry->state == CC_STATE_DEAD && id->request->activity == CC_API_Info_DestroyHandle)
        report_known(id, CC_RULE_id_handle_freed_twice, "that is already destroyed");
    else if (entry->state == CC_STATE_DEAD)
        report_known(id, CC_RULE_id_dead, "that is dead");
}

static cc_id_entry as_entry(const cc_object_entry *object)
{
    return (cc_id_entry){object->id, CC_MEANS_OBJECT, CC_STATE_LIVE, .born = object->born};
}

/* Finds the ID that would give the value if it went through a 32-bit variable, signed or not. */
static bool find_uncut(const use *id, cc_id_entry *entry, cc_buffer *name)
{
    uint32_t low = (uint32_t)id->value;
    cc_object_entry object;
    if (id->value != low && id->value != (uintptr_t)(intptr_t)(int32_t)low)
        return false;
    if (id->kind != CC_MEANS_OBJECT)
        return cc_id_find_by_low_half(low, id->kind, entry, name);
    if (!cc_object_find_by_low_half(low, &object))
        return false;
    *entry = as_entry(&object);
    return true;
}

static void check_unknown(const use *id)
{
    if (cc_is_placeholder(id->value) || cc_can_access(id->value, false))
        return;
    cc_id_entry entry;
    cc_buffer name = {0};
    if (find_uncut(id, &entry, &name)) {
        report(id, CC_RULE_id_truncated, &entry, cc_buffer_text(&name), "cut to 32 bits");
    } else {
        cc_buffer_printf(&name, "0x%" PRIxPTR " that was never issued and points to nothing",
                         id->value);
        report(id, CC_RULE_id_invalid, NULL, "", cc_buffer_text(&name));
    }
    cc_buffer_free(&name);
}

static void check_id(const use *id)
{
    static const cc_rule always[] = {CC_RULE_id_wrong_kind, CC_RULE_id_truncated,
                                     CC_RULE_id_invalid};
    for (size_t i = 0; i < CC_LENGTH(always); i++)
        cc_checked(always[i]);
    if (id->kind != CC_MEANS_OBJECT) {
        cc_checked(CC_RULE_id_dead);
        cc_checked(CC_RULE_id_early);
    }
    if (id->request->activity == CC_API_Info_DestroyHandle)
        cc_checked(CC_RULE_id_handle_freed_twice);

    cc_id_entry entry;
    cc_object_entry object;
    /* A dead ID's address may since have become something else, unseen. */
    if (cc_id_find(id->value, &entry, NULL) &&
        (entry.kind == id->kind || entry.state != CC_STATE_DEAD)) {
        check_known(id, &entry);
    } else if (!cc_object_find(id->value, &object)) {
        check_unknown(id);
        if (id->kind == CC_MEANS_OBJECT && !id->request->withheld)
            cc_check_object(id->request, NULL);
    } else if (id->kind == CC_MEANS_OBJECT) {
        cc_check_object(id->request, &object);
    } else {
        entry = as_entry(&object);
        report(id, CC_RULE_id_wrong_kind, &entry, "", "that is really another kind of ID");
    }
}

/* A COR_PRF_ELT_INFO and a COR_PRF_FRAME_INFO both point into the stack of a callback on this
 * thread. */
static void check_scoped(cc_call *request, cc_meaning meaning, uintptr_t value)
{
    bool is_hook = meaning == CC_MEANS_HOOK_INFO;
    cc_rule rule = is_hook ? CC_RULE_id_hook_info : CC_RULE_id_frame_info;
    cc_checked(rule);
    for (const cc_call *each = cc_this_thread()->innermost; each; each = each->outer) {
        if (value == (is_hook ? each->hook_info : each->frame_info))
            return;
    }
    cc_refuse_call(request, (cc_finding){rule, .culprit = cc_misused_here(value)},
                   "%s was given a %s that belongs to no callback in progress on this thread",
                   cc_call_name(request), is_hook ? "COR_PRF_ELT_INFO" : "COR_PRF_FRAME_INFO");
}

static void check_ids(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        cc_meaning meaning = method->parameters[i].meaning;
        if (method->parameters[i].is_output || meaning == CC_MEANS_NOTHING ||
            meaning > CC_MEANS_HOOK_INFO)
            continue;
        for (size_t at = 0; at < cc_value_count(request, i) && !request->withheld; at++) {
            uintptr_t value = cc_value_at(request, i, at);
            if (value != 0 && meaning > CC_MEANS_OBJECT)
                check_scoped(request, meaning, value);
            else if (value != 0)
                check_id(&(use){request, i, meaning, value});
        }
    }
}

static void note_frame_info(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        if (method->parameters[i].meaning != CC_MEANS_FRAME_INFO ||
            !method->parameters[i].is_output || request->arguments[i] == 0)
            continue;
        /* It is written even by a call that only finds the buffer too small. */
        for (cc_call *each = cc_this_thread()->innermost; each; each = each->outer) {
            if (each->hook_info != 0 && each->hook_info == request->arguments[1] &&
                (SUCCEEDED(cc_result_of(request)) || each->frame_info == 0))
                each->frame_info = cc_value_at(request, i, 0);
        }
    }
}

static bool takes_ids(cc_activity activity)
{
    return cc_methods[activity].inputs &
           (CC_ANY_ID | CC_MEANING(FRAME_INFO) | CC_MEANING(HOOK_INFO));
}

static bool returns_frame_info(cc_activity activity)
{
    return cc_methods[activity].outputs & CC_MEANING(FRAME_INFO);
}

static const cc_observer observers[] = {
    {CC_CHECK_IDS, check_ids, CC_WHERE(takes_ids)},
    {CC_NOTE_RESULT, note_frame_info, CC_WHERE(returns_frame_info)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
