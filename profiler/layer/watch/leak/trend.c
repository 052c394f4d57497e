#include "layer/watch/leak/trend.h"

enum {
    LEAST_BYTES_PER_EVENT = 2,
    MOST_EVENTS_PER_HANDLE = 64,
    FEWEST_HANDLES = 8,
    /* Fewer blocks than this are a container's own storage, which grows in leaps. */
    MANY_BLOCKS = 64,
    MOST_ENTRIES = 4608, /* of a cache */
    SMALLEST_CHUNK = 4096,
    FEWEST_EVENTS = 128,
    PACE_MAY_RISE = 2, /* as when the machine's other work ends */
};

static uint32_t events_of(const cc_course *course)
{
    return course->events[course->count - 1] - course->events[0];
}

static int64_t gain_at(const cc_course *course, size_t sample)
{
    return course->amounts[sample] - course->amounts[0];
}

static int64_t gain_of(const cc_course *course)
{
    return gain_at(course, course->count - 1);
}

/* How far it is above the highest that it had been after so many events. */
static int64_t gain_since(const cc_course *course, uint32_t events)
{
    int64_t peak = 0;
    for (size_t i = 0; i < course->count && course->events[i] - course->events[0] <= events; i++)
        peak = gain_at(course, i) > peak ? gain_at(course, i) : peak;
    return gain_of(course) - peak;
}

static unsigned rises_of(const cc_course *course)
{
    unsigned rises = 0;
    for (size_t i = 1; i < course->count; i++)
        rises += course->amounts[i] > course->amounts[i - 1];
    return rises;
}

static bool is_sizeable(const cc_course *course)
{
    int64_t gain = gain_of(course), events = events_of(course);
    if (course->has_size)
        return gain > (course->blocks <= 2 ? course->window : 0) &&
               gain >= events * LEAST_BYTES_PER_EVENT;
    return gain >= FEWEST_HANDLES && gain * MOST_EVENTS_PER_HANDLE >= events;
}

/* As a buffer that is flushed, or an arena that is reset, from a height like its present one. */
static bool was_emptied(const cc_course *course)
{
    int64_t peak = 0;
    for (size_t i = 1; i < course->count; i++) {
        if (peak > 0 && peak >= gain_of(course) / 4 && gain_at(course, i) < peak / 2)
            return true;
        peak = gain_at(course, i) > peak ? gain_at(course, i) : peak;
    }
    return false;
}

static bool still_grows(const cc_course *course)
{
    uint32_t events = events_of(course);
    uint32_t lately = course->blocks >= MANY_BLOCKS ? events - events / 4 : events / 3;
    return gain_since(course, lately) > gain_of(course) / 16;
}

static bool exceeds_any_cache(const cc_course *course)
{
    bool is_in_chunks = course->has_size && gain_of(course) >= course->blocks * SMALLEST_CHUNK;
    return is_in_chunks || course->blocks >= MOST_ENTRIES;
}

cc_trend cc_trend_of(const cc_course *course, uint32_t bound)
{
    if (!is_sizeable(course) || was_emptied(course) || !still_grows(course))
        return CC_LEVEL;
    if (gain_of(course) >= course->plenty && rises_of(course) >= 3)
        return CC_FLOODS;
    /* Steady growth has gained a ninth of its whole in that last eighth. */
    if (events_of(course) < bound + bound / 8 || rises_of(course) < 2 ||
        gain_since(course, bound) <= gain_of(course) / 12)
        return CC_UNDECIDED;
    return exceeds_any_cache(course) ? CC_LEAKS : CC_SUSPECT;
}

cc_trend cc_final_trend_of(const cc_course *course, uint32_t bound)
{
    cc_trend trend = cc_trend_of(course, bound);
    if (trend != CC_UNDECIDED)
        return trend;
    uint32_t events = events_of(course);
    bool is_steady = events >= FEWEST_EVENTS && course->blocks >= MANY_BLOCKS &&
                     gain_since(course, events - events / 16) > gain_of(course) / 32;
    if (!is_steady)
        return CC_LEVEL;
    return course->blocks >= MOST_ENTRIES ? CC_LEAKS : CC_SUSPECT;
}

bool cc_could_be_reported(const cc_course *course, uint32_t bound, double events)
{
    double times = events / events_of(course);
    return events * PACE_MAY_RISE >= bound || (double)course->blocks * times >= MANY_BLOCKS ||
           (double)gain_of(course) * times * PACE_MAY_RISE >= (double)course->plenty;
}

uint32_t cc_most_events(uint32_t bound)
{
    return 2 * bound + bound / 8;
}

uint32_t cc_next_sample(uint32_t events, uint32_t bound)
{
    return events + 1 + (events / 8 < bound / 16 ? events / 8 : bound / 16);
}
