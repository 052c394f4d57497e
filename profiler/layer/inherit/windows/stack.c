#include "layer/inherit/windows/stack.h"

#include <string.h>

#include "base/pattern.h"
#include "layer/inherit/birth.h"
#include "layer/inherit/notes.h"
#include "os/loader.h"
#include "os/stacks/listing.h"
#include "os/thread.h"
#include "os/windows/loading/modules.h"

enum {
    DEEPEST_WALK = 1 << 17,
    MILLISECONDS_FOR_TURN = 10000, /* the thread that has it may have been suspended */
};

typedef enum owner {
    RUNTIME, /* with managed code, and the program */
    SUPPORT, /* it acts for its caller */
    FOREIGN,
} owner;

/* The functions with which a shared C runtime ends a program that has failed. The
 * Universal CRT exports each under a second name too. */
static const char aborting[] = "abort\nraise\n_assert\n_wassert\n_amsg_exit\n"
                               "_o_abort\n_o_raise\n_o__wassert";

static cc_scene scene;
static atomic_bool is_busy;
static struct {
    const cc_registers *registers;
    size_t depth;
    owner inner;                     /* of the frame before */
    const cc_exception *unexplained; /* raised by support code, for a caller yet to come */
} walk;

bool cc_is_foreign_library(const char *path)
{
    return !cc_is_runtimes_library(path) && !cc_is_layers_library(path) &&
           !cc_is_shared_library(path);
}

static owner owner_of(uintptr_t address, cc_place *place)
{
    const cc_module *program;
    cc_modules(&program);
    if (!cc_locate(address, place) || place->base == program->base ||
        cc_is_runtimes_library(place->library))
        return RUNTIME;
    return cc_is_foreign_library(place->library) ? FOREIGN : SUPPORT;
}

/* The outermost exception is the cause of the others. But the runtime handles the app's own on the
 * same stack, and makes callbacks meanwhile: what such a callback does is its own doing. */
static bool seek_cause(const cc_native_frame *frame, void *unused)
{
    (void)unused;
    cc_place place = {0};
    owner whose = owner_of(frame->return_address, &place);
    const cc_exception *raised = walk.inner == SUPPORT ? cc_exception_raised_in(frame) : NULL;
    walk.unexplained = raised ? raised : walk.unexplained;
    if (walk.unexplained && whose != SUPPORT) {
        if (whose == FOREIGN || walk.unexplained->is_bad_call || !scene.has_foreign_frame)
            scene.exception = *walk.unexplained;
        walk.unexplained = NULL;
    }
    scene.is_aborting |=
        whose == SUPPORT && place.symbol && cc_patterns_match(aborting, place.symbol);
    scene.is_at_ctrl_c |= place.symbol && strcmp(place.symbol, "CtrlRoutine") == 0;
    scene.has_foreign_frame |= whose == FOREIGN;
    walk.inner = whose;
    return ++walk.depth < DEEPEST_WALK;
}

static bool keep_frame(const cc_native_frame *frame, void *unused)
{
    (void)unused;
    uintptr_t address = frame->return_address;
    bool is_origin =
        address == scene.exception.address && frame->stack_pointer == scene.exception.stack_pointer;
    if (is_origin)
        scene.stack.count = 0;
    if (!is_origin || !scene.exception.is_bad_call)
        cc_stack_add(&scene.stack, address - !frame->was_interrupted, frame->stack_pointer);
    scene.stack.last =
        (cc_last_frame){address, frame->stack_pointer, frame->frame_pointer, address};
    return ++walk.depth < DEEPEST_WALK;
}

static bool seek_handler(const cc_native_frame *frame, void *unused)
{
    cc_place place;
    uintptr_t address = frame->return_address;
    bool is_foreign = owner_of(address, &place) == FOREIGN;
    scene.has_foreign_frame |= is_foreign;
    scene.may_catch |= is_foreign && cc_has_exception_handler(address);
    return keep_frame(frame, unused);
}

static void walk_with(void *visit)
{
    walk.depth = 0;
    cc_each_frame_of_crash(walk.registers, *(cc_frame_visitor **)visit, NULL);
}

static void begin(const cc_registers *registers)
{
    memset(&scene, 0, sizeof scene);
    walk.registers = registers;
    walk.inner = SUPPORT;
    walk.unexplained = NULL;
}

const cc_scene *cc_survey(const cc_registers *registers)
{
    begin(registers);
    cc_attempt(walk_with, &(cc_frame_visitor *){seek_cause});
    if (walk.unexplained) /* the system's own code has raised it, on a thread of its own */
        scene.exception = *walk.unexplained;
    cc_attempt(walk_with, &(cc_frame_visitor *){keep_frame});
    return &scene;
}

const cc_scene *cc_survey_from(const cc_registers *registers)
{
    begin(registers);
    cc_attempt(walk_with, &(cc_frame_visitor *){seek_handler});
    return &scene;
}

/* All of them if `base` is 0. */
void cc_note_module_at(uintptr_t base)
{
    const cc_module *modules;
    for (size_t i = 0, count = cc_modules(&modules); i < count; i++) {
        if (!modules[i].base || (base && modules[i].base != base))
            continue;
        cc_note_long_text("module", modules[i].path);
        cc_note note = cc_note_of("at");
        cc_note_number(&note, (int64_t)modules[i].base);
        cc_note_number(&note, (int64_t)modules[i].size);
        cc_note_write(&note, cc_process_id());
    }
}

void cc_note_modules(void)
{
    cc_note_module_at(0);
}

void cc_portrait_begin(void)
{
    for (int waited = 0; atomic_exchange(&is_busy, true) && waited < MILLISECONDS_FOR_TURN;
         waited++)
        cc_sleep_milliseconds(1);
}

void cc_portrait_end(void)
{
    is_busy = false;
}
