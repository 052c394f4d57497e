/* Checks and unpacks a packed window, as packed.h declares. */
#include "trace/packed.h"

static uint32_t length_of(uint32_t repeat)
{
    return repeat >> CC_TAG_BITS & CC_LONGEST_REPEAT;
}

static uint32_t distance_of(uint32_t repeat)
{
    return repeat >> CC_REPEAT_DISTANCE_SHIFT;
}

static size_t words_in_group(uint32_t width)
{
    return 1 + (size_t)width * CC_TIMES_IN_GROUP / sizeof(uint32_t);
}

static bool records_fit(const cc_packed *packed)
{
    uint64_t at = 0, calls = 0;
    while (at + 1 < packed->record_words && (packed->words[at + 1] & CC_TAG_MASK) == 0) {
        calls += packed->words[at];
        at += 1 + (packed->words[at + 1] >> CC_RECORD_WORDS_SHIFT);
    }
    return at == packed->record_words && calls <= packed->calls;
}

static bool steps_fit(const cc_packed *packed, uint32_t last_symbol)
{
    const uint32_t *steps = packed->words + packed->record_words;
    uint64_t calls = 0;
    for (size_t i = 0; i < packed->step_words; i++) {
        bool is_call = steps[i] & CC_TAG_MASK;
        if (is_call ? steps[i] >> CC_TAG_BITS > last_symbol
                    : distance_of(steps[i]) == 0 || distance_of(steps[i]) > calls)
            return false;
        calls += is_call ? 1 : length_of(steps[i]);
    }
    return calls == packed->calls;
}

static bool times_fit(const cc_packed *packed, bool timed)
{
    const uint32_t *times = packed->words + packed->record_words + packed->step_words;
    size_t at = 0;
    for (size_t call = 0; timed && call < packed->calls; call += CC_TIMES_IN_GROUP) {
        if (at >= packed->time_words || (times[at] != 1 && times[at] != 2 && times[at] != 4))
            return false;
        at += words_in_group(times[at]);
    }
    return at == packed->time_words;
}

const char *cc_packed_problem(const cc_packed *packed, size_t size, bool timed,
                              uint32_t last_symbol)
{
    if (size < sizeof *packed || size != cc_packed_size(packed))
        return "packed events of impossible length";
    if (packed->check != cc_packed_check(packed))
        return "packed events with a wrong checksum";
    bool fits = packed->calls <= CC_WINDOW_WORDS / (timed ? 2 : 1) && records_fit(packed) &&
                steps_fit(packed, last_symbol) && times_fit(packed, timed);
    return fits ? NULL : "packed events that do not add up";
}

/* `step` is the words of one call. */
static void unpack_steps(const cc_packed *packed, size_t step, uint32_t *out)
{
    const uint32_t *steps = packed->words + packed->record_words;
    for (size_t i = 0; i < packed->step_words; i++) {
        if (steps[i] & CC_TAG_MASK) {
            *out = steps[i];
            out += step;
            continue;
        }
        /* A repeat may reach into its own calls. */
        const uint32_t *earlier = out - step * distance_of(steps[i]);
        for (uint32_t left = length_of(steps[i]); left > 0; left--, out += step, earlier += step)
            *out = *earlier;
    }
}

static void unpack_times(const cc_packed *packed, uint32_t *calls)
{
    const uint32_t *group = packed->words + packed->record_words + packed->step_words;
    uint32_t time = 0;
    for (size_t call = 0; call < packed->calls; call++) {
        size_t place = call % CC_TIMES_IN_GROUP;
        if (place == 0 && call > 0)
            group += words_in_group(*group);
        size_t bit = place * *group * 8;
        time += group[1 + bit / 32] >> bit % 32 & UINT32_MAX >> (32 - *group * 8);
        calls[2 * call + 1] = time;
    }
}

void cc_unpack_calls(const cc_packed *packed, bool timed, uint32_t *calls)
{
    unpack_steps(packed, timed ? 2 : 1, calls);
    if (timed)
        unpack_times(packed, calls);
}
