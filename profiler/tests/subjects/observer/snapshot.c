/* A sampler's walk of another thread's stack. */
#include "tests/subjects/observer/observer.h"

enum {
    WITH_REGISTERS = 1
};

static HRESULT on_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                        const uint8_t *registers, void *context)
{
    unsigned *frames_left = context;
    ClassID argument = 0;
    uint32_t count = 0;
    FunctionID at_ip = 0;
    BOOL dynamic = true;
    if (function != 0)
        CC_CALL(info, IsFunctionDynamic, function, &dynamic);
    if (dynamic)
        return S_OK;
    SEE(info, GetFunctionInfo2, function, frame, NULL, NULL, NULL, 1, &count, &argument);
    CC_CALL(info, GetFunctionFromIP, ip, &at_ip);
    mdToken type = 0;
    if (count > 0)
        SEE(info, GetClassIDInfo, argument, NULL, &type);
    see("frame %s at_ip=%d registers=%d type_argument=%#x", name_of(function).text,
        at_ip == function, size > 0 && registers, type);
    return --*frames_left > 0 ? S_OK : S_FALSE;
}

static void visit(void)
{
    if (SEE_BARE(info, SuspendRuntime) != S_OK)
        return;
    unsigned frames_left = UINT32_MAX;
    SEE(info, DoStackSnapshot, visitor, on_frame, WITH_REGISTERS, &frames_left, NULL, 0);
    frames_left = 1;
    SEE(info, DoStackSnapshot, visitor, on_frame, 0, &frames_left, NULL, 0);
    SEE_BARE(info, ResumeRuntime);
}

const topic snapshot_topic = {"snapshot", COR_PRF_ENABLE_STACK_SNAPSHOT, .visit = visit};
