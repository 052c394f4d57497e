#include "layer/watch/linux/signal/stand_ins.h"

#include <stdatomic.h>

#include "base/buffer.h"

// clang-format off
#define EIGHT(each, high) \
    each(high##0) each(high##1) each(high##2) each(high##3) \
    each(high##4) each(high##5) each(high##6) each(high##7)
/* In octal. */
#define ALL(each) \
    EIGHT(each, 00) EIGHT(each, 01) EIGHT(each, 02) EIGHT(each, 03) \
    EIGHT(each, 04) EIGHT(each, 05) EIGHT(each, 06) EIGHT(each, 07)
// clang-format on

enum {
    ROOM = 64
};

static cc_stand_in stand_ins[ROOM];
static atomic_bool is_filled[ROOM];
static atomic_uint taken;

#define DEFINE(index)                                                                              \
    static void stand_in_##index(int number, siginfo_t *details, void *context)                    \
    {                                                                                              \
        stand_ins[index].behaviour(&stand_ins[index], number, details, context);                   \
    }
ALL(DEFINE)

#define LIST(index) stand_in_##index,
static cc_handler *const functions[] = {ALL(LIST)};
_Static_assert(CC_LENGTH(functions) == ROOM, "one for each");

cc_handler *cc_stand_in_for(cc_stand_in wanted)
{
    for (size_t i = 0; i < ROOM; i++) {
        const cc_stand_in *each = &stand_ins[i];
        if (is_filled[i] && each->behaviour == wanted.behaviour &&
            each->handler == wanted.handler && each->has_details == wanted.has_details &&
            each->adds_details == wanted.adds_details)
            return functions[i];
    }
    unsigned index = taken < ROOM ? taken++ : ROOM;
    if (index >= ROOM)
        return NULL;
    stand_ins[index] = wanted;
    is_filled[index] = true;
    return functions[index];
}

const cc_stand_in *cc_stand_in_at(cc_handler *function)
{
    for (size_t i = 0; i < ROOM; i++) {
        if (functions[i] == function)
            return &stand_ins[i];
    }
    return NULL;
}
