#include "os/exceptions.h"

#include "os/windows/system.h"

int cc_watch_exception(void *exception, void *frame, void *registers, void *dispatch)
{
    (void)frame, (void)registers, (void)dispatch;
    cc_exception_passes(((const EXCEPTION_RECORD *)exception)->ExceptionFlags & EXCEPTION_UNWIND);
    return ExceptionContinueSearch;
}
