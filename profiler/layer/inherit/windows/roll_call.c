#include "layer/inherit/windows/roll_call.h"

#include <string.h>

#include "layer/inherit/windows/notes_file.h"
#include "layer/inherit/windows/stack.h"
#include "os/tasks.h"
#include "os/thread.h"

typedef struct member {
    uint32_t id;
    char name[64];
    bool is_described;
    cc_last_frame last;
} member;

static atomic_bool has_begun;
static member *current;

/* With their names, which take the heap. */
static cc_buffer list_members(void)
{
    cc_buffer ids = cc_list_threads(), members = {0};
    for (size_t i = 0; i < ids.size / sizeof(uint32_t); i++) {
        member each = {CC_ITEMS(&ids, uint32_t)[i], .name = ""};
        cc_buffer name = {0};
        cc_append_thread_name(&name, each.id);
        strncpy(each.name, cc_buffer_text(&name), sizeof each.name - 1);
        cc_buffer_free(&name);
        cc_buffer_append(&members, &each, sizeof each);
    }
    cc_buffer_free(&ids);
    return members;
}

static void describe(void *registers)
{
    const cc_scene *scene = cc_survey_from(registers);
    current->last = scene->stack.last;
    current->is_described = cc_note_thread(current->id, current->name, &scene->stack);
}

static void add_managed_frames(void *registers)
{
    (void)registers;
    cc_note note = cc_note_of("again");
    cc_note_number(&note, current->id);
    cc_note_write(&note, cc_portrayed_process());
    cc_note_managed_frames(&current->last);
}

static void call_roll(void *unused)
{
    (void)unused;
    static cc_buffer members;
    members = list_members();
    member *first = CC_ITEMS(&members, member), *end = first + members.size / sizeof *first;
    for (current = first; current < end; current++)
        cc_stop_thread(current->id);
    cc_note_modules();
    for (current = first; current < end; current++)
        cc_attempt_as(current->id, describe);
    /* These come last, since the runtime may wait for a lock that a stopped thread holds. */
    for (current = first; corcheck_informant && current < end; current++) {
        if (current->is_described)
            cc_attempt_as(current->id, add_managed_frames);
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
