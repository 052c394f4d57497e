/* What the two halves of libcorcheck_watch.so share. */
#pragma once

#include "layer/watch/routes.h"

extern cc_routes corcheck_routes;

/* Finds the C library's own functions, unless that has begun already. */
void cc_find_real_functions(void);
/* The part of that for functions/unsafe.h. */
void cc_find_unsafe_functions(void);

static inline void cc_show_call(const char *name, cc_caller caller)
{
    cc_onlooker *onlooker = corcheck_routes.onlooker;
    if (onlooker)
        onlooker(name, caller);
}
