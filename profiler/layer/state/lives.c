/* Follows the births and deaths of IDs, through the arguments of callbacks and the outputs of
 * requests. An ID that the runtime hands over is alive, whatever was at its address before. */
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/state/id_table.h"
#include "layer/state/mask.h"
#include "layer/state/objects.h"
#include "log/modules.h"
#include "log/visit.h"

enum {
    DEEPEST_ARGUMENT = 8,
    MOST_ARGUMENTS = 16
};

/* Until a collectible module is loaded no class or function can die, and none is asked about. */
static atomic_bool any_collectible;
static atomic_bool any_listed;

static ModuleID if_collectible(ModuleID id)
{
    const cc_module *module = cc_module_of(id);
    return module && module->unload_bit ? id : 0;
}

/* A collectible module that the class cannot outlive, or 0. */
static ModuleID owner_of_class(ICorProfilerInfo12 *info, ClassID class, unsigned depth)
{
    uint32_t element_type, rank;
    ClassID element;
    if (class == 0 || depth > DEEPEST_ARGUMENT)
        return 0;
    if (CC_CALL(info, IsArrayClass, class, &element_type, &element, &rank) == S_OK)
        return owner_of_class(info, element, depth + 1);
    ModuleID module;
    mdToken token;
    ClassID arguments[MOST_ARGUMENTS];
    uint32_t count = 0;
    if (CC_CALL(info, GetClassIDInfo2, class, &module, &token, NULL, MOST_ARGUMENTS, &count,
                arguments) != S_OK)
        return 0;
    ModuleID owner = if_collectible(module);
    for (uint32_t i = 0; i < count && i < MOST_ARGUMENTS && !owner; i++)
        owner = owner_of_class(info, arguments[i], depth + 1);
    return owner;
}

static ModuleID owner_of_function(ICorProfilerInfo12 *info, FunctionID function)
{
    ClassID class;
    ModuleID module;
    mdToken token;
    ClassID arguments[MOST_ARGUMENTS];
    uint32_t count = 0;
    if (CC_CALL(info, GetFunctionInfo2, function, 0, &class, &module, &token, MOST_ARGUMENTS,
                &count, arguments) != S_OK)
        return 0;
    ModuleID owner = if_collectible(module);
    owner = owner ? owner : owner_of_class(info, class, 0);
    for (uint32_t i = 0; i < count && i < MOST_ARGUMENTS && !owner; i++)
        owner = owner_of_class(info, arguments[i], 0);
    return owner;
}

static char *name_of(cc_id_kind kind, uintptr_t id)
{
    cc_description description = {0};
    if (!cc_describe(kind, id, &description))
        cc_buffer_free(&description.name);
    return description.name.data;
}

/* Finds out, while that is still possible, what a report of its death will need. */
static void learn_about(cc_id_entry *entry, cc_life life)
{
    ICorProfilerInfo12 *info = cc_info();
    if (!info)
        return;
    if (entry->kind == CC_MEANS_MODULE && life == CC_BORN) {
        entry->owner = if_collectible(entry->id);
        any_collectible = entry->owner || any_collectible;
        entry->name = name_of(CC_ID_MODULE, entry->id);
    } else if (entry->kind == CC_MEANS_ASSEMBLY && life == CC_BORN) {
        entry->name = name_of(CC_ID_ASSEMBLY, entry->id);
    } else if (entry->kind == CC_MEANS_CLASS && any_collectible) {
        entry->owner = owner_of_class(info, entry->id, 0);
        entry->name = entry->owner ? name_of(CC_ID_CLASS, entry->id) : NULL;
    } else if (entry->kind == CC_MEANS_FUNCTION && (any_collectible || life == CC_BORN)) {
        /* The functions that have a birth are the dynamic ones. */
        entry->owner = life == CC_BORN ? 0 : owner_of_function(info, entry->id);
        entry->name = entry->owner || life == CC_BORN ? name_of(CC_ID_FUNCTION, entry->id) : NULL;
    }
}

static void note_id(const cc_call *call, cc_meaning kind, uintptr_t id, cc_life life)
{
    if (cc_is_placeholder(id))
        return;
    cc_id_entry known;
    bool found = cc_id_find(id, &known, NULL) && known.kind == kind;
    if (found && life == CC_DEAD && known.state == CC_STATE_DEAD)
        found = false;
    bool listed = cc_method_of(call)->is_api && cc_is_enumerator(cc_kind_of(call->self));
    bool lives = found && known.state == CC_STATE_LIVE && life != CC_BORN;
    if (lives && (listed || !known.only_listed || life != CC_LIVE))
        return;
    cc_id_entry entry = {
        .id = id,
        .kind = kind,
        .state = life == CC_EARLY ? CC_STATE_LOADING : CC_STATE_LIVE,
        .only_listed = listed && kind == CC_MEANS_FUNCTION,
        .born = lives ? known.born : cc_moment_of(call),
    };
    /* What a signal handler is given is asked about at its first use outside one. */
    bool must_wait = life == CC_LIVE && any_collectible && !entry.only_listed &&
                     (kind == CC_MEANS_FUNCTION || kind == CC_MEANS_CLASS) &&
                     (cc_method_of(call)->is_api || !call->self) && cc_is_in_signal_handler();
    entry.only_listed |= must_wait;
    if (entry.only_listed)
        any_listed = true;
    else if (life == CC_LIVE || life == CC_BORN)
        learn_about(&entry, life);
    cc_id_put(entry);
}

static void note_found_module(const cc_call *callback, ModuleID module)
{
    note_id(callback, CC_MEANS_MODULE, module, CC_BORN);
}

static void note_values(const cc_call *call, int index, size_t count, cc_life life)
{
    cc_meaning meaning = cc_method_of(call)->parameters[index].meaning;
    for (size_t i = 0; i < count; i++) {
        uintptr_t value = cc_value_at(call, index, i);
        if (value != 0 && meaning == CC_MEANS_OBJECT)
            cc_object_issued(value, call);
        else if (value != 0)
            note_id(call, meaning, value, life);
    }
}

static cc_life life_of(const cc_call *call, const cc_parameter *parameter)
{
    int status = cc_method_of(call)->status;
    bool failed = status >= 0 && FAILED((HRESULT)call->arguments[status]);
    return parameter->life == CC_BORN && failed ? CC_DEAD : parameter->life;
}

static void note_arguments(cc_call *callback)
{
    const cc_method *method = cc_method_of(callback);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        /* A collection's batches hold ranges and old addresses as well as objects. */
        bool is_object = parameter->meaning == CC_MEANS_OBJECT && !parameter->is_pointer;
        if (is_object || cc_is_followed(parameter->meaning))
            note_values(callback, i, cc_value_count(callback, i), life_of(callback, parameter));
    }
}

/* Only what the runtime has surely written, since the layer goes on to ask about it. */
static size_t written_count(const cc_call *request, int index)
{
    const cc_parameter *parameter = &cc_method_of(request)->parameters[index];
    size_t room = cc_value_count(request, index);
    const uint32_t *filled = parameter->length < 0 || parameter->filled < 0
                                 ? NULL
                                 : (const uint32_t *)request->arguments[parameter->filled];
    if (filled)
        return SUCCEEDED(cc_result_of(request)) ? (*filled < room ? *filled : room) : 0;
    /* An enumerator's S_OK says that it filled the array, so its caller need not ask how far. */
    bool whole = parameter->length < 0 || cc_is_enumerator(cc_kind_of(request->self));
    return cc_result_of(request) == S_OK && whole ? room : 0;
}

static void note_outputs(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        if (parameter->is_output &&
            (cc_is_followed(parameter->meaning) || parameter->meaning == CC_MEANS_OBJECT))
            note_values(request, i, written_count(request, i), CC_LIVE);
    }
}

/* A function that was only listed by an enumerator may be dead already, so the layer asks about it
 * only once a request of the subject's has shown that to be safe. */
static void note_uses(cc_call *request)
{
    if (!any_listed || !any_collectible || cc_result_of(request) != S_OK)
        return;
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        cc_id_entry known;
        if (parameter->meaning == CC_MEANS_FUNCTION && !parameter->is_pointer &&
            cc_id_find(request->arguments[i], &known, NULL) && known.only_listed &&
            known.state == CC_STATE_LIVE)
            note_id(request, CC_MEANS_FUNCTION, known.id, CC_LIVE);
    }
}

static void note_death(cc_call *call)
{
    const cc_method *method = cc_method_of(call);
    if (life_of(call, method->parameters) != CC_DEAD)
        return;
    /* Without JIT events nothing shows that a new dynamic method has taken the ID over. */
    if (call->activity == CC_ON_DynamicMethodUnloaded &&
        !(cc_subject_mask() & COR_PRF_MONITOR_JIT_COMPILATION))
        return;
    uintptr_t id = call->arguments[0];
    cc_moment now = cc_moment_of(call);
    cc_id_retire(id, now);
    if (method->parameters->meaning == CC_MEANS_MODULE) {
        cc_id_retire_owned_by(id, now);
        cc_symbol(CC_ID_MODULE, id, CC_DEAD);
    } else if (method->parameters->meaning == CC_MEANS_THREAD) {
        cc_symbol(CC_ID_THREAD, id, CC_DEAD);
    }
}

static bool has_ids(cc_activity activity)
{
    return (cc_methods[activity].inputs | cc_methods[activity].outputs) & CC_ANY_ID;
}

static bool takes_function(cc_activity activity)
{
    return cc_methods[activity].inputs & CC_MEANING(FUNCTION);
}

static bool returns_ids(cc_activity activity)
{
    return cc_methods[activity].outputs & CC_ANY_ID;
}

/* A load that fails ends the ID that it was to give birth to. */
static bool may_end_id(cc_activity activity)
{
    const cc_parameter *first = cc_methods[activity].parameters;
    return first && cc_is_followed(first->meaning) &&
           (first->life == CC_DEAD || first->life == CC_BORN);
}

static void forget(void)
{
    any_collectible = any_listed = false;
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_death, CC_WHERE(may_end_id)},
    {CC_NOTE_RESULT, note_uses, CC_WHERE(takes_function)},
    {CC_NOTE_RESULT, note_outputs, CC_WHERE(returns_ids)},
    {CC_NOTE_CALLBACK, note_arguments, CC_WHERE(has_ids)},
    {CC_NOTE_EFFECTS, note_death, CC_WHERE(may_end_id)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .module_found = note_found_module)
