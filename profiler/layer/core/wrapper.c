#include "layer/core/wrapper.h"

#include <stdlib.h>

#include "base/map.h"
#include "layer/core/part.h"
#include "os/thread.h"

static cc_lock families_lock = CC_LOCK_INITIALIZER;
static cc_map families; /* by the address of the runtime's object */
static cc_family *_Atomic newest;

cc_family *cc_families(void)
{
    return newest;
}

bool cc_is_enumerator(cc_wrapped kind)
{
    return kind >= CC_WRAPPED_FUNCTIONS && kind <= CC_WRAPPED_THREADS;
}

static bool is_metadata(cc_wrapped kind)
{
    return kind >= CC_WRAPPED_IMPORT && kind < CC_WRAPPED_COUNT;
}

/* Only the metadata object has a different address for each interface. */
static uintptr_t identity_of(IUnknown *real, cc_wrapped kind)
{
    void *identity = real;
    if (is_metadata(kind) && CC_CALL(real, QueryInterface, &IID_IUnknown, &identity) == S_OK)
        CC_RELEASE((IUnknown *)identity);
    return (uintptr_t)identity;
}

static cc_facet *wrap(IUnknown *real, cc_wrapped kind)
{
    uintptr_t identity = identity_of(real, kind);
    cc_lock_take(&families_lock);
    cc_family *family = (cc_family *)(uintptr_t)cc_map_get(&families, identity);
    if (!family && (family = calloc(1, sizeof *family))) {
        family->next = newest;
        newest = family;
        cc_map_put(&families, identity, (uintptr_t)family);
    }
    if (family && family->facets[kind].real != real)
        family->facets[kind] = (cc_facet){cc_wrapper_vtables[kind], real, family};
    cc_lock_drop(&families_lock);
    return family ? &family->facets[kind] : NULL;
}

/* Replaces a callback's argument, which the subject may use without taking a reference. */
static void lend(cc_call *callback, int index, cc_wrapped kind)
{
    cc_facet *facet = wrap((IUnknown *)callback->arguments[index], kind);
    callback->arguments[index] = (uintptr_t)facet;
    if (!facet) {
        cc_withhold(callback, E_OUTOFMEMORY);
        return;
    }
    facet->family->lent = true;
    facet->family->expired = false;
}

static void lend_info(cc_call *initialize)
{
    lend(initialize, 0, CC_WRAPPED_INFO);
}

static void lend_control(cc_call *get_rejit_parameters)
{
    lend(get_rejit_parameters, 2, CC_WRAPPED_CONTROL);
}

static void expire_control(cc_call *get_rejit_parameters)
{
    const cc_facet *control = (const cc_facet *)get_rejit_parameters->arguments[2];
    if (control)
        control->family->expired = true;
}

bool cc_is_wrapper(const IUnknown *object)
{
    for (size_t kind = 0; kind < CC_WRAPPED_COUNT; kind++) {
        if (object->vtbl == cc_wrapper_vtables[kind])
            return true;
    }
    return false;
}

void cc_unwrap_arguments(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        const IUnknown *object = (const IUnknown *)request->arguments[i];
        if (parameter->meaning == CC_MEANS_INTERFACE && !parameter->is_output && object &&
            cc_is_wrapper(object))
            request->arguments[i] = (uintptr_t)((const cc_facet *)object)->real;
    }
}

/* CC_WRAPPED_COUNT for an interface that is not in the API table. */
static cc_wrapped kind_for(const cc_call *request, const GUID *iid)
{
    cc_wrapped own = cc_kind_of(request->self);
    /* The metadata object's IUnknown is its import interface. */
    if (cc_guid_equal(iid, &IID_IUnknown))
        return request->activity == CC_API_IUnknown_QueryInterface && !is_metadata(own)
                   ? own
                   : CC_WRAPPED_IMPORT;
    for (const cc_wrapped_iid *each = cc_wrapped_iids; each->iid; each++) {
        if (cc_guid_equal(iid, each->iid))
            return each->as;
    }
    return CC_WRAPPED_COUNT;
}

static void pass_unwrapped(cc_call *request, IUnknown **output)
{
    const cc_facet *self = request->self;
    /* A newer ICorProfilerInfo would let every later call go round the layer. */
    if (cc_kind_of(self) == CC_WRAPPED_INFO &&
        request->activity == CC_API_IUnknown_QueryInterface) {
        CC_RELEASE(*output);
        *output = NULL;
        request->result = E_NOINTERFACE;
        return;
    }
    uintptr_t identity = identity_of(*output, CC_WRAPPED_IMPORT);
    cc_facet *import = wrap((IUnknown *)identity, CC_WRAPPED_IMPORT);
    if (import)
        import->family->escaped = true;
}

static void wrap_output(cc_call *request, IUnknown **output, const GUID *iid)
{
    cc_wrapped kind = kind_for(request, iid);
    if (kind == CC_WRAPPED_COUNT) {
        pass_unwrapped(request, output);
        return;
    }
    cc_facet *facet = wrap(*output, kind);
    if (!facet)
        return;
    *output = (IUnknown *)facet;
    if (request->activity != CC_API_IUnknown_QueryInterface)
        facet->family->lent = facet->family->expired = false;
}

IUnknown **cc_returned_interface(const cc_call *request, int index)
{
    const cc_parameter *parameter = &cc_method_of(request)->parameters[index];
    IUnknown **output = (IUnknown **)request->arguments[index];
    bool was_written = parameter->meaning == CC_MEANS_INTERFACE && parameter->is_output &&
                       cc_result_of(request) == S_OK;
    return was_written && output && *output ? output : NULL;
}

bool cc_returns_interface(cc_activity activity)
{
    return cc_methods[activity].outputs & CC_MEANING(INTERFACE);
}

static void wrap_outputs(cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        const GUID *chosen = (const GUID *)request->arguments[parameter->iid_from];
        IUnknown **output = cc_returned_interface(request, i);
        if (output)
            wrap_output(request, output, parameter->iid ? parameter->iid : chosen);
    }
}

static const cc_observer observers[] = {
    {CC_WRAP_RESULT, wrap_outputs, CC_WHERE(cc_returns_interface)},
    {CC_LEND, lend_info, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_LEND, lend_control, CC_ONLY(CC_ON_GetReJITParameters)},
    {CC_CLOSE, expire_control, CC_ONLY(CC_ON_GetReJITParameters)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
