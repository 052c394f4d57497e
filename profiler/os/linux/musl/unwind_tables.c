/* Where our copy of libgcc's unwinder finds the description of a frame. The copy is linked in and
 * hidden, so the app and the subject unwind as they would without us.
 *
 * libgcc's own search would find nothing for musl's functions. It also takes the loader's lock,
 * which a signal handler's thread may hold. */
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stddef.h>

#include "os/linux/musl/frames.h"
#include "os/linux/musl/image.h"

enum {
    MOST_OBJECTS = 1024,
    /* DWARF's numbers. */
    RBP = 6,
    RSP = 7,
    RETURN_ADDRESS = 16,
    DEFINE_CFA = 0x0c,
    SAVED_AT = 0x80,
    MINUS_EIGHT = 0x78,
    FOUR_BYTES = 0x03,
    FOUR_BYTES_FROM_INDEX = 0x3b,
};

/* .eh_frame_hdr, as every linker writes it. */
typedef struct unwind_index {
    uint8_t version, encoding_of_start, encoding_of_count, encoding_of_rows;
    int32_t start;
    uint32_t count;
    struct {
        int32_t function, description;
    } rows[];
} unwind_index;

/* musl never unloads a library, so each keeps its place, and all who fill that in agree. */
static struct {
    _Atomic uintptr_t start, end;
    const unwind_index *_Atomic index;
} objects[MOST_OBJECTS];
static _Atomic unsigned long long loads_listed = ULLONG_MAX;

typedef struct listing {
    size_t count;
    unsigned long long loads;
} listing;

static int list_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    listing *list = context;
    /* The loader takes its lock only on the way to the second object. */
    if (list->count == 0)
        list->loads = object->dlpi_adds;
    if (list->loads == loads_listed || list->count == MOST_OBJECTS || cc_musl_is_loading())
        return 1;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t from = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            objects[list->count].index = (const unwind_index *)from;
        if (segment->p_type == PT_LOAD) {
            start = from < start ? from : start;
            end = from + segment->p_memsz;
        }
    }
    objects[list->count].start = start;
    objects[list->count++].end = end;
    return 0;
}

/* As a constructor, so that a first walk during a dlopen has a list too. */
__attribute__((constructor)) static void list_objects(void)
{
    /* Past the watch, which would take this for a call of the subject's signal handler. */
    static __typeof__(dl_iterate_phdr) *_Atomic real;
    if (!real)
        real = (__typeof__(dl_iterate_phdr) *)cc_musl_function("dl_iterate_phdr");
    __typeof__(dl_iterate_phdr) *iterate = real;
    listing list = {0};
    if (iterate(list_object, &list) == 0)
        loads_listed = list.loads;
}

static const unwind_index *index_for(uintptr_t address)
{
    list_objects();
    for (size_t i = 0; i < MOST_OBJECTS && objects[i].end != 0; i++) {
        if (objects[i].start <= address && address < objects[i].end)
            return objects[i].index;
    }
    return NULL;
}

static const void *look_up(uintptr_t address, uintptr_t *function)
{
    const unwind_index *index = index_for(address);
    if (!index || index->encoding_of_count != FOUR_BYTES ||
        index->encoding_of_rows != FOUR_BYTES_FROM_INDEX || index->count == 0)
        return NULL;
    intptr_t offset = (intptr_t)(address - (uintptr_t)index);
    size_t row = 0;
    for (size_t end = index->count; end - row > 1;) {
        size_t middle = (row + end) / 2;
        *(index->rows[middle].function <= offset ? &row : &end) = middle;
    }
    /* Its length, its common part, and the function's start and size. */
    const uint32_t *words = (const uint32_t *)((const char *)index + index->rows[row].description);
    *function = (uintptr_t)((const char *)index + index->rows[row].function);
    return address - *function < words[3] ? words : NULL;
}

/* A CIE and an FDE. libgcc does not read the FDE's range, so one serves for all frames of a shape.
 */
typedef struct description {
    uint32_t common_length, common_mark;
    uint8_t common[8];
    uint32_t length, distance_to_common;
    uintptr_t start, size;
    uint8_t rules[8];
} description;

static const void *describe(cc_frame_shape shape)
{
    static volatile description descriptions[UINT16_MAX + 1];
    volatile description *it = &descriptions[shape.bits];
    if (it->length != 0)
        return (const void *)&it->length;
    bool has_frame_pointer = shape.rbp == CC_RBP_IS_FRAME_POINTER;
    unsigned size = 8 * (shape.words + 1U), rbp = has_frame_pointer ? 1 : shape.rbp;
    const uint8_t common[] = {1, 0, 1, MINUS_EIGHT, RETURN_ADDRESS, SAVED_AT | RETURN_ADDRESS,
                              1, 0};
    const uint8_t rules[] = {DEFINE_CFA,
                             has_frame_pointer ? RBP : RSP,
                             (uint8_t)(size | 0x80),
                             (uint8_t)(size >> 7 | 0x80),
                             (uint8_t)(size >> 14),
                             rbp ? SAVED_AT | RBP : 0,
                             (uint8_t)(rbp ? rbp + 1 : 0),
                             0};
    for (size_t i = 0; i < sizeof rules; i++) {
        it->common[i] = common[i];
        it->rules[i] = rules[i];
    }
    it->common_length = offsetof(description, length) - sizeof it->length;
    it->distance_to_common = offsetof(description, distance_to_common);
    it->length = sizeof *it - offsetof(description, distance_to_common);
    return (const void *)&it->length;
}

/* libgcc knows a signal's frame by these bytes, but looks only if it gets no description. It asks
 * about the byte before a return address. */
static bool is_signal_return(const uint8_t *code)
{
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    size_t same = 0;
    while (same < sizeof sigreturn && code[same] == sigreturn[same])
        same++;
    return same == sizeof sigreturn;
}

typedef struct bases {
    uintptr_t text, data, function;
} bases;

const void *cc_find_description(const uint8_t *code, bases *found) __asm__("_Unwind_Find_FDE");

const void *cc_find_description(const uint8_t *code, bases *found)
{
    *found = (bases){0};
    const void *written = look_up((uintptr_t)code, &found->function);
    if (written)
        return written;
    cc_frame_shape shape = cc_musl_frame_at((uintptr_t)code);
    if (!shape.is_known || is_signal_return(code) || is_signal_return(code + 1))
        return NULL;
    found->function = (uintptr_t)code;
    return describe(shape);
}
