/* Correct code, in which blocks and handles cross between the profiler, its C runtime and Windows.
 * A wrong answer ends the process. */
#include <winsock2.h>

#include <malloc.h>
#include <objbase.h>
#include <oleauto.h>
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>
#include <winternl.h>

#include "stranger.h"

#define OWN GetProcessHeap()
#define EXPECT(truth) ((truth) ? 0 : (printf("wrong at line %d\n", __LINE__), exit(9), 0))

static void ask_for_sizes(void)
{
    char *block = malloc(21);
    EXPECT(_msize(block) == 21 && HeapValidate((HANDLE)_get_heap_handle(), 0, block));
    size_t size = _expand(block, 10) ? 10 : 21;
    EXPECT(_msize(block) == size);
    block = _recalloc(block, 50, 2);
    EXPECT(block[size] == 0 && block[99] == 0);
    EXPECT(realloc(block, 0) == NULL);
    block = HeapReAlloc(OWN, HEAP_ZERO_MEMORY, HeapAlloc(OWN, HEAP_ZERO_MEMORY, 3), 5000);
    EXPECT(block[2] == 0 && block[4999] == 0 && HeapSize(OWN, 0, block) == 5000);
    EXPECT(!HeapReAlloc(OWN, HEAP_REALLOC_IN_PLACE_ONLY, block, 1 << 28));
    block = HeapReAlloc(OWN, 0, block, 0);
    EXPECT(block && HeapSize(OWN, 0, block) == 0 && HeapFree(OWN, 0, block));
    _aligned_free(_aligned_realloc(_aligned_malloc(10, 256), 1000, 256));
}

static void use_older_heaps(void)
{
    char *block = LocalAlloc(LPTR, 10);
    EXPECT(LocalSize(block) == 10 && LocalHandle(block) == block && LocalLock(block) == block);
    block = LocalReAlloc(block, 100, LMEM_MOVEABLE | LMEM_ZEROINIT);
    EXPECT(block[99] == 0 && !LocalFree(block));
    HGLOBAL moveable = GlobalAlloc(GHND, 10);
    EXPECT(GlobalHandle(GlobalLock(moveable)) == moveable);
    GlobalUnlock(moveable);
    EXPECT(!GlobalFree(moveable) && !GlobalFree(GlobalAlloc(GPTR, 10)));
    CoTaskMemFree(CoTaskMemRealloc(CoTaskMemAlloc(10), 100));
    SysFreeString(SysAllocString(L"a name"));
}

static void free_what_windows_gave(void)
{
    wchar_t *text;
    FormatMessageW(FORMAT_MESSAGE_ALLOCATE_BUFFER | FORMAT_MESSAGE_FROM_SYSTEM, NULL,
                   ERROR_FILE_NOT_FOUND, 0, (wchar_t *)&text, 0, NULL);
    EXPECT(!LocalFree(text));
    StringFromCLSID(&(GUID){0}, &text);
    CoTaskMemFree(text);
    UNICODE_STRING made;
    RtlAnsiStringToUnicodeString(&made, &(ANSI_STRING){2, 3, "ab"}, TRUE);
    EXPECT(HeapFree(OWN, 0, HeapReAlloc(OWN, 0, made.Buffer, 100)));
    free(_fullpath(NULL, ".", 0));
}

static void have_windows_free(void)
{
    RtlFreeUnicodeString(&(UNICODE_STRING){0, 16, HeapAlloc(OWN, 0, 16)});
}

/* No frame of the profiler's is on that thread. */
static void free_on_another_thread(void)
{
    FARPROC free_itself = GetProcAddress(GetModuleHandleW(L"ucrtbase"), "free");
    HANDLE thread = (HANDLE)_beginthreadex(NULL, 0, (void *)free_itself, malloc(16), 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    EXPECT(CloseHandle(thread));
}

static void drop_private_heap(void)
{
    HANDLE heap = HeapCreate(0, 0, 0);
    HeapFree(heap, 0, HeapReAlloc(heap, 0, HeapAlloc(heap, 0, 16), 32));
    HeapAlloc(heap, 0, 100);
    EXPECT(HeapDestroy(heap));
}

static void run_code_from_heap(void)
{
    HANDLE heap = HeapCreate(HEAP_CREATE_ENABLE_EXECUTE, 0, 0);
    unsigned char *code = HeapAlloc(heap, 0, 1);
    *code = 0xc3; /* ret */
    ((void (*)(void))code)();
    HeapDestroy(heap);
}

static void keep_last_error(void)
{
    SetLastError(4321);
    HeapFree(OWN, 0, HeapReAlloc(OWN, 0, HeapAlloc(OWN, 0, 16), 1 << 20));
    VirtualFree(VirtualAlloc(NULL, 4096, MEM_COMMIT, PAGE_READWRITE), 0, MEM_RELEASE);
    EXPECT(GetLastError() == 4321);
}

static void close_handles(void)
{
    HANDLE self = GetCurrentProcess(), copy, event = CreateEventW(NULL, FALSE, FALSE, NULL);
    DuplicateHandle(self, event, self, &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS | DUPLICATE_CLOSE_SOURCE);
    EXPECT(CloseHandle(copy));
    DuplicateHandle(self, runtimes_handle_of_thread(), self, &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    EXPECT(CloseHandle(copy));
    CloseHandle(GetCurrentThread());
    CloseHandle(NULL);
    EXPECT(fclose(fopen("NUL", "w")) == 0);
}

static void replace_standard_input(void)
{
    HANDLE old = GetStdHandle(STD_INPUT_HANDLE);
    SetStdHandle(STD_INPUT_HANDLE,
                 CreateFileW(L"NUL", GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL));
    CloseHandle(old);
}

static char *record;
static volatile LONG requests_done;

static void WINAPI finish_request(DWORD error, DWORD size, OVERLAPPED *done)
{
    free(record);
    InterlockedIncrement(&requests_done);
}

/* The pool hears of a read that succeeds at once too, perhaps before ReadFile has returned. */
static void read_for_the_pool(void)
{
    wchar_t name[64] = L"\\\\.\\pipe\\stranger-";
    _ultow(GetCurrentProcessId(), name + wcslen(name), 10);
    HANDLE pipe =
        CreateNamedPipeW(name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED, 0, 1, 0, 4096, 0, NULL);
    HANDLE client = CreateFileW(name, GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    EXPECT(BindIoCompletionCallback(pipe, finish_request, 0));
    for (LONG i = 0; i < 300; i++) {
        DWORD size;
        OVERLAPPED overlapped = {0};
        record = malloc(8);
        EXPECT(WriteFile(client, "a record", 8, &size, NULL));
        EXPECT(ReadFile(pipe, record, 8, &size, &overlapped));
        while (requests_done == i)
            Sleep(0);
    }
    CloseHandle(client);
    CloseHandle(pipe);
}

static void have_a_heap_for_each_of_many_threads(void)
{
    HANDLE heaps[300];
    for (int i = 0; i < 300; i++)
        HeapAlloc(heaps[i] = HeapCreate(0, 0, 0), 0, 16);
    for (int i = 0; i < 300; i++)
        EXPECT(HeapDestroy(heaps[i]));
}

static SLIST_HEADER backlog;

static void WINAPI flush(TP_CALLBACK_INSTANCE *instance, void *context, void *object)
{
    for (void *each; (each = InterlockedPopEntrySList(&backlog));)
        free(each);
}

/* It has no thread of its own. The first flush is due a while after the first record. */
static void record_for_the_pool(void)
{
    static TP_TIMER *timer;
    if (!timer) {
        timer = CreateThreadpoolTimer((void *)flush, NULL, NULL);
        SetThreadpoolTimer(timer, (FILETIME *)&(LONGLONG){-40000000}, 4000, 0);
    }
    InterlockedPushEntrySList(&backlog, malloc(64));
}

static void call_helper(const char *path)
{
    GetProcAddress(LoadLibraryA(path), "help")();
}

static void NTAPI never_due(void *context, BOOLEAN is_due)
{
}

static void release_the_rest(void)
{
    HANDLE section = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, 8192, NULL);
    UnmapViewOfFile(MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0));
    CloseHandle(section);
    HANDLE timer;
    CreateTimerQueueTimer(&timer, NULL, never_due, NULL, 1000000, 0, 0);
    DeleteTimerQueueTimer(NULL, timer, NULL);
    CloseHandle(CreateWaitableTimerW(NULL, FALSE, NULL));
}

/* As code does that will not trust the import table. */
static void *find_export(HMODULE library, const char *name)
{
    char *base = (char *)library;
    IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    IMAGE_EXPORT_DIRECTORY *exports =
        (void *)(base + headers->OptionalHeader.DataDirectory[0].VirtualAddress);
    DWORD *names = (void *)(base + exports->AddressOfNames), place = 0;
    while (strcmp(base + names[place], name) != 0)
        place++;
    WORD number = ((WORD *)(base + exports->AddressOfNameOrdinals))[place];
    return base + ((DWORD *)(base + exports->AddressOfFunctions))[number];
}

static BOOL (*next_close)(HANDLE);

static BOOL pass_close_on(HANDLE handle)
{
    return next_close(handle);
}

static void hook_runtimes_closes(void)
{
    char *base = (char *)GetModuleHandleW(L"coreclr");
    IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    IMAGE_IMPORT_DESCRIPTOR *from =
        (void *)(base + headers->OptionalHeader.DataDirectory[1].VirtualAddress);
    for (; from->Name; from++) {
        void **slot = (void *)(base + from->FirstThunk);
        for (LONGLONG *name = (void *)(base + from->OriginalFirstThunk); *name; name++, slot++) {
            if (*name < 0 || strcmp(base + *name + 2, "CloseHandle") != 0)
                continue;
            VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &(DWORD){0});
            next_close = *slot;
            *slot = pass_close_on;
        }
    }
}

static void free_past_the_watch(void)
{
    BOOL (*release)(HANDLE, DWORD, void *) = find_export(GetModuleHandleW(L"ntdll"), "RtlFreeHeap");
    for (int i = 0; i < 4; i++)
        release(OWN, 0, HeapAlloc(OWN, 0, 16));
}

NTSTATUS NTAPI NtOpenDirectoryObject(HANDLE *directory, ACCESS_MASK access,
                                     OBJECT_ATTRIBUTES *name);

__declspec(dllexport) void *mi_malloc(size_t size)
{
    return NtOpenDirectoryObject;
}

/* The apps Harness.WindowsBlocks and Harness.Descriptors call these. */
__declspec(dllexport) void *give_block(void)
{
    return HeapAlloc(OWN, 0, 16);
}

__declspec(dllexport) int take_block(void *block)
{
    return HeapFree(OWN, 0, block);
}

__declspec(dllexport) HANDLE hoarder_open(void)
{
    return CreateFileW(L"NUL", GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL);
}

__declspec(dllexport) int hoarder_close(int handle)
{
    return CloseHandle((HANDLE)(intptr_t)handle);
}

void on_initialize(const char *how)
{
    if (strstr(how, "helper"))
        call_helper(how);
    if (strcmp(how, "hook") == 0)
        hook_runtimes_closes();
    if (*how)
        return;
    read_for_the_pool();
    have_a_heap_for_each_of_many_threads();
    free_on_another_thread();
    run_code_from_heap();
    replace_standard_input();
}

void on_exception(const char *how)
{
    static unsigned calls;
    if (strcmp(how, "past") == 0)
        free_past_the_watch();
    if (strcmp(how, "pool") == 0)
        return record_for_the_pool();
    /* In a soak, this is often enough for a leak of any of them to show. */
    if (calls++ % 4 != 0)
        return;
    ask_for_sizes();
    use_older_heaps();
    free_what_windows_gave();
    have_windows_free();
    drop_private_heap();
    keep_last_error();
    close_handles();
    release_the_rest();
}
