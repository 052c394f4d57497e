/* IDs whose addresses were those of dead ones, learnt only from an enumerator. */
#include "tests/subjects/observer/observer.h"

#include <pthread.h>

static pthread_mutex_t enumerating = PTHREAD_MUTEX_INITIALIZER;
static unsigned refused, rounds;

/* Every other round takes its IDs without asking how many came, as COM allows for one item. */
static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID object)
{
    (void)self, (void)object;
    ICorProfilerFunctionEnum *functions;
    pthread_mutex_lock(&enumerating);
    if (CC_CALL(info, EnumJITedFunctions, &functions) == S_OK) {
        uint32_t count, *counted = rounds++ % 2 ? NULL : &count;
        for (COR_PRF_FUNCTION each; CC_CALL(functions, Next, 1, &each, counted) == S_OK;) {
            BOOL dynamic;
            refused += CC_CALL(info, IsFunctionDynamic, each.function, &dynamic) == E_INVALIDARG;
        }
        CC_RELEASE(functions);
    }
    pthread_mutex_unlock(&enumerating);
    return S_OK;
}

static void define(ICorProfilerCallback11Vtbl *callbacks)
{
    callbacks->ExceptionThrown = exception_thrown;
}

static void shut_down(void)
{
    pthread_mutex_lock(&enumerating);
    see("reuse several=%d refused=%u", rounds > 2, refused);
    pthread_mutex_unlock(&enumerating);
}

const topic reuse_topic = {"reuse", COR_PRF_MONITOR_EXCEPTIONS, define, .shutdown = shut_down};
