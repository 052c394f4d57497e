#include "os/stacks/signal_stack.h"

/* An exception's handler runs on the thread's own stack. */
void cc_call_with_room(void (*work)(void *argument), void *argument)
{
    work(argument);
}
