/* Seeded delays, as when a thread loses the processor.
 *
 * Whether a thread is delayed depends only on the seed, the method, and how often that method has
 * come, so neither addresses nor other methods' traffic change it. */
#include "layer/inject/injector.h"
#include "layer/state/hold.h"

enum {
    LONGEST_DELAY_MICROSECONDS = 2000,
    STALL_MICROSECONDS = 400000,
    EARLY_CALLS = 8, /* of which a quarter are delayed; after them, ever fewer */
    POINTS = CC_CALLBACK_LEAVES + 1,
};

static uint64_t seed;

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t state, uint64_t value)
{
    uint64_t bits = state + (value + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static bool is_from_subjects_thread(cc_point point, const cc_call *call)
{
    return point == CC_REQUEST_ARRIVES && !cc_is_reference_call(call) && cc_is_subjects_thread();
}

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "delay"};
    if (is_from_subjects_thread(point, call))
        cc_count_opening(&openings, call->activity);
}

/* The subject's own threads are what it is likeliest to think quick. Of an even seed and the next,
 * exactly one stalls the first call of each method. */
static void stall(const cc_call *request)
{
    static atomic_bool seen[CC_METHOD_COUNT];
    if (atomic_exchange(&seen[request->activity], true) ||
        (mix(seed / 2, request->activity) + seed) % 2 != 0)
        return;
    cc_inject_fired("the profiler's thread stalled for %d ms before its first %s",
                    STALL_MICROSECONDS / 1000, cc_call_name(request));
    cc_hold_for(STALL_MICROSECONDS);
}

static void delay(cc_point point, const cc_call *call)
{
    static _Atomic uint64_t calls[POINTS][CC_METHOD_COUNT];
    uint64_t number = calls[point][call->activity]++;
    uint64_t dice = mix(mix(mix(seed, point), call->activity), number);
    if ((dice >> 16) % (number < EARLY_CALLS ? EARLY_CALLS : number) >= EARLY_CALLS / 4)
        return;
    cc_inject_fired("delays of up to %d ms around callbacks and API calls",
                    LONGEST_DELAY_MICROSECONDS / 1000);
    cc_hold_for((uint16_t)dice % LONGEST_DELAY_MICROSECONDS);
}

static void at(cc_point point, cc_call *call)
{
    if (!cc_may_hold())
        return;
    if (is_from_subjects_thread(point, call))
        stall(call);
    if (point == CC_REQUEST_ARRIVES || point == CC_REQUEST_LEAVES || point == CC_CALLBACK_ENTERS ||
        point == CC_CALLBACK_RETURNED)
        delay(point, call);
}

static bool start(void)
{
    seed = cc_plan_number("seed");
    return true;
}

CC_REGISTER_INJECTOR("delay", start, .at = at, .note_opening = note_opening)
