#include "os/windows/trap.h"

#include "os/windows/process/first_handler.h"

enum {
    WROTE = 1
};

static cc_trap *on_fault;

static LONG NTAPI see_exception(EXCEPTION_POINTERS *news)
{
    const EXCEPTION_RECORD *record = news->ExceptionRecord;
    bool is_handled = record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
                      record->NumberParameters > 1 &&
                      on_fault((const void *)record->ExceptionInformation[1], news);
    return is_handled ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

void cc_trap_go_first(void)
{
    static void *_Atomic latest;
    cc_put_handler_first(&latest, see_exception);
}

bool cc_trap_set(cc_trap *trap)
{
    on_fault = trap;
    cc_trap_go_first();
    return true;
}

cc_faulting_access cc_access_in(const void *context)
{
    const EXCEPTION_POINTERS *news = context;
    bool wrote = news->ExceptionRecord->ExceptionInformation[0] == WROTE;
    return (cc_faulting_access){news->ContextRecord->Rip, wrote ? "wrote" : "read"};
}
