#include "os/linux/musl/frames.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "os/linux/musl/image.h"
#include "os/linux/musl/instruction.h"

/* What is noted of a place in the code. */
enum {
    ENTRY = 1,
    LABEL = 2, /* a jump leads here */
    VISITED = 4,
};

enum {
    HALT = 0xf4 /* all that there is to __stack_chk_fail */
};

typedef struct path {
    uint32_t at;
    cc_frame_shape shape;
} path;

typedef struct survey {
    const uint8_t *code;
    uint32_t size;
    cc_frame_shape *shapes; /* for each byte */
    uint8_t *marks;
    /* Paths to follow. A call may never return, so one that runs on into a label is doubtful, and
     * waits until the jumps have had their say. */
    path *certain, *doubtful;
    size_t certain_count, doubtful_count;
} survey;

static const cc_frame_shape at_entry = {.is_known = true};

/* With no call of the C library, which the watch would see and walk the stack for. */
static long system_call(long number, uintptr_t start, size_t size)
{
    register long flags __asm__("r10") = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    register long file __asm__("r8") = -1;
    register long offset __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(start), "S"(size), "d"(PROT_READ | PROT_WRITE), "r"(flags), "r"(file),
                       "r"(offset)
                     : "rcx", "r11", "memory");
    return number;
}

static void *take_pages(size_t size)
{
    long pages = system_call(SYS_mmap, 0, size);
    return pages < 0 ? NULL : (void *)pages;
}

static void give_back(void *pages, size_t size)
{
    if (pages)
        system_call(SYS_munmap, (uintptr_t)pages, size);
}

static void mark(survey *of, uintptr_t at, uint8_t kind)
{
    if (at < of->size)
        of->marks[at] |= kind;
}

static uint32_t target_of(uint32_t at, cc_instruction it)
{
    return at + it.size + (uint32_t)it.operand;
}

/* Padding may have any length, so decoding starts afresh at each entry. */
static uint32_t next_after(const survey *of, uint32_t at, cc_instruction it)
{
    uint32_t next = at + 1;
    while (next < at + it.size && !(of->marks[next] & ENTRY))
        next++;
    return next;
}

static void find_entries_and_labels(survey *of, const cc_musl_image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++)
        mark(of, image->base + image->symbols[i].st_value - (uintptr_t)of->code, ENTRY);
    for (uint32_t at = 0; at < of->size;) {
        cc_instruction it = cc_instruction_at(of->code + at);
        if (it.effect >= CC_CALLS)
            mark(of, target_of(at, it),
                 it.effect == CC_JUMPS || it.effect == CC_BRANCHES ? LABEL : ENTRY);
        at = next_after(of, at, it);
    }
}

static cc_frame_shape grown(cc_frame_shape shape, int32_t bytes)
{
    int32_t words = shape.words + bytes / 8;
    if (bytes % 8 != 0 || words < 0 || words > CC_MOST_FRAME_WORDS)
        return (cc_frame_shape){0};
    shape.words = (unsigned)words & CC_MOST_FRAME_WORDS;
    if (words < shape.rbp)
        shape.rbp = CC_RBP_UNTOUCHED;
    return shape;
}

static cc_frame_shape shape_after(cc_frame_shape shape, cc_instruction it)
{
    if (!shape.is_known)
        return shape;
    if (shape.rbp == CC_RBP_IS_FRAME_POINTER)
        return it.effect == CC_POPS_RBP || it.effect == CC_LEAVES ? at_entry : shape;
    switch (it.effect) {
    case CC_PUSHES_RBP: /* a later push of it is an argument */
        shape = grown(shape, it.operand);
        if (shape.rbp == CC_RBP_UNTOUCHED && shape.words < CC_RBP_IS_FRAME_POINTER)
            shape.rbp = (unsigned)shape.words & CC_RBP_IS_FRAME_POINTER;
        return shape;
    case CC_GROWS_STACK:
    case CC_POPS_RBP:
        return grown(shape, it.operand);
    case CC_COPIES_RSP_TO_RBP: /* later on, it is the address of a local */
        if (shape.words == 1 && shape.rbp == 1)
            shape.rbp = CC_RBP_IS_FRAME_POINTER;
        return shape;
    case CC_LOSES_RSP:
    case CC_LEAVES:
        return (cc_frame_shape){0};
    default:
        return shape;
    }
}

static bool ends_path(cc_effect effect)
{
    return effect == CC_RETURNS || effect == CC_TRAPS || effect == CC_JUMPS ||
           effect == CC_JUMPS_INDIRECTLY;
}

static void follow(survey *of, path way)
{
    bool is_after_call = false;
    for (uint32_t start = way.at; way.at < of->size && !(of->marks[way.at] & VISITED);) {
        if (of->marks[way.at] & ENTRY && way.at != start)
            return;
        if (of->marks[way.at] & LABEL && is_after_call) {
            of->doubtful[of->doubtful_count++] = way;
            return;
        }
        cc_instruction it = cc_instruction_at(of->code + way.at);
        uint32_t next = next_after(of, way.at, it), target = target_of(way.at, it);
        of->marks[way.at] |= VISITED;
        for (; way.at < next; way.at++)
            of->shapes[way.at] = way.shape;
        way.shape = shape_after(way.shape, it);
        if ((it.effect == CC_JUMPS || it.effect == CC_BRANCHES) && target < of->size &&
            !(of->marks[target] & (ENTRY | VISITED)))
            of->certain[of->certain_count++] = (path){target, way.shape};
        bool crashes = it.effect == CC_CALLS && target < of->size && of->code[target] == HALT;
        if (ends_path(it.effect) || crashes)
            return;
        if (it.effect != CC_PADS)
            is_after_call = it.effect == CC_CALLS || it.effect == CC_CALLS_INDIRECTLY;
    }
}

static void follow_all(survey *of)
{
    while (of->certain_count + of->doubtful_count > 0)
        follow(of, of->certain_count > 0 ? of->certain[--of->certain_count]
                                         : of->doubtful[--of->doubtful_count]);
}

/* What no path has reached is a case of the last switch, or a function that only data points to.
 * The code that a passed-over place runs on into is passed over with it. */
static void follow_the_rest(survey *of, uint8_t passed_over)
{
    cc_frame_shape presumed = at_entry;
    bool is_run_into = false;
    for (uint32_t at = 0; at < of->size;) {
        cc_instruction it = cc_instruction_at(of->code + at);
        if (of->marks[at] & ENTRY)
            presumed = at_entry;
        if (!(of->marks[at] & passed_over) && it.effect != CC_PADS && !is_run_into) {
            follow(of, (path){at, presumed});
            follow_all(of);
        }
        if (it.effect == CC_JUMPS_INDIRECTLY && of->shapes[at].bits != at_entry.bits)
            presumed = of->shapes[at];
        if (it.effect != CC_PADS)
            is_run_into = !(of->marks[at] & VISITED) && !ends_path(it.effect);
        at = next_after(of, at, it);
    }
}

static size_t size_of_shapes(const cc_musl_image *image)
{
    return image->code_size * sizeof(cc_frame_shape);
}

static cc_frame_shape *surveyed(const cc_musl_image *image)
{
    size_t bytes = image->code_size, scratch_size = bytes * (2 * sizeof(path) + 1);
    cc_frame_shape *shapes = take_pages(size_of_shapes(image));
    path *scratch = shapes ? take_pages(scratch_size) : NULL;
    if (!scratch) {
        give_back(shapes, size_of_shapes(image));
        return NULL;
    }
    survey of = {image->code, (uint32_t)bytes - CC_LONGEST_INSTRUCTION,
                 shapes,      (uint8_t *)(scratch + 2 * bytes),
                 scratch,     scratch + bytes,
                 0,           0};
    find_entries_and_labels(&of, image);
    for (uint32_t at = 0; at < of.size; at++) {
        if (of.marks[at] & ENTRY)
            of.certain[of.certain_count++] = (path){at, at_entry};
    }
    follow_all(&of);
    follow_the_rest(&of, VISITED | LABEL);
    follow_the_rest(&of, VISITED);
    give_back(scratch, scratch_size);
    return shapes;
}

cc_frame_shape cc_musl_frame_at(uintptr_t address)
{
    static cc_frame_shape *_Atomic shapes;
    cc_musl_image image = cc_musl();
    uintptr_t at = address - (uintptr_t)image.code;
    if (at >= image.code_size)
        return (cc_frame_shape){0};
    /* Nobody waits for another thread's survey, since that thread may be stopped. */
    if (!shapes) {
        cc_frame_shape *own = surveyed(&image);
        if (!atomic_compare_exchange_strong(&shapes, &(cc_frame_shape *){NULL}, own))
            give_back(own, size_of_shapes(&image));
    }
    return shapes ? shapes[at] : (cc_frame_shape){0};
}
