/* Tries the unwind data of each stub with the system's own unwinder: from every instruction that
 * runs, and with an exception. For each stub it prints
 *
 *     NAME STEPS STEPS-THAT-UNWOUND-WRONGLY TIMES-THAT-THE-WATCHER-SAW-THE-EXCEPTION */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "asm/checked_call.h"
#include "asm/clobber.h"
#include "asm/hooks.h"
#include "asm/junk.h"

enum {
    TRAP_FLAG = 0x100,
    OURS = 0x20001234,
    DEEPEST = 8
};

typedef void hook(void);

static hook *stepped;
static CONTEXT caller;
static unsigned steps, wrong, watched;
static BOOL raises;
static jmp_buf caught;

static BOOL unwinds_to_caller(CONTEXT at)
{
    for (int depth = 0; depth < DEEPEST && at.Rsp < caller.Rsp; depth++) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *table = RtlLookupFunctionEntry(at.Rip, &base, NULL);
        if (table) {
            RtlVirtualUnwind(0, base, at.Rip, table, &at, &data, &frame, NULL);
        } else {
            at.Rip = *(DWORD64 *)at.Rsp;
            at.Rsp += 8;
        }
    }
    return at.Rip == caller.Rip && at.Rsp == caller.Rsp && at.Rbx == caller.Rbx &&
           at.Rbp == caller.Rbp && at.Rsi == caller.Rsi && at.Rdi == caller.Rdi &&
           at.R12 == caller.R12 && at.R13 == caller.R13 && at.R14 == caller.R14 &&
           at.R15 == caller.R15 && memcmp(&at.Xmm6, &caller.Xmm6, 10 * sizeof at.Xmm6) == 0;
}

static LONG step(EXCEPTION_POINTERS *event)
{
    CONTEXT *at = event->ContextRecord;
    if (event->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP)
        return EXCEPTION_CONTINUE_SEARCH;
    if (!caller.Rip && at->Rip == (DWORD64)stepped) {
        caller = *at;
        caller.Rip = *(DWORD64 *)at->Rsp;
        caller.Rsp += 8;
    }
    if (at->Rip == caller.Rip)
        return EXCEPTION_CONTINUE_EXECUTION;
    if (caller.Rip) {
        steps++;
        wrong += !unwinds_to_caller(*at);
    }
    at->EFlags |= TRAP_FLAG;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void target(uintptr_t client)
{
    if (raises)
        RaiseException(OURS, 0, 0, NULL);
    cc_dirty_scratch_registers();
}

static void prepare_thread(void)
{
    static char counters[3 * CC_COUNTER_SIZE];
    cc_checked_thread.counters = counters;
}

static void inspect(const cc_checked_frame *frame)
{
}

static int watch(void *exception, void *frame, void *registers, void *dispatch)
{
    watched++;
    return ExceptionContinueSearch;
}

int catch_ours(void)
{
    longjmp(caught, 1);
}

__attribute__((noinline)) static void call_and_catch(hook *stub)
{
    __asm__(".seh_handler catch_ours, @except");
    stub();
    exit(1);
}

static void try_out(const char *name, hook *stub, BOOL with_exception)
{
    stepped = stub;
    caller.Rip = steps = wrong = watched = raises = 0;
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    stub();
    raises = with_exception;
    if (raises && !setjmp(caught))
        call_and_catch(stub);
    printf("%s %u %u %u\n", name, steps, wrong, watched);
}

static void keep_vectors(void)
{
    cc_call_keeping_vectors((void (*)(void *))target, NULL);
}

#define TRY_OUT(stub) try_out(#stub, stub, TRUE)

int main(void)
{
    AddVectoredExceptionHandler(TRUE, step);
    cc_hook_targets = (cc_hook_target_table){target, target, target};
    cc_checked_calls = (cc_checked_call_table){
        {(uintptr_t)cc_enter_stub, (uintptr_t)cc_leave_stub, (uintptr_t)cc_tailcall_stub},
        prepare_thread,
        inspect,
        .inspect_all = 1,
        .personality = watch};
    TRY_OUT(cc_enter_stub);
    TRY_OUT(cc_leave_stub);
    TRY_OUT(cc_tailcall_stub);
    TRY_OUT(cc_checked_enter);
    TRY_OUT(cc_checked_leave);
    cc_checked_calls.inspect_all = 0;
    TRY_OUT(cc_checked_tailcall);
    TRY_OUT(cc_junk_leave);
    TRY_OUT(keep_vectors);
    try_out("cc_leave_calling_undescribed", cc_leave_calling_undescribed, FALSE);
}
