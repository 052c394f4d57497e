#include "os/windows/process/deputy.h"

#include "os/monitor.h"
#include "os/thread.h"
#include "os/windows/system.h"
#include "os/windows/threading/thread_local.h"
#include "os/windows/threading/threads.h"

enum {
    ROUND_MILLISECONDS = 200,
    PATIENCE_MILLISECONDS = 4000,
    THREAD_NAME = 38, /* a topic to inquire about */
    LONGEST_NAME = 256,
};

static struct {
    cc_work *work;
    void *argument;
    const TEB *environment;
    _Atomic uint32_t client;
} task;

typedef NTSTATUS NTAPI inquirer(HANDLE thread, THREADINFOCLASS topic, void *answer, ULONG size,
                                ULONG *used);

typedef NTSTATUS NTAPI stepper(HANDLE process, HANDLE thread, ACCESS_MASK rights, ULONG attributes,
                               ULONG flags, HANDLE *next);

static inquirer *inquire;
static stepper *next_thread;
static HANDLE asked, done;
static atomic_bool is_available;
static void (*each_round)(void);
static CC_THREAD_LOCAL CONTEXT *volatile way_out;

__attribute__((noinline)) void cc_attempt(cc_work *work, void *argument)
{
    CONTEXT here, *volatile outer = way_out;
    volatile bool has_begun = false;
    RtlCaptureContext(&here);
    if (!has_begun) {
        has_begun = true;
        way_out = &here;
        work(argument);
    }
    way_out = outer;
}

bool cc_give_up_attempt(CONTEXT *registers)
{
    if (way_out)
        *registers = *way_out;
    return way_out;
}

static void *volatile *blocks_of(const TEB *environment)
{
    return (void *volatile *)((uintptr_t)environment + CC_THREAD_BLOCKS);
}

static void attempt_in(const TEB *environment, cc_work *work, void *argument)
{
    void *volatile *blocks = blocks_of(cc_thread_environment());
    void *own = *blocks, *borrowed = *blocks_of(environment);
    if (!borrowed) /* it has not begun to run, or is ending */
        return;
    *blocks = borrowed;
    cc_attempt(work, argument);
    *blocks = own;
}

static void *stand_by(void *unused)
{
    for (DWORD news; (news = WaitForSingleObject(asked, ROUND_MILLISECONDS)) != WAIT_FAILED;) {
        if (news == WAIT_TIMEOUT) {
            each_round();
        } else {
            attempt_in(task.environment, task.work, task.argument);
            SetEvent(done);
        }
    }
    return unused;
}

void cc_deputy_start(void (*round)(void))
{
    cc_own_thread thread;
    each_round = round;
    inquire = (inquirer *)cc_function_of(L"ntdll.dll", "NtQueryInformationThread");
    next_thread = (stepper *)cc_function_of(L"ntdll.dll", "NtGetNextThread");
    asked = CreateEventW(NULL, false, false, NULL);
    done = CreateEventW(NULL, false, false, NULL);
    is_available = asked && done && cc_own_thread_start(&thread, "corcheck witness", stand_by);
}

void cc_deputy_dismiss(void)
{
    is_available = false;
}

bool cc_deputy_do(cc_work *work, void *argument)
{
    if (!is_available)
        return false;
    task.work = work;
    task.argument = argument;
    task.environment = cc_thread_environment();
    task.client = cc_thread_id();
    is_available = SignalObjectAndWait(asked, done, PATIENCE_MILLISECONDS, false) == WAIT_OBJECT_0;
    task.client = 0;
    return true;
}

static void read_name(HANDLE handle, cc_stopped_thread *thread)
{
    struct {
        UNICODE_STRING text;
        wchar_t room[LONGEST_NAME];
    } name;
    if (inquire(handle, (THREADINFOCLASS)THREAD_NAME, &name, sizeof name, NULL) == 0)
        WideCharToMultiByte(CP_UTF8, 0, name.text.Buffer, name.text.Length / 2, thread->name,
                            sizeof thread->name - 1, NULL, NULL);
}

void cc_stop_all_threads(void (*visit)(const cc_stopped_thread *thread))
{
    const DWORD rights = THREAD_SUSPEND_RESUME | THREAD_QUERY_INFORMATION;
    /* The handles stay open, since the process is about to end. */
    for (HANDLE each = NULL; next_thread(GetCurrentProcess(), each, rights, 0, 0, &each) == 0;) {
        cc_stopped_thread thread = {.id = GetThreadId(each)};
        if (thread.id == cc_thread_id())
            continue;
        if (thread.id != task.client)
            SuspendThread(each);
        read_name(each, &thread);
        visit(&thread);
    }
}

void cc_attempt_as(uint32_t thread, cc_work *work)
{
    const DWORD rights = THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
    HANDLE handle = thread != cc_thread_id() ? OpenThread(rights, false, thread) : NULL;
    if (!handle)
        return;
    const TEB *environment = cc_identify_thread(handle).environment_block;
    CONTEXT registers = {.ContextFlags = CONTEXT_FULL};
    if (environment && GetThreadContext(handle, &registers))
        attempt_in(environment, work, &registers);
    CloseHandle(handle);
}
