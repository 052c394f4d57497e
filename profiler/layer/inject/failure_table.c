#include "layer/inject/failure_table.h"

#include "base/map.h"
#include "layer/core/thread.h"
#include "os/thread.h"

enum {
    EXCESS = 40 /* characters by which a name is too long */
};

static cc_lock names_lock = CC_LOCK_INITIALIZER;
static cc_map names_asked; /* by the object that was asked, and the ID or token */

static uint32_t room_of(const cc_failure *failure, const cc_call *request)
{
    return (uint32_t)cc_value_count(request, failure->text);
}

/* Whoever has asked about a name may know its length, and a retry must get the truth. */
static bool is_first_question(const cc_call *request)
{
    bool is_token = cc_method_of(request)->parameters[0].meaning == CC_MEANS_NOTHING;
    uint64_t scope = is_token ? (uintptr_t)request->target * 0x9e3779b97f4a7c15 : 0;
    uint64_t key = scope + request->arguments[0];
    if (key == 0 || cc_map_get(&names_asked, key))
        return false;
    cc_lock_take(&names_lock);
    bool first = !cc_map_get(&names_asked, key) && cc_map_put(&names_asked, key, 1);
    cc_lock_drop(&names_lock);
    return first;
}

static bool is_in_its_callback(const cc_failure *failure)
{
    const cc_call *callback = cc_current_callback();
    for (int i = 0; callback && i < failure->callback_count; i++) {
        if (failure->callbacks[i] == callback->activity)
            return true;
    }
    return failure->callback_count == 0;
}

static bool asks_for_spoilt_output(const cc_failure *failure, const cc_call *request)
{
    for (int i = 0; i < failure->output_count; i++) {
        if (cc_value_count(request, failure->outputs[i].index) > 0)
            return true;
    }
    return false;
}

static bool continues_enumeration(const cc_call *request)
{
    return (cc_method_of(request)->outputs & CC_MEANING(CURSOR)) && request->arguments[0] &&
           *(void *const *)request->arguments[0];
}

bool cc_failure_fits(const cc_failure *failure, const cc_call *request)
{
    if (failure->below) {
        uint32_t room = room_of(failure, request);
        return is_first_question(request) && room > 0 && room < failure->below;
    }
    if (failure->late)
        return asks_for_spoilt_output(failure, request);
    return is_in_its_callback(failure) && !continues_enumeration(request);
}

static void store_outputs(const cc_failure *failure, const cc_call *request)
{
    for (int i = 0; i < failure->output_count; i++) {
        const cc_failure_output *output = &failure->outputs[i];
        size_t count = output->value ? cc_value_count(request, output->index) : 0;
        char *start = (char *)request->arguments[output->index];
        for (size_t at = 0; at < count && (at == 0 || output->fills); at++)
            memcpy(start + at * output->size, output->value, output->size);
    }
}

void cc_failure_begin(const cc_failure *failure, cc_call *request)
{
    if (!failure->late) {
        store_outputs(failure, request);
        cc_withhold(request, failure->result);
    }
    for (int i = 0; i < failure->output_count; i++) {
        if (!failure->outputs[i].value)
            request->arguments[failure->outputs[i].index] = 0;
    }
}

/* As if the real name went on. A method that fails for lack of room gives none of it. */
static bool lengthen_name(const cc_failure *failure, const cc_call *request)
{
    uint32_t room = room_of(failure, request);
    WCHAR *text = (WCHAR *)request->arguments[failure->text];
    uint32_t *length = (uint32_t *)request->arguments[failure->length];
    if (length && *length > room)
        return false;
    uint32_t end = 0;
    while (SUCCEEDED(failure->result) && end < room - 1 && text[end])
        end++;
    while (SUCCEEDED(failure->result) && end < room - 1)
        text[end++] = 'x';
    text[end] = 0;
    if (length)
        *length = room + EXCESS < failure->below ? room + EXCESS : failure->below;
    return true;
}

bool cc_failure_finish(const cc_failure *failure, cc_call *request)
{
    if (cc_result_of(request) != S_OK || (failure->below && !lengthen_name(failure, request)))
        return false;
    store_outputs(failure, request);
    request->result = failure->result;
    return true;
}
