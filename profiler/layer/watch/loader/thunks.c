#include "layer/watch/loader/thunks.h"

#include "os/stacks/libraries.h"
#include "os/thread.h"

// clang-format off
#define EIGHT(each, high) \
    each(high##0) each(high##1) each(high##2) each(high##3) \
    each(high##4) each(high##5) each(high##6) each(high##7)
#define SIXTY_FOUR(each, high) \
    EIGHT(each, high##0) EIGHT(each, high##1) EIGHT(each, high##2) EIGHT(each, high##3) \
    EIGHT(each, high##4) EIGHT(each, high##5) EIGHT(each, high##6) EIGHT(each, high##7)
/* In octal. */
#define ALL(each) \
    SIXTY_FOUR(each, 000) SIXTY_FOUR(each, 001) SIXTY_FOUR(each, 002) SIXTY_FOUR(each, 003) \
    SIXTY_FOUR(each, 004) SIXTY_FOUR(each, 005) SIXTY_FOUR(each, 006) SIXTY_FOUR(each, 007) \
    SIXTY_FOUR(each, 010) SIXTY_FOUR(each, 011) SIXTY_FOUR(each, 012) SIXTY_FOUR(each, 013)
// clang-format on

#define PARAMETERS                                                                                 \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,     \
        uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k, uintptr_t l, uintptr_t m
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m

typedef intptr_t any_method(PARAMETERS);

enum {
    ROOM = 768
};

static cc_lock making = CC_LOCK_INITIALIZER;
static cc_thunk thunks[ROOM];
static uintptr_t offsets[ROOM]; /* of their functions, which stay when a library is loaded again */
static atomic_uint taken;
static bool ran_out;

/* The number is a double so that it travels in a register of its own, and each thunk is a jump.
 * Windows passes it on the stack, so there a thunk copies the arguments and calls. */
__attribute__((noinline)) static intptr_t enter(PARAMETERS, double number)
{
    const cc_thunk *thunk = &thunks[(size_t)number];
    cc_thunk_call call = {{ARGUMENTS}};
    return thunk->behaviour(thunk, &call);
}

#define DEFINE(number)                                                                             \
    static intptr_t thunk_##number(PARAMETERS)                                                     \
    {                                                                                              \
        return enter(ARGUMENTS, number);                                                           \
    }
ALL(DEFINE)

#define LIST(number) thunk_##number,
static any_method *const codes[] = {ALL(LIST)};
_Static_assert(CC_LENGTH(codes) == ROOM, "one for each");

uintptr_t cc_without_thunk(uintptr_t code)
{
    for (unsigned number = 0; number < taken; number++) {
        if ((uintptr_t)codes[number] == code)
            return thunks[number].function;
    }
    return code;
}

uintptr_t cc_thunk_for(cc_thunk wanted)
{
    if (cc_without_thunk(wanted.function) != wanted.function)
        return wanted.function;
    uintptr_t offset = wanted.function - cc_libraries[wanted.library].base;
    cc_lock_take(&making);
    unsigned number = 0;
    while (number < taken &&
           !(thunks[number].behaviour == wanted.behaviour &&
             thunks[number].library == wanted.library && offsets[number] == offset))
        number++;
    if (number < ROOM) {
        thunks[number] = wanted;
        offsets[number] = offset;
        taken += number == taken;
    }
    ran_out |= number == ROOM;
    cc_lock_drop(&making);
    return number < ROOM ? (uintptr_t)codes[number] : wanted.function;
}

bool cc_thunks_ran_out(void)
{
    return ran_out;
}

intptr_t cc_thunk_forward(const cc_thunk *thunk, const cc_thunk_call *call)
{
    const uintptr_t *a = call->arguments;
    return ((any_method *)thunk->function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                           a[9], a[10], a[11], a[12]);
}
