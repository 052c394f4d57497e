#include "os/tasks.h"

#include "os/thread.h"
#include "os/windows/frames.h"

#include <tlhelp32.h>

enum {
    MILLISECONDS_TO_END = 500
};

cc_buffer cc_list_threads(void)
{
    cc_buffer threads = {0};
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (snapshot == INVALID_HANDLE_VALUE)
        return threads;
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry)) {
        if (entry.th32OwnerProcessID == cc_process_id())
            cc_buffer_append(&threads, &entry.th32ThreadID, sizeof entry.th32ThreadID);
    }
    CloseHandle(snapshot);
    return threads;
}

void cc_append_thread_name(cc_buffer *out, uint32_t thread)
{
    typedef HRESULT WINAPI name_reader(HANDLE thread, wchar_t * *name);
    name_reader *get_name =
        (name_reader *)cc_function_of(L"kernelbase.dll", "GetThreadDescription");
    HANDLE handle = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, false, thread);
    wchar_t *name = NULL;
    if (handle && get_name && SUCCEEDED(get_name(handle, &name)))
        cc_append_wide(out, name);
    LocalFree(name);
    if (handle)
        CloseHandle(handle);
}

/* Shows `visit` the frames of a thread, which is stopped meanwhile. */
static void look_at(uint32_t thread, cc_frame_visitor *visit, void *context)
{
    HANDLE handle = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, false, thread);
    if (!handle)
        return;
    if (thread != cc_thread_id() && SuspendThread(handle) != (DWORD)-1) {
        // NOLINTNEXTLINE(misc-redundant-expression): both macros have the bit of the architecture
        CONTEXT registers = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
        if (GetThreadContext(handle, &registers))
            cc_each_frame_from(&registers, visit, context);
        ResumeThread(handle);
    }
    CloseHandle(handle);
}

typedef struct code_search {
    cc_code_range code;
    uintptr_t at;
} code_search;

static bool seek_code(const cc_native_frame *frame, void *context)
{
    code_search *search = context;
    if (search->code.start <= frame->return_address && frame->return_address < search->code.end)
        search->at = frame->return_address;
    return search->at == 0;
}

bool cc_thread_is_inside(uint32_t thread, cc_code_range code, uintptr_t *at)
{
    code_search search = {code, 0};
    look_at(thread, seek_code, &search);
    *at = search.at;
    return *at != 0;
}

/* Each wait is a system call in ntdll. */
static bool note_if_in_system(const cc_native_frame *frame, void *stack)
{
    static const uint8_t system_call[] = {0x4c, 0x8b, 0xd1, 0xb8}; /* mov r10, rcx; mov eax, N */
    const uint8_t *stub = (const uint8_t *)(frame->return_address & ~(uintptr_t)31);
    if (cc_is_code((uintptr_t)stub) && memcmp(stub, system_call, sizeof system_call) == 0)
        *(uintptr_t *)stack = frame->stack_pointer;
    return false;
}

uintptr_t cc_blocked_threads_stack(uint32_t thread)
{
    uintptr_t stack = 0;
    look_at(thread, note_if_in_system, &stack);
    return stack;
}

bool cc_thread_has_ended(uint32_t thread)
{
    HANDLE handle = OpenThread(SYNCHRONIZE, false, thread);
    if (!handle)
        return true;
    bool has_ended = WaitForSingleObject(handle, MILLISECONDS_TO_END) == WAIT_OBJECT_0;
    CloseHandle(handle);
    return has_ended;
}
