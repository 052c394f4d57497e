#include "os/windows/threading/threads.h"

#include <errno.h>

#include "os/thread.h"
#include "os/windows/system.h"
#include "os/windows/threading/thread_local.h"

/* What ThreadBasicInformation gives. */
typedef struct basic_information {
    NTSTATUS exit_status;
    void *environment_block;
    uintptr_t process, thread, affinity;
    LONG priority, base_priority;
} basic_information;

typedef NTSTATUS NTAPI thread_query(HANDLE thread, int kind, void *answer, ULONG size, ULONG *used);
typedef bool question(HANDLE thread, void *answer);

static thread_query *query_thread;

/* While this thread has the loader lock anyway. */
__attribute__((constructor)) static void look_up_query(void)
{
    query_thread = (thread_query *)cc_function_of(L"ntdll.dll", "NtQueryInformationThread");
}

static bool ask(HANDLE handle, DWORD rights, question *asked, void *answer)
{
    int saved_errno = errno;
    bool is_answered = asked(handle, answer);
    HANDLE process = GetCurrentProcess(), wider;
    if (!is_answered && DuplicateHandle(process, handle, process, &wider, rights, false, 0)) {
        is_answered = asked(wider, answer);
        CloseHandle(wider);
    }
    errno = saved_errno;
    return is_answered;
}

static bool read_basics(HANDLE thread, void *basics)
{
    return query_thread(thread, 0, basics, sizeof(basic_information), NULL) == 0;
}

cc_thread_identity cc_identify_thread(void *handle)
{
    basic_information basics;
    if (!ask(handle, THREAD_QUERY_INFORMATION, read_basics, &basics) ||
        basics.process != cc_process_id())
        return (cc_thread_identity){0};
    return (cc_thread_identity){(uint32_t)basics.thread, basics.environment_block};
}

static bool read_registers(HANDLE thread, void *registers)
{
    return GetThreadContext(thread, registers);
}

uintptr_t cc_await_stop(void *handle)
{
    CONTEXT registers = {.ContextFlags = CONTEXT_CONTROL};
    return ask(handle, THREAD_GET_CONTEXT, read_registers, &registers) ? registers.Rip : 0;
}

bool cc_is_in_held_step(cc_thread_identity thread)
{
    const cc_signal_hold *hold = thread.environment_block
                                     ? cc_thread_local_of(thread.environment_block, &cc_thread_hold)
                                     : NULL;
    return hold && hold->depth > 0;
}

bool cc_is_on_own_stack(const void *address)
{
    const NT_TIB *block = (const NT_TIB *)cc_thread_environment();
    return block->StackLimit <= address && address < block->StackBase;
}

size_t cc_whole_backtrace(uintptr_t *addresses, size_t room)
{
    return RtlCaptureStackBackTrace(0, (DWORD)room, (void **)addresses, NULL);
}
