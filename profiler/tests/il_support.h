/* What the IL tests share: bodies from bytes, a small module's names, and exact comparisons. */
#pragma once

#include "unit.h"

#include "il/decode.h"
#include "il/encode.h"
#include "il/print.h"

/* Two arguments: the bytes, and how many they are. */
#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define U16(value) (uint8_t)(value), (uint8_t)((uint32_t)(value) >> 8)
#define U32(value) U16(value), U16((uint32_t)(value) >> 16)

#define TINY(size) (uint8_t)((size) << 2 | 2)
#define FAT(flags, maxstack, size, locals)                                                         \
    U16(0x3003 | (flags)), U16(maxstack), U32(size), U32(locals)
#define SMALL_SECTION(clauses) 0x01, 4 + 12 * (clauses), 0, 0
#define FAT_SECTION(clauses) U32(0x41 | (4 + 24 * (clauses)) << 8)
#define SMALL_CLAUSE(kind, try_start, try_size, handler_start, handler_size, extra)                \
    U16(kind), U16(try_start), try_size, U16(handler_start), handler_size, U32(extra)
#define FAT_CLAUSE(kind, try_start, try_size, handler_start, handler_size, extra)                  \
    U32(kind), U32(try_start), U32(try_size), U32(handler_start), U32(handler_size), U32(extra)

enum {
    SECTIONS = 0x08,
    INIT_LOCALS = 0x10
};

/* The tokens that il_names knows. */
enum {
    EXCEPTION = 0x01000001,
    PAIR = 0x02000002,
    FIELD = 0x04000001,
    WORK = 0x06000001,
    LOCALS = 0x11000001,
    PROBE_SIGNATURE = 0x11000002,
    SPEC = 0x1b000001,
    GREETING = 0x70000001
};

extern const cc_il_metadata il_names;

/* A heap copy of exactly `size` bytes, so that a sanitizer sees any read past them. */
uint8_t *il_copy(const void *bytes, size_t size);

cc_il_body il_decode(const uint8_t *bytes, size_t size);
cc_buffer il_encode(const cc_il_body *body);
const uint8_t *il_bytes(const cc_buffer *buffer);

cc_il_body il_empty_body(void);
cc_il_ref il_append(cc_il_body *body, cc_il_opcode opcode, int64_t operand);
void il_insert_nops(cc_il_body *body, cc_il_ref before, size_t count, unsigned take);
/* Points a branch at `target`. */
void il_aim(cc_il_body *body, cc_il_ref branch, cc_il_ref target);
/* The instruction that was decoded at `offset`. */
cc_il_ref il_find(const cc_il_body *body, uint32_t offset);

void il_assert_bytes(const cc_il_body *body, const uint8_t *expected, size_t size);
/* Checks the listing of `body`, and that of the body decoded from its bytes. */
void il_assert_listing(const cc_il_body *body, const char *expected);
void il_assert_error(cc_il_error error, const char *expected);
