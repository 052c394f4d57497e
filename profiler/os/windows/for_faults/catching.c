#include "os/windows/for_faults/catching.h"

#include "os/windows/process/deputy.h"
#include "os/windows/system.h"

void cc_raise_exception(uint32_t code)
{
    RaiseException(code, 0, 0, NULL);
    __asm__(""); /* keeps the caller's frame from a tail call */
}

__attribute__((used)) static EXCEPTION_DISPOSITION
take_exception(EXCEPTION_RECORD *record, void *frame, CONTEXT *registers, void *dispatch)
{
    (void)record, (void)frame, (void)dispatch;
    cc_give_up_attempt(registers);
    return ExceptionContinueExecution;
}

static void call_with_handler(void *work)
{
    __asm__(".seh_handler take_exception, @except");
    (*(void (**)(void))work)();
    __asm__("nop"); /* a frame has no handler in its epilogue */
}

void cc_catch_exceptions(void (*work)(void))
{
    cc_attempt(call_with_handler, (void *)&work);
}
