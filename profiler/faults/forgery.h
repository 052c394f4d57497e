/* For faults in IL: a body written byte by byte for the method that the scenario has rewritten,
 * which is `static int32 Add(int32, int32)` in all but il_async.c. */
#pragma once

#include "base/buffer.h"
#include "faults/fault.h"
#include "il/blob.h"
#include "il/body.h"

typedef struct cc_forgery {
    FunctionID function;
    ModuleID module;
    mdMethodDef method;
    IMetaDataEmit *emit;
    uint16_t flags, maxstack; /* of the fat header */
    mdToken locals;
    cc_buffer code, clauses;
    /* Takes the place of cc_hand_over. */
    void (*deliver)(const struct cc_forgery *forgery, const cc_buffer *body);
} cc_forgery;

#define CC_BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define CC_CODE(forgery, ...) cc_buffer_append(&(forgery)->code, CC_BYTES(__VA_ARGS__))
#define CC_WRONG_OR(wrong, right) (cc_near_miss ? (right) : (wrong))

/* For CC_CODE. */
#define CC_LONG(opcode) CC_IL_ESCAPE, (uint8_t)(opcode)
#define CC_U32(value)                                                                              \
    (uint8_t)(value), (uint8_t)((value) >> 8), (uint8_t)((value) >> 16), (uint8_t)((value) >> 24)
#define CC_SUM CC_IL_LDARG_0, CC_IL_LDARG_1, CC_IL_ADD

void cc_use_forger(void (*forge)(cc_forgery *forgery));

/* Puts the body in a block of the module's, and gives it to the runtime. */
void cc_hand_over(const cc_forgery *forgery, const cc_buffer *body);
void cc_set_body(const cc_forgery *forgery, const uint8_t *body);
uint8_t *cc_allocate_block(const cc_forgery *forgery, size_t size);

/* The ranges' ends are exclusive. */
void cc_add_finally(cc_forgery *forgery, uint32_t try_start, uint32_t try_end,
                    uint32_t handler_start, uint32_t handler_end);
void cc_set_locals(cc_forgery *forgery, const uint8_t *signature, size_t size);

/* References to System.Runtime. `outer` is the type that this one is nested in, or 0. */
mdToken cc_refer_to_type(const cc_forgery *forgery, mdToken outer, const WCHAR *name);
mdToken cc_refer_to_method(const cc_forgery *forgery, const WCHAR *type, const WCHAR *name,
                           const uint8_t *signature, size_t size);
/* Appends a TypeRef as a signature has it, after `element`. */
void cc_append_type(cc_buffer *signature, uint8_t element, mdToken reference);
