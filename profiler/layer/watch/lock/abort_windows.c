#include "layer/watch/lock/abort.h"

#include "os/hosting.h"

enum {
    STATUS_OF_ABORT = 3
};

void cc_abort_past_handlers(void)
{
    cc_end_at_once(STATUS_OF_ABORT);
}
