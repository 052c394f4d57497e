/* The functions that a subject passes to one request, for the runtime to call back. The runtime
 * gets the layer's in their place. */
#include "layer/core/callback.h"
#include "layer/core/part.h"

/* The context that the runtime passes back is the request, which holds the subject's own. */

static HRESULT on_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                        const uint8_t *registers, void *context)
{
    CC_WATCH_FOR_EXCEPTIONS();
    const cc_call *request = context;
    cc_call call = {.activity = CC_ON_StackSnapshotCallback,
                    .site = request->subject_function,
                    .arguments = {function},
                    .frame_info = frame};
    if (cc_callback_begin(&call))
        call.result = ((StackSnapshotCallback *)call.site)(function, ip, frame, size, registers,
                                                           request->subject_context);
    cc_callback_end(&call);
    return cc_result_of(&call);
}

static BOOL on_reference(ObjectID owner, const ObjectID *reference, void *context)
{
    CC_WATCH_FOR_EXCEPTIONS();
    const cc_call *request = context;
    cc_call call = {.activity = CC_ON_ObjectReferenceCallback,
                    .site = request->subject_function,
                    .arguments = {owner, (uintptr_t)reference}};
    cc_callback_begin(&call);
    BOOL more = ((ObjectReferenceCallback *)call.site)(owner, reference, request->subject_context);
    cc_callback_end(&call);
    return more;
}

static BOOL on_object(ObjectID object, void *context)
{
    CC_WATCH_FOR_EXCEPTIONS();
    const cc_call *request = context;
    cc_call call = {
        .activity = CC_ON_ObjectCallback, .site = request->subject_function, .arguments = {object}};
    cc_callback_begin(&call);
    BOOL more = ((ObjectCallback *)call.site)(object, request->subject_context);
    cc_callback_end(&call);
    return more;
}

/* A provider's callback has no context of its own, so each needs a function to itself. */
#define PROVIDER_SLOTS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define PROVIDER_PARAMETERS                                                                        \
    const uint8_t *source, uint32_t enabled, uint8_t level, uint64_t any, uint64_t all,            \
        const COR_PRF_FILTER_DATA *filter, void *context
#define PROVIDER_ARGUMENTS source, enabled, level, any, all, filter, context

static void on_provider(size_t slot, PROVIDER_PARAMETERS);

#define DEFINE_SLOT(slot)                                                                          \
    static void on_provider_##slot(PROVIDER_PARAMETERS)                                            \
    {                                                                                              \
        on_provider(slot, PROVIDER_ARGUMENTS);                                                     \
    }
PROVIDER_SLOTS(DEFINE_SLOT)

#define NAME_SLOT(slot) on_provider_##slot,
static EventPipeProviderCallback *const provider_slots[] = {PROVIDER_SLOTS(NAME_SLOT)};
/* A provider cannot be deleted, so its slot is never free again. */
static CC_LASTING _Atomic uintptr_t provider_callbacks[CC_LENGTH(provider_slots)];

__attribute__((noinline)) static void on_provider(size_t slot, PROVIDER_PARAMETERS)
{
    CC_WATCH_FOR_EXCEPTIONS();
    cc_call call = {.activity = CC_ON_EventPipeProviderCallback, .site = provider_callbacks[slot]};
    cc_callback_begin(&call);
    ((EventPipeProviderCallback *)call.site)(PROVIDER_ARGUMENTS);
    cc_callback_end(&call);
}

/* With no slot left, the runtime calls the subject's function itself. */
static void substitute_provider_callback(cc_call *request)
{
    uintptr_t *argument = &request->arguments[1];
    for (size_t slot = 0; *argument != 0 && slot < CC_LENGTH(provider_slots); slot++) {
        uintptr_t held = 0;
        if (atomic_compare_exchange_strong(&provider_callbacks[slot], &held, *argument) ||
            held == *argument) {
            *argument = (uintptr_t)provider_slots[slot];
            return;
        }
    }
}

static void substitute(cc_call *request, int function, int context, uintptr_t own)
{
    if (request->arguments[function] == 0)
        return;
    request->subject_function = request->arguments[function];
    request->subject_context = (void *)request->arguments[context];
    request->arguments[function] = own;
    request->arguments[context] = (uintptr_t)request;
}

static void substitute_function(cc_call *request)
{
    if (request->activity == CC_API_Info_DoStackSnapshot)
        substitute(request, 1, 3, (uintptr_t)on_frame);
    else if (request->activity == CC_API_Info_EnumerateObjectReferences)
        substitute(request, 1, 2, (uintptr_t)on_reference);
    else
        substitute(request, 0, 1, (uintptr_t)on_object);
}

static const cc_observer observers[] = {
    {CC_FORWARD, substitute_function,
     CC_ONLY(CC_API_Info_DoStackSnapshot, CC_API_Info_EnumerateObjectReferences,
             CC_API_Info_EnumerateGCHeapObjects)},
    {CC_FORWARD, substitute_provider_callback, CC_ONLY(CC_API_Info_EventPipeCreateProvider2)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
