#include "os/windows/frames.h"

#include "os/memory.h"
#include "os/windows/image.h"

/* Not for managed code, whose tables the runtime makes on demand and under its locks. */
static bool is_native(uintptr_t address)
{
    uintptr_t base = cc_image_at(address);
    return base && !cc_image_is_managed(base);
}

static bool step_out(CONTEXT *registers, bool may_be_leaf)
{
    if (!is_native(registers->Rip) || !cc_is_readable(registers->Rsp))
        return false;
    DWORD64 base, frame, inner = registers->Rsp;
    void *handler_data;
    RUNTIME_FUNCTION *table = RtlLookupFunctionEntry(registers->Rip, &base, NULL);
    if (table) {
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, registers->Rip, table, registers, &handler_data,
                         &frame, NULL);
    } else if (may_be_leaf) { /* which needs no table, since it leaves the stack as it is */
        registers->Rip = *(const DWORD64 *)registers->Rsp;
        registers->Rsp += sizeof(DWORD64);
    }
    return registers->Rsp > inner;
}

/* The frame outside this function's is the one that faulted. */
static bool is_dispatcher(uintptr_t address)
{
    static _Atomic uintptr_t dispatcher;
    if (dispatcher == 0)
        dispatcher = (uintptr_t)cc_function_of(L"ntdll.dll", "KiUserExceptionDispatcher");
    return cc_function_around(address) == dispatcher;
}

__attribute__((constructor)) static void find_dispatcher_early(void)
{
    is_dispatcher(0); /* while this thread has the loader lock anyway */
}

static void walk(CONTEXT *registers, bool was_interrupted, cc_frame_visitor *visit, void *context)
{
    for (;;) {
        cc_native_frame frame = {registers->Rip, registers->Rsp, registers->Rbp, was_interrupted};
        if (!visit(&frame, context) || !step_out(registers, was_interrupted))
            return;
        was_interrupted = is_dispatcher(frame.return_address);
    }
}

void cc_each_frame_from(CONTEXT *registers, cc_frame_visitor *visit, void *context)
{
    walk(registers, true, visit, context);
}

void cc_each_native_frame(cc_frame_visitor *visit, void *context)
{
    CONTEXT registers;
    RtlCaptureContext(&registers);
    if (step_out(&registers, false))
        walk(&registers, false, visit, context);
}

uintptr_t cc_function_around(uintptr_t address)
{
    DWORD64 base;
    const RUNTIME_FUNCTION *table =
        is_native(address) ? RtlLookupFunctionEntry(address, &base, NULL) : NULL;
    return table ? base + table->BeginAddress : 0;
}
