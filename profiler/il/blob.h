/* Reads the pieces of a signature blob (ECMA-335 II.23.2). Any bytes are safe to read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* The first byte of a signature. */
enum {
    CC_SIG_KIND_MASK = 0x0f,
    CC_SIG_VARARG = 0x05,
    CC_SIG_FIELD = 0x06,
    CC_SIG_LOCALS = 0x07,
    CC_SIG_PROPERTY = 0x08,
    CC_SIG_INSTANTIATION = 0x0a,
    CC_SIG_GENERIC = 0x10,
    CC_SIG_HAS_THIS = 0x20,
    CC_SIG_EXPLICIT_THIS = 0x40
};

/* ECMA-335 II.23.1.16. */
enum {
    CC_ELEMENT_VOID = 0x01,
    CC_ELEMENT_BOOL = 0x02,
    CC_ELEMENT_CHAR = 0x03,
    CC_ELEMENT_INT8 = 0x04,
    CC_ELEMENT_UINT8 = 0x05,
    CC_ELEMENT_INT16 = 0x06,
    CC_ELEMENT_UINT16 = 0x07,
    CC_ELEMENT_INT32 = 0x08,
    CC_ELEMENT_UINT32 = 0x09,
    CC_ELEMENT_INT64 = 0x0a,
    CC_ELEMENT_UINT64 = 0x0b,
    CC_ELEMENT_FLOAT32 = 0x0c,
    CC_ELEMENT_FLOAT64 = 0x0d,
    CC_ELEMENT_STRING = 0x0e,
    CC_ELEMENT_POINTER = 0x0f,
    CC_ELEMENT_BYREF = 0x10,
    CC_ELEMENT_VALUETYPE = 0x11,
    CC_ELEMENT_CLASS = 0x12,
    CC_ELEMENT_TYPE_VARIABLE = 0x13,
    CC_ELEMENT_ARRAY = 0x14,
    CC_ELEMENT_GENERIC = 0x15,
    CC_ELEMENT_TYPEDREF = 0x16,
    CC_ELEMENT_NINT = 0x18,
    CC_ELEMENT_NUINT = 0x19,
    CC_ELEMENT_FUNCTION_POINTER = 0x1b,
    CC_ELEMENT_OBJECT = 0x1c,
    CC_ELEMENT_VECTOR = 0x1d,
    CC_ELEMENT_METHOD_VARIABLE = 0x1e,
    CC_ELEMENT_MODREQ = 0x1f,
    CC_ELEMENT_MODOPT = 0x20,
    CC_ELEMENT_INTERNAL = 0x21, /* then a pointer; in signatures that the runtime builds itself */
    CC_ELEMENT_SENTINEL = 0x41,
    CC_ELEMENT_PINNED = 0x45
};

enum {
    CC_SIG_MAX_DEPTH = 128
};

/* Once `failed`, every read gives zero, so a caller reads freely and tests at the end. */
typedef struct cc_il_blob {
    const uint8_t *at;
    size_t left;
    bool failed;
} cc_il_blob;

/* What a method's signature states before its return type. */
typedef struct cc_il_method_head {
    uint8_t flags;
    uint32_t type_parameters;
    uint32_t parameters;
} cc_il_method_head;

bool cc_il_is_primitive(uint8_t element);
/* Whether a signature that starts with this byte is a method's. */
bool cc_il_is_method_kind(uint8_t flags);

uint8_t cc_il_peek(const cc_il_blob *blob);
uint8_t cc_il_take_byte(cc_il_blob *blob);
/* Takes the next byte if it is `byte`. */
bool cc_il_accept(cc_il_blob *blob, uint8_t byte);
uint32_t cc_il_take_number(cc_il_blob *blob);
/* A TypeDef, TypeRef or TypeSpec. */
uint32_t cc_il_take_type_token(cc_il_blob *blob);
cc_il_method_head cc_il_take_method_head(cc_il_blob *blob);
/* What follows an array's element type. Returns the rank. */
uint32_t cc_il_take_array_shape(cc_il_blob *blob);

void cc_il_skip_bytes(cc_il_blob *blob, size_t count);
void cc_il_skip_modifiers(cc_il_blob *blob);
void cc_il_skip_types(cc_il_blob *blob, uint32_t count);

void cc_il_append_number(cc_buffer *out, uint32_t number);
/* The type that a TypeSpec instantiates, or 0 if it is no instantiation. */
uint32_t cc_il_generic_type(cc_il_blob type);
