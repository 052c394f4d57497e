#include "os/unwinding.h"

#include "os/windows/system.h"

int cc_watch_unwinding(void *exception, void *frame, void *registers, void *dispatch)
{
    (void)exception, (void)frame, (void)registers, (void)dispatch;
    cc_frame_is_unwound();
    return ExceptionContinueSearch;
}
