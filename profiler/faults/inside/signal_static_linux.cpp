#include "faults/inside/signal_static_linux.h"

#include <unistd.h>

int cc_cached_process_id(void)
{
    static const int id = getpid();
    return id;
}
