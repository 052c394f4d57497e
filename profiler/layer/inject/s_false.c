/* One method's enumerations are all empty, which the runtime says with S_FALSE: a success that
 * leaves the caller's array unset. */
#include "layer/core/wrapper.h"
#include "layer/inject/injector.h"

static cc_activity chosen;
static _Atomic cc_wrapped emptied = CC_WRAPPED_COUNT; /* the kind of enumerator that it returns */

static void fire(void)
{
    cc_inject_fired("%s was made to find nothing, and to return S_FALSE", cc_activity_name(chosen));
}

/* The runtime destroys an empty metadata enumeration at once, so the cursor stays null. */
static void find_no_tokens(cc_call *request)
{
    uint32_t *count = (uint32_t *)request->arguments[cc_method_of(request)->parameter_count - 1];
    fire();
    if (count)
        *count = 0;
    cc_withhold(request, S_FALSE);
}

/* All enumerators have Skip in the same slot, and count only what is left. */
static void exhaust(void *enumerator)
{
    if (enumerator)
        CC_CALL((ICorProfilerFunctionEnum *)enumerator, Skip, UINT32_MAX);
}

static void exhaust_output(const cc_call *request)
{
    void **output = (void **)request->arguments[cc_method_of(request)->parameter_count - 1];
    exhaust(output ? *output : NULL);
}

static void keep_enumerator_empty(const cc_call *request)
{
    if (request->activity == chosen) {
        fire();
        emptied = chosen == CC_API_Info_EnumNgenModuleMethodsInliningThisMethod
                      ? CC_WRAPPED_METHODS
                      : CC_WRAPPED_FUNCTIONS;
        exhaust_output(request);
    } else if (cc_kind_of(request->self) == emptied) {
        /* These two start from the beginning again. */
        const char *name = cc_bare_name(request->activity);
        if (strcmp(name, "Reset") == 0)
            exhaust(request->target);
        else if (strcmp(name, "Clone") == 0)
            exhaust_output(request);
    }
}

static bool has_cursor(void)
{
    return cc_methods[chosen].outputs & CC_MEANING(CURSOR);
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_REQUEST_CHECKED && call->activity == chosen && has_cursor())
        find_no_tokens(call);
    else if (point == CC_REQUEST_RETURNED && !has_cursor() && cc_result_of(call) == S_OK)
        keep_enumerator_empty(call);
}

static bool start(void)
{
    return cc_plan_activity("method", true, &chosen) &&
           (has_cursor() || chosen == CC_API_Info_EnumJITedFunctions ||
            chosen == CC_API_Info_EnumJITedFunctions2 ||
            chosen == CC_API_Info_EnumNgenModuleMethodsInliningThisMethod);
}

CC_REGISTER_INJECTOR("s-false", start, .at = at)
