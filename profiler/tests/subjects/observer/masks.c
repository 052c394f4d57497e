/* The mask as it reads back, and which callbacks come. */
#include "tests/subjects/observer/observer.h"

#include <stdatomic.h>

#include "base/buffer.h"

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIRST_FIFTY(X) TEN(X, ) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4)
#define SLOTS(X) FIRST_FIFTY(X) TEN(X, 5) TEN(X, 6) TEN(X, 7) TEN(X, 8) TEN(X, 9)

typedef HRESULT any_callback(void);

static atomic_bool called[sizeof(ICorProfilerCallback11Vtbl) / sizeof(any_callback *)];

static HRESULT note(size_t slot)
{
    if (slot < CC_LENGTH(called))
        called[slot] = true;
    return S_OK;
}

#define DEFINE_SLOT(slot)                                                                          \
    static HRESULT on_##slot(void)                                                                 \
    {                                                                                              \
        return note(slot);                                                                         \
    }
SLOTS(DEFINE_SLOT)

static void define(ICorProfilerCallback11Vtbl *callbacks)
{
#define NAME_SLOT(slot) on_##slot,
    static any_callback *const slots[] = {SLOTS(NAME_SLOT)};
    _Static_assert(sizeof slots >= sizeof *callbacks, "one for each callback");
    size_t start = sizeof(IUnknownVtbl);
    memcpy((char *)callbacks + start, (const char *)slots + start, sizeof *callbacks - start);
}

static void see_mask(void)
{
    uint32_t only = 1, low = 1, high = 1;
    CC_CALL(info, GetEventMask, &only);
    CC_CALL(info, GetEventMask2, &low, &high);
    see("mask %#x, or %#x and %#x", only, low, high);
}

static void initialize(void)
{
    uint32_t low, high;
    see_mask();
    CC_CALL(info, GetEventMask2, &low, &high);
    SEE(info, SetEventMask2, COR_PRF_MONITOR_THREADS, COR_PRF_HIGH_BASIC_GC >> 32);
    see_mask();
    SEE(info, SetEventMask, COR_PRF_MONITOR_MODULE_LOADS);
    see_mask();
    SEE(info, SetEventMask2, low, high);
    see_mask();
}

static void shut_down(void)
{
    /* The runtime keeps the bounds only for a profiler that watches collections. */
    uint32_t count;
    SEE(info, GetGenerationBounds, 0, &count, NULL);
    for (size_t slot = 0; slot < CC_LENGTH(called); slot++) {
        if (called[slot])
            see("called %zu", slot);
    }
}

const topic masks_topic = {"masks", 0, define, initialize, NULL, shut_down};
