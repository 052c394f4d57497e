#include "layer/inherit/thread_notes.h"

#include "layer/inherit/notes.h"
#include "os/thread.h"

enum {
    STORED_FRAMES = 16 /* they must fit in one note */
};

CC_EXPORT const cc_informant *corcheck_informant;

static pid_t process;

void cc_portray_this_process(void)
{
    process = (pid_t)cc_process_id();
}

pid_t cc_portrayed_process(void)
{
    return process;
}

void cc_stack_add(cc_native_stack *stack, uintptr_t address, uintptr_t position)
{
    stack->count += stack->count < CC_FRAMES_KEPT;
    stack->frames[stack->count - 1].address = address;
    stack->frames[stack->count - 1].position = position;
}

void cc_note_frame(uintptr_t address, uintptr_t position)
{
    cc_note note = cc_note_of("frame");
    cc_note_number(&note, (int64_t)address);
    cc_note_number(&note, (int64_t)position);
    cc_note_write(&note, process);
}

void cc_note_frames(const cc_native_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        cc_note_frame(stack->frames[i].address, stack->frames[i].position);
}

void cc_note_fact(const char *kind, const char *text)
{
    cc_note note = cc_note_of(kind);
    cc_note_text(&note, text);
    cc_note_write(&note, process);
}

static cc_whereabouts whereabouts(void)
{
    return corcheck_informant ? corcheck_informant->whereabouts() : (cc_whereabouts){.during = ""};
}

static void note_stored_stack(const char *kind, uintptr_t lock, const uintptr_t *frames,
                              size_t count)
{
    cc_note note = cc_note_of(kind);
    cc_note_number(&note, (int64_t)lock);
    for (size_t i = 0; i < count && i < STORED_FRAMES; i++)
        cc_note_number(&note, (int64_t)frames[i]);
    cc_note_write(&note, process);
}

void cc_note_event(const char *kind, int64_t number, uint32_t thread)
{
    cc_whereabouts where = whereabouts();
    cc_note note = cc_note_of(kind);
    cc_note_number(&note, number);
    cc_note_number(&note, (int64_t)where.entry);
    cc_note_number(&note, where.thread);
    cc_note_number(&note, thread);
    cc_note_text(&note, where.during);
    cc_note_write(&note, process);
    if (where.is_after_shutdown)
        cc_note_fact("after", "Shutdown");
    if (corcheck_informant)
        corcheck_informant->tell_injected_call(note_stored_stack);
}

static void note_managed_frame(const char *name)
{
    cc_note_fact("managed", name);
}

void cc_note_managed_frames(const cc_last_frame *last)
{
    corcheck_informant->list_managed_frames(last, note_managed_frame);
}

static bool has_lock;

static void see_lock(const char *kind, uintptr_t lock, const uintptr_t *frames, size_t count)
{
    (void)kind, (void)lock, (void)frames, (void)count;
    has_lock = true;
}

/* With no layer to ask, the harness chooses. */
static bool may_be_in_subject(const cc_native_stack *stack)
{
    if (!corcheck_informant || *whereabouts().during)
        return true;
    for (size_t i = 0; i < stack->count; i++) {
        if (corcheck_informant->is_subjects_code(stack->frames[i].address))
            return true;
    }
    has_lock = false;
    corcheck_informant->list_locks(see_lock);
    return has_lock;
}

bool cc_note_thread(uint32_t thread, const char *name, const cc_native_stack *stack)
{
    if (!may_be_in_subject(stack))
        return false;
    cc_note_event("thread", 0, thread);
    cc_note_fact("name", name);
    cc_note_frames(stack);
    if (corcheck_informant)
        corcheck_informant->list_locks(note_stored_stack);
    return true;
}
