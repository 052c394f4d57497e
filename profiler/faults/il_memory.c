/* Sound bodies in the wrong memory. */
#include <stdlib.h>

#include "faults/forgery.h"

static void deliver_from_heap(const cc_forgery *f, const cc_buffer *body)
{
    uint8_t *block = CC_WRONG_OR(malloc(body->size), cc_allocate_block(f, body->size));
    cc_set_body(f, block);
    if (block)
        memcpy(block, body->data, body->size);
}

static void body_from_malloc(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_IL_RET);
    f->deliver = deliver_from_heap;
}

static void deliver_from_stack(const cc_forgery *f, const cc_buffer *body)
{
    _Alignas(4) uint8_t local[64];
    uint8_t *block = CC_WRONG_OR(local, cc_allocate_block(f, body->size));
    if (block)
        memcpy(block, body->data, body->size);
    cc_set_body(f, block);
    for (volatile uint8_t *each = local; each < local + sizeof local; each++)
        *each = 0; /* as later calls would */
}

static void body_on_stack(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_IL_RET);
    f->deliver = deliver_from_stack;
}

static void deliver_and_free(const cc_forgery *f, const cc_buffer *body)
{
    uint8_t *block = malloc(body->size);
    if (block)
        memcpy(block, body->data, body->size);
    cc_set_body(f, block);
    if (!cc_near_miss) {
        for (volatile uint8_t *each = block; block && each < block + body->size; each++)
            *each = 0; /* as its next owner would */
        free(block);
    }
}

static void body_freed(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_IL_RET);
    f->deliver = deliver_and_free;
}

static void deliver_at_offset(const cc_forgery *f, const cc_buffer *body)
{
    uint8_t *block = cc_allocate_block(f, 4 + body->size);
    block = block ? block + CC_WRONG_OR(2, 4) : NULL;
    if (block)
        memcpy(block, body->data, body->size);
    cc_set_body(f, block);
}

static void body_misaligned(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LEAVE_S, 1, CC_IL_ENDFINALLY, CC_SUM, CC_IL_RET);
    cc_add_finally(f, 0, 2, 2, 3);
    f->deliver = deliver_at_offset;
}

static void deliver_in_small_block(const cc_forgery *f, const cc_buffer *body)
{
    uint8_t *block = cc_allocate_block(f, CC_WRONG_OR(f->code.size, body->size));
    if (block)
        memcpy(block, body->data, body->size);
    cc_set_body(f, block);
}

static void block_too_small(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_IL_RET);
    f->deliver = deliver_in_small_block;
}

static const cc_fault faults[] = {
    {"body-from-malloc", .forge = body_from_malloc},
    {"body-on-stack", .forge = body_on_stack},
    {"body-freed", .forge = body_freed},
    {"body-misaligned", .forge = body_misaligned},
    {"block-too-small", .forge = block_too_small},
    {0},
};
CC_REGISTER_FAULTS(faults)
