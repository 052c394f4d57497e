/* The constants of the method body format (ECMA-335 II.25.4), for the decoder and the encoder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "il/body.h"

enum {
    /* A tiny header is one byte: the code size above a 2-bit tag. */
    CC_IL_TINY_TAG = 0x2,
    CC_IL_TINY_TAG_BITS = 2,
    CC_IL_TINY_MAX_CODE = 63,
    CC_IL_TINY_MAXSTACK = 8,

    /* A fat header opens with 16 bits: its size in 4-byte words above flags and a 3-bit tag. */
    CC_IL_FAT_TAG = 0x3,
    CC_IL_FAT_TAG_MASK = 0x7,
    CC_IL_FAT_HAS_SECTIONS = 0x8,
    CC_IL_FAT_INIT_LOCALS = 0x10,
    CC_IL_FAT_WORDS_SHIFT = 12,
    CC_IL_FAT_HEADER_SIZE = 12,

    /* A section opens with a byte of kind and flags, then its size: one byte, or three if fat. */
    CC_IL_SECTION_CLAUSES = 0x1,
    CC_IL_SECTION_KIND_MASK = 0x3f,
    CC_IL_SECTION_FAT = 0x40,
    CC_IL_SECTION_HAS_NEXT = 0x80,
    CC_IL_SECTION_HEADER_SIZE = 4,
    CC_IL_SMALL_SECTION_MAX_SIZE = 0xff,
    CC_IL_FAT_SECTION_MAX_SIZE = 0xffffff,
    CC_IL_SMALL_CLAUSE_SIZE = 12,
    CC_IL_FAT_CLAUSE_SIZE = 24,

    CC_IL_ALIGNMENT = 4, /* of a fat header and of each section */
    CC_IL_CASE_SIZE = 4,
    CC_IL_MAX_CODE = INT32_MAX /* as far as a branch can reach */
};

static inline bool cc_il_is_clause_kind(uint64_t kind)
{
    return kind <= CC_IL_CLAUSE_FINALLY || kind == CC_IL_CLAUSE_FAULT;
}

/* The bytes needed after `size` bytes of a body before a section can start. */
static inline size_t cc_il_padding(size_t size)
{
    return (CC_IL_ALIGNMENT - size % CC_IL_ALIGNMENT) % CC_IL_ALIGNMENT;
}
