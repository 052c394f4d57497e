#include "layer/inherit/windows/roll_call.h"

#include <stdatomic.h>

#include "layer/inherit/notes_windows.h"
#include "layer/inherit/windows/stack.h"

enum {
    MOST_THREADS = 4096
};

typedef struct member {
    cc_stopped_thread thread;
    bool is_described;
    cc_last_frame last;
} member;

static atomic_bool has_begun;
static member members[MOST_THREADS], *end = members, *current;

static void enrol(const cc_stopped_thread *thread)
{
    if (end < members + MOST_THREADS)
        end++->thread = *thread;
}

static void describe(void *registers)
{
    const cc_scene *scene = cc_survey_from(registers);
    current->last = scene->stack.last;
    current->is_described = cc_note_thread(current->thread.id, current->thread.name, &scene->stack);
}

static void add_managed_frames(void *registers)
{
    (void)registers;
    cc_note note = cc_note_of("again");
    cc_note_number(&note, current->thread.id);
    cc_note_write(&note, cc_portrayed_process());
    cc_note_managed_frames(&current->last);
}

static void call_roll(void *unused)
{
    (void)unused;
    cc_stop_all_threads(enrol);
    cc_note_modules();
    for (current = members; current < end; current++)
        cc_attempt_as(current->thread.id, describe);
    /* These come last, since the runtime may wait for a lock that a stopped thread holds. */
    for (current = members; corcheck_informant && current < end; current++) {
        if (current->is_described)
            cc_attempt_as(current->thread.id, add_managed_frames);
    }
    cc_note note = cc_note_of("called");
    cc_note_write(&note, cc_portrayed_process());
}

void cc_roll_call_if_asked(void)
{
    if (!has_begun && cc_is_roll_call_asked() && !atomic_exchange(&has_begun, true)) {
        cc_portrait_begin();
        call_roll(NULL);
    }
}

void cc_roll_call(void)
{
    if (!atomic_exchange(&has_begun, true))
        cc_deputy_do(call_roll, NULL);
}
