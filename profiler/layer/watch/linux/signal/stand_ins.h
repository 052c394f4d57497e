/* Functions that the layer puts in the place of signal handlers. Each stands for one handler for as
 * long as the process lasts, since anybody may have saved its address. Safe in a signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef void cc_handler(int number, siginfo_t *details, void *context);

typedef struct cc_stand_in cc_stand_in;
typedef void cc_behaviour(const cc_stand_in *self, int number, siginfo_t *details, void *context);

struct cc_stand_in {
    cc_behaviour *behaviour; /* what a call of it does */
    cc_handler *handler;     /* one that takes a single argument ignores the other two */
    bool has_details;        /* it is installed with SA_SIGINFO */
    bool adds_details;       /* and its handler was not */
};

/* Null if there is no room for another. */
cc_handler *cc_stand_in_for(cc_stand_in wanted);
/* Null if the function is no stand-in. */
const cc_stand_in *cc_stand_in_at(cc_handler *function);
