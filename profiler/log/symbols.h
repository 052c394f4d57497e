/* The symbol for each live ID. The runtime is asked for a name once, and after that a look-up
 * takes no lock. IDs are addresses and are reused, so each is forgotten when it dies. */
#pragma once

#include "log/describe.h"

/* Where a callback stands in an ID's life; the API table says it for each parameter. */
typedef enum cc_life {
    CC_LIVE,
    CC_EARLY, /* gets a symbol now and its name when it is born */
    CC_BORN,
    CC_DEAD,
} cc_life;

/* 0 for a null ID. */
uint32_t cc_symbol(cc_id_kind kind, uintptr_t id, cc_life life);
/* For a detach, after which IDs die unseen. No other thread may be using a symbol or a module. */
void cc_symbols_forget_all(void);
/* A new symbol with this name. */
uint32_t cc_symbol_for(const cc_description *description);

/* The symbol of the object's class; 0 if the runtime will not say in this callback. */
uint32_t cc_symbol_of_object(ObjectID object);
/* The symbol of the class of the object that the handle was created for. */
uint32_t cc_symbol_of_handle(GCHandleID handle, cc_life life, ObjectID object);
