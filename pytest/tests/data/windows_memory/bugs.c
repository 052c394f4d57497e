/* Each function has one bug. They run in a callback, once the runtime has its exception handler. */
#include <winsock2.h>

#include <io.h>
#include <malloc.h>
#include <objbase.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "stranger.h"

#define OWN GetProcessHeap()
#define BYTES(block) ((volatile char *)(block))

static void overrun_heap_block(void)
{
    BYTES(HeapAlloc(OWN, 0, 32))[32] = 1;
}

static void overrun_into_padding(void)
{
    char *block = malloc(21);
    block[21] = 1;
    free(block);
}

static void overrun_copy(void)
{
    BYTES(_strdup("fifteen letters"))[16];
}

static void overrun_after_recalloc(void)
{
    BYTES(_recalloc(calloc(4, 4), 12, 4))[48] = 1;
}

static void overrun_aligned_block(void)
{
    memset(_aligned_malloc(64, 64), 0, 200);
}

static void overrun_private_block(void)
{
    BYTES(HeapAlloc(HeapCreate(0, 0, 0), 0, 16))[16] = 1;
}

static void overrun_local_block(void)
{
    BYTES(LocalAlloc(LPTR, 16))[16] = 1;
}

/* The DLL is delay-loaded. */
static void overrun_task_block(void)
{
    BYTES(CoTaskMemAlloc(16))[16] = 1;
}

static void overrun_from_lookup(void)
{
    FARPROC allocate = GetProcAddress(GetModuleHandleW(L"ntdll"), "RtlAllocateHeap");
    BYTES(((void *(*)(HANDLE, DWORD, size_t))allocate)(OWN, 0, 16))[16] = 1;
}

static void windows_writes_past_end(void)
{
    GetSystemDirectoryW(malloc(16), MAX_PATH);
}

static LONG NTAPI end_at_any_fault(EXCEPTION_POINTERS *fault)
{
    ExitProcess(77);
}

static void overrun_under_crash_handler(void)
{
    void *handler = AddVectoredExceptionHandler(TRUE, end_at_any_fault);
    BYTES(malloc(16))[16] = 1;
    RemoveVectoredExceptionHandler(handler);
}

static void write_before_start(void)
{
    char *block = malloc(24);
    block[-1] = 1;
    free(block);
}

static void read_freed(void)
{
    char *block = malloc(16);
    free(block);
    *BYTES(block);
}

static void use_after_growth(void)
{
    char *block = HeapAlloc(OWN, 0, 16);
    HeapReAlloc(OWN, 0, block, 160);
    *BYTES(block) = 1;
}

static void use_after_heap_is_destroyed(void)
{
    HANDLE heap = HeapCreate(0, 0, 0);
    char *block = HeapAlloc(heap, 0, 16);
    HeapDestroy(heap);
    *BYTES(block) = 1;
}

static void write_out_freed(void)
{
    HANDLE file = CreateFileW(L"NUL", GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    char *block = calloc(1, 16);
    free(block);
    WriteFile(file, block, 16, &(DWORD){0}, NULL);
}

static void free_twice(void)
{
    char *block = malloc(16);
    free(block);
    free(block);
}

static void free_local_twice(void)
{
    void *block = LocalAlloc(0, 16);
    LocalFree(block);
    LocalFree(block);
}

static void free_aligned_plainly(void)
{
    free(_aligned_malloc(16, 64));
}

static void free_in_other_heap(void)
{
    HeapFree(OWN, 0, HeapAlloc(HeapCreate(0, 0, 0), 0, 16));
}

static void free_in_other_runtime(void)
{
    FARPROC older_malloc = GetProcAddress(LoadLibraryW(L"msvcrt"), "malloc");
    free(((void *(*)(size_t))older_malloc)(16));
}

static void free_local_variable(void)
{
    char text[32];
    free(text);
}

static void free_static_variable(void)
{
    static char text[32];
    HeapFree(OWN, 0, text);
}

static void close_event_twice(void)
{
    HANDLE event = CreateEventW(NULL, FALSE, FALSE, NULL);
    CloseHandle(event);
    CloseHandle(event);
}

static void close_key_twice(void)
{
    HKEY key;
    RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"Software", 0, KEY_READ, &key);
    RegCloseKey(key);
    RegCloseKey(key);
}

static void close_socket_twice(void)
{
    WSAStartup(2 << 8 | 2, &(WSADATA){0});
    SOCKET unconnected = socket(AF_INET, SOCK_STREAM, 0);
    closesocket(unconnected);
    closesocket(unconnected);
}

static void close_under_stream(void)
{
    FILE *stream = fopen("NUL", "w");
    CloseHandle((HANDLE)_get_osfhandle(_fileno(stream)));
    fclose(stream);
}

static void close_standard_output(void)
{
    CloseHandle(GetStdHandle(STD_OUTPUT_HANDLE));
}

static void close_runtimes_thread(void)
{
    CloseHandle(runtimes_handle_of_thread());
}

void on_initialize(const char *how)
{
}

void on_exception(const char *how)
{
    static LONG has_run;
    if (InterlockedExchange(&has_run, TRUE))
        return;
    overrun_heap_block();
    overrun_into_padding();
    overrun_copy();
    overrun_after_recalloc();
    overrun_aligned_block();
    overrun_private_block();
    overrun_local_block();
    overrun_task_block();
    overrun_from_lookup();
    windows_writes_past_end();
    overrun_under_crash_handler();
    write_before_start();
    read_freed();
    use_after_growth();
    use_after_heap_is_destroyed();
    write_out_freed();
    free_twice();
    free_local_twice();
    free_aligned_plainly();
    free_in_other_heap();
    free_in_other_runtime();
    free_local_variable();
    free_static_variable();
    close_event_twice();
    close_key_twice();
    close_socket_twice();
    close_under_stream();
    close_standard_output();
    close_runtimes_thread();
}
