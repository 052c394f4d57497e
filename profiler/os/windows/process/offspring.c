#include "os/windows/process/offspring.h"

#include <errno.h>
#include <stdatomic.h>
#include <wchar.h>

#include "os/windows/loading/image.h"
#include "os/windows/process/detours.h"

enum {
    MOST_CHILDREN = 256,
    LONGEST_PATH = 4096,
};

typedef NTSTATUS NTAPI creator(HANDLE *process, HANDLE *thread, ACCESS_MASK process_rights,
                               ACCESS_MASK thread_rights, void *process_attributes,
                               void *thread_attributes, ULONG process_flags, ULONG thread_flags,
                               void *parameters, void *outcome, void *attributes);

static cc_function *real_create, *load_library;
static wchar_t own_path[LONGEST_PATH];
static _Atomic HANDLE children[MOST_CHILDREN];

/* A process's first thread runs what is queued for it once the loader has finished. kernel32 has
 * one address in all processes of a kind. */
static bool send_library(HANDLE process, HANDLE thread)
{
    BOOL is_32_bit;
    if (!IsWow64Process(process, &is_32_bit) || is_32_bit)
        return false;
    size_t size = (wcslen(own_path) + 1) * sizeof *own_path;
    void *path = VirtualAllocEx(process, NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return path && WriteProcessMemory(process, path, own_path, size, NULL) &&
           QueueUserAPC((PAPCFUNC)load_library, thread, (ULONG_PTR)path);
}

static void keep(HANDLE child)
{
    for (size_t i = 0; i < MOST_CHILDREN; i++) {
        HANDLE none = NULL;
        if (atomic_compare_exchange_strong(&children[i], &none, child))
            return;
    }
    CloseHandle(child);
}

/* CreateProcess always asks for a suspended thread. */
static NTSTATUS NTAPI create(HANDLE *process, HANDLE *thread, ACCESS_MASK process_rights,
                             ACCESS_MASK thread_rights, void *process_attributes,
                             void *thread_attributes, ULONG process_flags, ULONG thread_flags,
                             void *parameters, void *outcome, void *attributes)
{
    NTSTATUS status = ((creator *)real_create)(process, thread, process_rights, thread_rights,
                                               process_attributes, thread_attributes, process_flags,
                                               thread_flags, parameters, outcome, attributes);
    int saved_errno = errno;
    HANDLE self = GetCurrentProcess(), child;
    if (status == 0 && *process && send_library(*process, *thread) &&
        DuplicateHandle(self, *process, self, &child, 0, false, DUPLICATE_SAME_ACCESS))
        keep(child);
    errno = saved_errno;
    return status;
}

void cc_pass_library_to_children(void)
{
    load_library = cc_function_of(L"kernel32.dll", "LoadLibraryW");
    if (GetModuleFileNameW((HMODULE)cc_image_at((uintptr_t)own_path), own_path, LONGEST_PATH))
        cc_detour_system_call("NtCreateUserProcess", (cc_function *)create, &real_create);
}

void cc_each_ended_child(void (*visit)(uint32_t process, uint32_t code))
{
    for (size_t i = 0; i < MOST_CHILDREN; i++) {
        DWORD code;
        HANDLE child = children[i];
        if (!child || WaitForSingleObject(child, 0) != WAIT_OBJECT_0 ||
            !atomic_compare_exchange_strong(&children[i], &child, NULL))
            continue;
        if (GetExitCodeProcess(child, &code))
            visit(GetProcessId(child), code);
        CloseHandle(child);
    }
}

static _Atomic HANDLE heir; /* of Ctrl-C */

static BOOL WINAPI pass_on(DWORD event)
{
    cc_function *handle = cc_function_of(L"kernelbase.dll", "CtrlRoutine");
    if (heir && handle)
        CloseHandle(CreateRemoteThread(heir, NULL, 0, (LPTHREAD_START_ROUTINE)handle,
                                       (void *)(uintptr_t)event, 0, NULL));
    return true;
}

/* Its own children are not bound. */
static void bind_to_our_life(HANDLE child)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(job, child);
}

bool cc_run_rest_of_command(bool passes_ctrl_c, uint32_t *code)
{
    const wchar_t *rest = GetCommandLineW();
    for (bool is_quoted = false; *rest && (is_quoted || *rest != L' '); rest++)
        is_quoted ^= *rest == L'"';
    wchar_t *line = _wcsdup(rest + wcsspn(rest, L" "));
    STARTUPINFOW start;
    GetStartupInfoW(&start);
    PROCESS_INFORMATION child;
    SetConsoleCtrlHandler(pass_on, true);
    bool has_started =
        line && CreateProcessW(NULL, line, NULL, NULL, true, 0, NULL, NULL, &start, &child);
    int saved_errno = errno;
    free(line);
    errno = saved_errno;
    if (!has_started)
        return false;
    heir = passes_ctrl_c ? child.hProcess : NULL;
    bind_to_our_life(child.hProcess);
    WaitForSingleObject(child.hProcess, INFINITE);
    return GetExitCodeProcess(child.hProcess, (DWORD *)code);
}
