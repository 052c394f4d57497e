/* A small module for the verifier's tests and its fuzzer. */
#pragma once

#include "il/metadata.h"

enum {
    T_CLASS = 0x02000001,
    T_STRUCT = 0x02000002,
    T_REF_STRUCT = 0x02000003,
    T_LIST = 0x02000004,   /* List<T> */
    T_ACTION = 0x02000005, /* Action<T>, where T allows ref struct */
    T_INTERFACE = 0x02000006,
    T_UNRESOLVED = 0x01000001,

    M_VOID = 0x06000001,     /* static void (int32) */
    M_SUM = 0x06000002,      /* static int32 (int32, int32) */
    M_INSTANCE = 0x06000003, /* instance int32 () */
    M_GENERIC = 0x06000004,  /* static !!0 <T>(!!0), where T allows ref struct */
    M_ASYNC = 0x06000005,    /* static class (), with the runtime's async flag */
    M_ABSTRACT = 0x06000006, /* static void (), of the interface */
    R_FIELD = 0x0a000001,
    R_VARARG = 0x0a000002,  /* vararg void (int32, ..., int32) */
    S_GENERIC = 0x2b000001, /* M_GENERIC<int32> */
    S_TOO_MANY = 0x2b000002,
    TWO_LOCALS = 0x11000001,
    CALL_SITE = 0x11000002,     /* int32 (int32) */
    SPEC_VARIABLE = 0x1b000001, /* !!0 */
    SPEC_BYREF = 0x1b000002,
    SPEC_LIST_OF_VARIABLE = 0x1b000003,
    TEXT = 0x70000001
};

/* A TypeDef as a signature has it. */
#define CODED(token) (uint8_t)(CC_TOKEN_ROW(token) << 2)

extern const cc_il_tables il_module;

/* Gives any bytes to each of the parsers. Aborts if their answers disagree. */
void il_exercise(const uint8_t *bytes, size_t size);
