/* The call rules about null and bad pointers among a request's arguments. */
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"

/* Whether another argument tells the runtime to leave this one alone. */
static bool is_unused(const cc_call *request, int index)
{
    const uintptr_t *arguments = request->arguments;
    if (request->activity == CC_API_Info_GetTokenAndMetaDataFromFunction)
        return index == 1 && arguments[2] == 0;
    if (request->activity == CC_API_Info_GetModuleMetaData)
        return index == 2 && arguments[3] == 0;
    /* It tests for a null callback before it looks at the object. */
    if (request->activity == CC_API_Info_EnumerateObjectReferences)
        return index == 0 && arguments[1] == 0;
    if (request->activity == CC_API_Info_GetFunctionEnter3Info)
        return index == 4 && arguments[3] != 0 && *(const uint32_t *)arguments[3] == 0;
    return false;
}

static void refuse_null(cc_call *request, int index)
{
    /* Of all the runtime's objects, only this one tests the output of QueryInterface. */
    bool is_tested = request->activity == CC_API_IUnknown_QueryInterface && index == 1 &&
                     cc_kind_of(request->self) == CC_WRAPPED_INFO;
    cc_refuse_call(request,
                   (cc_finding){CC_RULE_call_null_argument,
                                .detail = cc_argument_key(request, index), .harmless = is_tested},
                   "%s was given null for `%s`", cc_call_name(request),
                   cc_method_of(request)->parameters[index].name);
    request->result = is_tested ? E_POINTER : request->result;
}

static void look_closer(cc_call *request, int index)
{
    const cc_parameter *parameter = &cc_method_of(request)->parameters[index];
    uintptr_t value = request->arguments[index];
    if (is_unused(request, index))
        return;
    if (parameter->required && cc_is_missing(request, index))
        refuse_null(request, index);
    else if (parameter->is_pointer && cc_value_count(request, index) > 0 &&
             !cc_can_access(value, parameter->is_output))
        cc_refuse_call(
            request,
            (cc_finding){CC_RULE_call_bad_pointer, .detail = cc_argument_key(request, index)},
            "%s was given a pointer for `%s` that cannot be %s", cc_call_name(request),
            parameter->name, parameter->is_output ? "written through" : "read");
}

static bool is_checked(const cc_parameter *parameter)
{
    return parameter->is_pointer || parameter->required;
}

static void check_pointers(cc_call *request)
{
    cc_thread *thread = cc_this_thread();
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count && !request->withheld; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        if (is_checked(parameter) &&
            !cc_is_known_accessible(thread, request->arguments[i], parameter->is_output))
            look_closer(request, i);
    }
    cc_checked(CC_RULE_call_null_argument);
    cc_checked(CC_RULE_call_bad_pointer);
}

static bool has_pointers(cc_activity activity)
{
    for (int i = 0; i < cc_methods[activity].parameter_count; i++) {
        if (is_checked(&cc_methods[activity].parameters[i]))
            return true;
    }
    return false;
}

static const cc_observer observers[] = {
    {CC_CHECK_POINTERS, check_pointers, CC_WHERE(has_pointers)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
