/* The witness stands before every handler of a crash's signal, and in the place of the default
 * action. The handlers run as they would have, and sigaction() shows nobody a difference. */
#pragma once

#include <signal.h>

/* Call it just before the runtime installs its handlers. The runtime keeps the faults that it turns
 * into exceptions, and passes on to the earlier handler only those that are fatal. */
void cc_handlers_watch(void);
/* Does what sigaction() does. */
int cc_handlers_change(int number, const struct sigaction *action, struct sigaction *earlier);
