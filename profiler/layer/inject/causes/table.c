#include "layer/inject/causes/table.h"

#include "layer/inject/causes/long_names.h"
#include "log/visit.h"

const cc_failure *cc_find_failure(const char *kind, cc_activity activity, const char *name)
{
    for (const cc_failure *each = cc_failures; each->name; each++) {
        if (each->activity == activity && strcmp(each->kind, kind) == 0 &&
            (!name || strcmp(each->name, name) == 0))
            return each;
    }
    return NULL;
}

static bool asks_for_spoilt_output(const cc_failure *failure, const cc_call *request)
{
    for (int i = 0; i < failure->output_count; i++) {
        if (cc_value_count(request, failure->outputs[i].index) > 0)
            return true;
    }
    return failure->output_count == 0;
}

bool cc_failure_fits(const cc_failure *failure, const cc_call *request)
{
    if (failure->below && !cc_name_may_be_too_long(request, failure->text, failure->below))
        return false;
    if (failure->late && !asks_for_spoilt_output(failure, request))
        return false;
    /* After Shutdown the conditions cannot ask the runtime. */
    bool fits = cc_info() || strcmp(failure->kind, "request") == 0;
    for (cc_condition *const *each = failure->conditions; fits && *each; each++)
        fits = (*each)(failure, request);
    return fits;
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

bool cc_failure_finish(const cc_failure *failure, cc_call *request)
{
    if (request->withheld || cc_result_of(request) != S_OK)
        return false;
    if (failure->below &&
        !cc_lengthen_name(request, failure->text, failure->length, failure->below, failure->result))
        return false;
    store_outputs(failure, request);
    request->result = failure->result;
    return true;
}
