#include "os/windows/process/last_moments.h"

#include <errno.h>
#include <string.h>

#include "os/thread.h"
#include "os/windows/frames.h"
#include "os/windows/loading/image.h"
#include "os/windows/loading/modules.h"
#include "os/windows/process/detours.h"
#include "os/windows/process/first_handler.h"

enum {
    EXCEPTIONS_KEPT = 8,
    MOST_LIBRARIES = 256,
    ROOM_AFTER_OVERFLOW = 32 << 10,
    CHAINED = 4, /* among the flags of unwind data */
};

typedef NTSTATUS NTAPI terminator(HANDLE process, NTSTATUS code);
typedef NTSTATUS NTAPI raiser(EXCEPTION_RECORD *record, CONTEXT *registers, BOOLEAN first_chance);
typedef BOOL WINAPI library_main(void *base, DWORD reason, void *reserved);

static const cc_ending_listener *listener;
static cc_function *real_terminate, *real_raise;
static CC_THREAD_LOCAL cc_exception latest[EXCEPTIONS_KEPT];
static CC_THREAD_LOCAL size_t raised;

/* The loader lock guards this. */
static struct {
    uintptr_t base;
    library_main *enter;
} libraries[MOST_LIBRARIES];

/* __fastfail is `mov ecx, REASON; int 0x29`, which ends the process with no handler called. Like a
 * debugger's breakpoint, an undefined instruction takes the place of the second. */
static const uint8_t fast_fail[] = {0xcd, 0x29}, tripwire[] = {0x0f, 0xff};

static bool follows_reason(const uint8_t *code, const uint8_t instruction[2])
{
    return memcmp(code, instruction, 2) == 0 && code[-5] == 0xb9 &&
           (code[-3] | code[-2] | code[-1]) == 0;
}

static void set_tripwires(uintptr_t base)
{
    const IMAGE_NT_HEADERS *headers = cc_image_headers(base);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++, section++) {
        const DWORD kind = IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_READ | IMAGE_SCN_MEM_WRITE;
        if ((section->Characteristics & kind) != (IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_READ))
            continue;
        uint8_t *code = (uint8_t *)(base + section->VirtualAddress);
        for (size_t at = 5; at + sizeof fast_fail <= section->Misc.VirtualSize; at++) {
            DWORD before;
            if (follows_reason(code + at, fast_fail) &&
                VirtualProtect(code + at, sizeof tripwire, PAGE_EXECUTE_READWRITE, &before)) {
                memcpy(code + at, tripwire, sizeof tripwire);
                VirtualProtect(code + at, sizeof tripwire, before, &before);
            }
        }
    }
}

static cc_exception exception_of(const EXCEPTION_RECORD *record, const CONTEXT *registers)
{
    bool is_access = record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION;
    uintptr_t detail = is_access ? record->ExceptionInformation[1] : 0;
    bool is_bad_call = is_access && record->NumberParameters > 1 && detail == registers->Rip;
    return (cc_exception){record->ExceptionCode, is_bad_call, detail, registers->Rip,
                          registers->Rsp};
}

/* Most are the runtime's null references and managed exceptions, so they must cost little. */
static LONG NTAPI see_exception(EXCEPTION_POINTERS *news)
{
    CONTEXT *registers = news->ContextRecord;
    cc_exception seen = exception_of(news->ExceptionRecord, registers);
    if (cc_is_fault(seen.code) && cc_give_up_attempt(registers))
        return EXCEPTION_CONTINUE_EXECUTION;
    latest[raised++ % EXCEPTIONS_KEPT] = seen;
    int saved_errno = errno;
    if (seen.code == EXCEPTION_STACK_OVERFLOW) {
        listener->overflowed(&seen, registers);
    } else if (seen.code == EXCEPTION_ILLEGAL_INSTRUCTION && cc_is_code(seen.address) &&
               follows_reason((const uint8_t *)seen.address, tripwire)) {
        seen.code = STATUS_STACK_BUFFER_OVERRUN;
        seen.detail = (uint32_t)registers->Rcx;
        listener->fatal(&seen, registers);
        cc_end_process(seen.code);
    }
    errno = saved_errno;
    return EXCEPTION_CONTINUE_SEARCH;
}

void cc_stay_first_handler(void)
{
    static void *_Atomic registered;
    cc_put_handler_first(&registered, see_exception);
}

static NTSTATUS NTAPI terminate(HANDLE process, NTSTATUS code)
{
    int saved_errno = errno;
    DWORD target = process ? GetProcessId(process) : 0;
    if (!process)
        listener->exiting((uint32_t)code);
    else if (target == cc_process_id())
        listener->terminating((uint32_t)code);
    else if (target)
        listener->killing(target);
    errno = saved_errno;
    return ((terminator *)real_terminate)(process, code);
}

static NTSTATUS NTAPI raise_exception(EXCEPTION_RECORD *record, CONTEXT *registers,
                                      BOOLEAN first_chance)
{
    if (!first_chance) {
        cc_exception seen = exception_of(record, registers);
        listener->fatal(&seen, registers);
    }
    return ((raiser *)real_raise)(record, registers, first_chance);
}

void cc_end_process(uint32_t code)
{
    for (;;)
        ((terminator *)real_terminate)(GetCurrentProcess(), (NTSTATUS)code);
}

/* The usual room may not even hold the registers and one handler's frame. Wine commits a stack
 * whole and leaves its guard page at the very end, so that needs moving up too. On Windows the page
 * is not committed yet, and nothing changes. */
static void NTAPI keep_room(void *module, DWORD reason, void *reserved)
{
    (void)module, (void)reserved;
    ULONG size = ROOM_AFTER_OVERFLOW;
    if (!listener || reason != DLL_THREAD_ATTACH || !SetThreadStackGuarantee(&size))
        return;
    ULONG_PTR low, high;
    DWORD before;
    GetCurrentThreadStackLimits(&low, &high);
    VirtualProtect((void *)(low + ROOM_AFTER_OVERFLOW), 1, PAGE_READWRITE | PAGE_GUARD, &before);
}

static const PIMAGE_TLS_CALLBACK at_thread_events __attribute__((section(".CRT$XLF"), used)) =
    keep_room;

bool cc_watch_endings(const cc_ending_listener *given)
{
    listener = given;
    if (!cc_detour_system_call("NtTerminateProcess", (cc_function *)terminate, &real_terminate))
        return false;
    cc_detour_system_call("NtRaiseException", (cc_function *)raise_exception, &real_raise);
    cc_stay_first_handler();
    keep_room(NULL, DLL_THREAD_ATTACH, NULL);
    return true;
}

__attribute__((used)) static EXCEPTION_DISPOSITION see_escape(EXCEPTION_RECORD *record, void *frame,
                                                              CONTEXT *registers, void *dispatch)
{
    (void)frame, (void)dispatch;
    cc_exception seen = exception_of(record, registers);
    listener->swallowed(&seen, registers);
    return ExceptionContinueSearch;
}

static size_t place_of(uintptr_t base)
{
    size_t place = 0;
    while (place < MOST_LIBRARIES && libraries[place].base && libraries[place].base != base)
        place++;
    return place;
}

static BOOL WINAPI enter_library(void *base, DWORD reason, void *reserved)
{
    __asm__(".seh_handler see_escape, @except");
    library_main *enter = libraries[place_of((uintptr_t)base)].enter;
    bool is_at_exit = reason == DLL_PROCESS_DETACH && reserved;
    if (is_at_exit)
        listener->detaching((uintptr_t)enter);
    volatile BOOL result = enter(base, reason, reserved); /* a tail call would take this frame */
    if (is_at_exit)
        listener->detaching(0);
    return result;
}

void cc_watch_library(uintptr_t base)
{
    size_t place = place_of(base);
    uintptr_t *entry = cc_entry_point_of(base);
    if (place == MOST_LIBRARIES || !entry || cc_image_at(*entry) != base)
        return;
    libraries[place].base = base;
    libraries[place].enter = (library_main *)*entry;
    *entry = (uintptr_t)enter_library;
    set_tripwires(base);
}

const cc_exception *cc_exception_raised_in(const cc_native_frame *frame)
{
    for (size_t age = 1; age <= EXCEPTIONS_KEPT && age <= raised; age++) {
        const cc_exception *each = &latest[(raised - age) % EXCEPTIONS_KEPT];
        if (each->address == frame->return_address && each->stack_pointer == frame->stack_pointer)
            return each;
    }
    return NULL;
}

void cc_each_frame_of_crash(const CONTEXT *given, cc_frame_visitor *visit, void *context)
{
    CONTEXT registers;
    if (given)
        registers = *given;
    else
        RtlCaptureContext(&registers);
    cc_each_frame_from(&registers, visit, context);
    const cc_exception *last =
        cc_exception_raised_in(&(cc_native_frame){registers.Rip, .stack_pointer = registers.Rsp});
    if (last && last->is_bad_call) {
        registers.Rip = *(const DWORD64 *)registers.Rsp - 1;
        registers.Rsp += sizeof(DWORD64);
        cc_each_frame_from(&registers, visit, context);
    }
}

bool cc_has_exception_handler(uintptr_t address)
{
    DWORD64 base;
    const RUNTIME_FUNCTION *table = RtlLookupFunctionEntry(address, &base, NULL);
    return table &&
           *(const uint8_t *)(base + table->UnwindData) >> 3 & (UNW_FLAG_EHANDLER | CHAINED);
}
