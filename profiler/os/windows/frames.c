#include "os/windows/frames.h"

#include "os/memory.h"
#include "os/windows/loading/image.h"

typedef void *NTAPI table_finder(DWORD64 address, DWORD64 *base, ULONG *size);

static table_finder *find_table;
static uintptr_t dispatcher;

/* Early, while this thread has the loader lock anyway. */
__attribute__((constructor(101))) static void find_in_ntdll(void)
{
    find_table = (table_finder *)cc_function_of(L"ntdll.dll", "RtlLookupFunctionTable");
    dispatcher = (uintptr_t)cc_function_of(L"ntdll.dll", "KiUserExceptionDispatcher");
}

/* Not for managed code, whose tables the runtime makes on demand and under its locks. A frame of a
 * DLL takes no system call, since the watch may unwind at each allocation. */
static bool is_native(uintptr_t address)
{
    DWORD64 base = 0;
    if (!find_table(address, &base, &(ULONG){0}))
        base = cc_image_at(address);
    return base && !cc_image_is_managed(base);
}

static bool is_in_a_stack(uintptr_t address)
{
    const NT_TIB *own = (const NT_TIB *)cc_thread_environment();
    return ((uintptr_t)own->StackLimit <= address && address < (uintptr_t)own->StackBase) ||
           cc_is_readable(address);
}

static bool step_out(CONTEXT *registers, bool may_be_leaf)
{
    if (!is_native(registers->Rip) || !is_in_a_stack(registers->Rsp))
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
    return cc_function_around(address) == dispatcher;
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
