#include "layer/watch/stacks/managed_frames.h"

#include "layer/core/part.h"
#include "log/describe.h"
#include "log/visit.h"
#include "os/monitor.h"

enum {
    MOST_FRAMES = 32
};

/* What the runtime reads of its CONTEXT, as indexes of 64-bit words. */
enum {
#if defined(__x86_64__)
    FLAGS_WORD = 6,
    FLAGS = 0x100003,
    STACK_POINTER = 19,
    FRAME_POINTER = 20,
    PROGRAM_COUNTER = 31,
    LINK = 0, /* there is none, and this word is scratch space */
#else
    FLAGS_WORD = 0,
    FLAGS = 0x400003,
    FRAME_POINTER = 30,
    LINK = 31,
    STACK_POINTER = 32,
    PROGRAM_COUNTER = 33,
#endif
    CONTEXT_WORDS = 512, /* more than any version has */
};

typedef struct walk {
    FunctionID functions[MOST_FRAMES];
    size_t count, named;
    cc_name_listener *listener;
} walk;

static ICorProfilerInfo12 *runtime;

static HRESULT add_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                         const uint8_t *registers, void *context)
{
    (void)ip, (void)frame, (void)size, (void)registers;
    walk *frames = context;
    if (function != 0)
        frames->functions[frames->count++] = function;
    return frames->count < MOST_FRAMES ? S_OK : S_FALSE;
}

/* In a direct hook, or in managed code, the runtime has no record of where the thread left off. */
static void find_frames(const cc_last_frame *last, walk *frames)
{
    FunctionID innermost = 0;
    if (FAILED(CC_CALL(runtime, GetFunctionFromIP, last->address, &innermost)))
        innermost = 0;
    _Alignas(64) uint64_t seed[CONTEXT_WORDS] = {
        [FLAGS_WORD] = FLAGS,
        [STACK_POINTER] = last->stack_pointer,
        [FRAME_POINTER] = last->frame_pointer,
        [LINK] = last->link,
        [PROGRAM_COUNTER] = last->address,
    };
    if (innermost)
        CC_CALL(runtime, DoStackSnapshot, 0, add_frame, 0, frames, (uint8_t *)seed, sizeof seed);
    if (frames->count == 0)
        CC_CALL(runtime, DoStackSnapshot, 0, add_frame, 0, frames, NULL, 0);
    if (frames->count == 0 && innermost)
        frames->functions[frames->count++] = innermost;
}

static bool name_next(walk *frames)
{
    cc_description description = {0};
    if (!cc_describe(CC_ID_FUNCTION, frames->functions[frames->named], &description))
        return false;
    frames->listener(cc_buffer_text(&description.name));
    frames->named++;
    return true;
}

static void *name_the_rest(void *context)
{
    walk *frames = context;
    cc_visit_begin(0);
    while (frames->named < frames->count) {
        if (!name_next(frames)) {
            frames->listener("?");
            frames->named++;
        }
    }
    return NULL;
}

void cc_list_managed_frames(const cc_last_frame *last, cc_name_listener *listener)
{
    uint32_t low, high;
    if (!runtime || FAILED(CC_CALL(runtime, GetEventMask2, &low, &high)))
        return;
    if (!(low & COR_PRF_ENABLE_STACK_SNAPSHOT))
        CC_CALL(runtime, SetEventMask2, low | (uint32_t)COR_PRF_ENABLE_STACK_SNAPSHOT, high);
    walk frames = {.listener = listener};
    find_frames(last, &frames);

    cc_info_open(runtime); /* which Shutdown may have closed */
    cc_visit_begin(0);
    while (frames.named < frames.count && name_next(&frames)) {
    }
    /* Outside a callback, the runtime gives metadata only to a thread that it does not know. */
    if (frames.named < frames.count)
        cc_call_on_new_thread(name_the_rest, &frames);
}

static void keep_runtime(cc_call *callback)
{
    (void)callback;
    runtime = cc_info();
}

static void drop_runtime(bool still_mapped)
{
    (void)still_mapped;
    runtime = NULL;
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, keep_runtime, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .detach_finished = drop_runtime)
