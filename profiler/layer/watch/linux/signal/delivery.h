/* What the two kinds of stand-in do, and the rule signal.errno. */
#pragma once

#include "layer/watch/linux/signal/stand_ins.h"

/* For a handler of the subject's, which the kernel or another handler calls. */
cc_behaviour cc_deliver;
/* For another's handler, which the subject calls. What happens there is not the subject's doing. */
cc_behaviour cc_relay;

/* A forked child is not watched: the layer's locks may be held by threads that it lacks. */
void cc_deliveries_stop(void);
bool cc_are_deliveries_stopped(void);
