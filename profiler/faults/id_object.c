/* Objects kept across a collection, and the handles that should have held them. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/visit.h"
#include "reference/settings.h"

#define ALLOCATIONS                                                                                \
    (COR_PRF_MONITOR_OBJECT_ALLOCATED | COR_PRF_ENABLE_OBJECT_ALLOCATED | COR_PRF_HIGH_BASIC_GC)

enum {
    WEAK_HANDLE = 1,
    STRONG_HANDLE = 2,
    MOST_SAMPLES = 256,
    SAMPLING_INTERVAL = 512
};

/* ObjectIDs; in the near miss, weak handles. */
static atomic_uintptr_t samples[MOST_SAMPLES];

static void keep_sample(size_t slot, ObjectID object)
{
    uintptr_t sample = object;
    if (!cc_info() ||
        (cc_near_miss && FAILED(CC_CALL(cc_runtime, CreateHandle, object, WEAK_HANDLE, &sample))))
        return;
    uintptr_t replaced = atomic_exchange(&samples[slot], sample);
    if (cc_near_miss && replaced)
        CC_CALL(cc_runtime, DestroyHandle, replaced);
}

static HRESULT sample_at_intervals(ICorProfilerCallback11 *self, ObjectID object, ClassID class)
{
    (void)self, (void)class;
    static atomic_size_t allocations;
    size_t number = allocations++;
    if (number % SAMPLING_INTERVAL == 0)
        keep_sample(number / SAMPLING_INTERVAL % MOST_SAMPLES, object);
    return S_OK;
}

static HRESULT sample_the_first(ICorProfilerCallback11 *self, ObjectID object, ClassID class)
{
    (void)self, (void)class;
    static atomic_size_t allocations;
    size_t number = allocations++;
    if (number < MOST_SAMPLES)
        keep_sample(number, object);
    return S_OK;
}

static bool hold(ObjectID object, ObjectHandleID *handle)
{
    return cc_fault_strikes() &&
           SUCCEEDED(CC_CALL(cc_runtime, CreateHandle, object, STRONG_HANDLE, handle));
}

static void use_samples(void (*use)(ObjectID))
{
    for (size_t i = 0; i < MOST_SAMPLES; i++) {
        uintptr_t sample = samples[i];
        if (!sample || !cc_fault_strikes())
            continue;
        ObjectID object = sample;
        if (cc_near_miss && FAILED(CC_CALL(cc_runtime, GetObjectIDFromHandle, sample, &object)))
            continue;
        if (object)
            use(object);
    }
}

/* CreateHandle does not read the object, so the app outlives a stale address. */
static void hold_briefly(ObjectID object)
{
    ObjectHandleID held;
    if (hold(object, &held))
        CC_CALL(cc_runtime, DestroyHandle, held);
}

static HRESULT hold_samples_too_late(ICorProfilerCallback11 *self)
{
    (void)self;
    use_samples(hold_briefly);
    return S_OK;
}

static void ask_age(ObjectID object)
{
    COR_PRF_GC_GENERATION_RANGE range;
    CC_CALL(cc_runtime, GetObjectGeneration, object, &range);
}

static HRESULT ask_ages_too_late(ICorProfilerCallback11 *self)
{
    (void)self;
    use_samples(ask_age);
    return S_OK;
}

static bool ignore_moves(void)
{
    cc_settings.mask &= ~COR_PRF_MONITOR_GC;
    return true;
}

static atomic_uintptr_t moved;

static void measure(ObjectID object)
{
    uintptr_t size;
    if (object && cc_fault_strikes())
        CC_CALL(cc_runtime, GetObjectSize2, object, &size);
}

static HRESULT measure_while_moving(ICorProfilerCallback11 *self, uint32_t count,
                                    const ObjectID *old_starts, const ObjectID *new_starts,
                                    const uintptr_t *lengths)
{
    (void)self, (void)old_starts, (void)lengths;
    if (count > 0 && cc_near_miss)
        moved = new_starts[count - 1];
    else if (count > 0)
        measure(new_starts[count - 1]);
    return S_OK;
}

static HRESULT measure_once_moved(ICorProfilerCallback11 *self)
{
    (void)self;
    measure(atomic_exchange(&moved, 0));
    return S_OK;
}

static HRESULT read_destroyed_handle(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    ObjectHandleID handle;
    if (!hold(exception, &handle))
        return S_OK;
    if (!cc_near_miss)
        CC_CALL(cc_runtime, DestroyHandle, handle);
    CC_CALL(cc_runtime, GetObjectIDFromHandle, handle, &exception);
    if (cc_near_miss)
        CC_CALL(cc_runtime, DestroyHandle, handle);
    return S_OK;
}

static HRESULT destroy_handle_twice(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    ObjectHandleID handle;
    if (!hold(exception, &handle))
        return S_OK;
    CC_CALL(cc_runtime, DestroyHandle, handle);
    /* The runtime gives the same slot out again, so the near miss destroys one value twice too. */
    if (!cc_near_miss || hold(exception, &handle))
        CC_CALL(cc_runtime, DestroyHandle, handle);
    return S_OK;
}

static const cc_fault faults[] = {
    {"use-freed-object", ALLOCATIONS, .on.ObjectAllocated = sample_at_intervals,
     .on.GarbageCollectionFinished = hold_samples_too_late},
    {"keep-object-across-gc", ALLOCATIONS, .install = ignore_moves,
     .on.ObjectAllocated = sample_the_first, .on.GarbageCollectionFinished = hold_samples_too_late},
    {"ask-generation-of-stale-object", ALLOCATIONS, .on.ObjectAllocated = sample_the_first,
     .on.GarbageCollectionFinished = ask_ages_too_late},
    {"inspect-moving-object", COR_PRF_MONITOR_GC, .on.MovedReferences2 = measure_while_moving,
     .on.GarbageCollectionFinished = measure_once_moved},
    {"use-destroyed-handle", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = read_destroyed_handle},
    {"destroy-handle-twice", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = destroy_handle_twice},
    {0},
};
CC_REGISTER_FAULTS(faults)
