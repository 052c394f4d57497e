#include "layer/watch/lock/abort.h"

#include "os/windows/threading/threads.h"

enum {
    STATUS_OF_ABORT = 3
};

void cc_abort_past_handlers(void)
{
    cc_terminate_process(STATUS_OF_ABORT);
}
