#include <stdio.h>

#include "layer/state/handlers.h"
#include "os/linux/signal_handlers.h"

size_t cc_handlers_in(cc_code_range code, cc_handler found[CC_MOST_HANDLERS_LISTED])
{
    size_t count = 0;
    for (int number = 0; count < CC_MOST_HANDLERS_LISTED; count++) {
        number = cc_signal_handled_in(code, number, &found[count].function);
        if (number == 0)
            break;
        (void)snprintf(found[count].name, sizeof found->name, "handler for signal %d", number);
    }
    return count;
}
