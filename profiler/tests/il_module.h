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
    T_ENUM = 0x02000007,   /* of int32 */
    T_TWIN = 0x02000008,   /* a struct that holds 8 bytes of integers, as T_STRUCT does */
    T_HOLDER = 0x02000009, /* a struct that holds a reference */
    T_CELL = 0x0200000a,   /* struct Cell<T>, which holds a T */
    T_UNRESOLVED = 0x01000001,
    T_TASK = 0x01000002, /* stands for Task<T> and ValueTask<T> too */

    M_VOID = 0x06000001,          /* static void (int32) */
    M_SUM = 0x06000002,           /* static int32 (int32, int32) */
    M_INSTANCE = 0x06000003,      /* instance int32 () */
    M_GENERIC = 0x06000004,       /* static !!0 <T>(!!0), where T allows ref struct */
    M_ASYNC = 0x06000005,         /* static Task (), runtime-async */
    M_ABSTRACT = 0x06000006,      /* static void (), of the interface */
    M_OF_STRUCT = 0x06000007,     /* instance object (), of T_STRUCT */
    M_OF_CELL = 0x06000008,       /* instance object (!0), of T_CELL */
    M_SINK = 0x06000009,          /* static void (object) */
    M_FOR_CLASS = 0x0600000a,     /* static object <T>(!!0), where T : class */
    M_BY_REFERENCE = 0x0600000b,  /* static void (object&) */
    M_ASYNC_INT32 = 0x0600000c,   /* instance Task<int32> (), of T_STRUCT, runtime-async */
    M_ASYNC_STRING = 0x0600000d,  /* static Task<string> (), runtime-async */
    M_AWAIT = 0x0600000e,         /* static void (Task), which awaits */
    M_OF_REF_STRUCT = 0x0600000f, /* instance void (), of T_REF_STRUCT */
    M_CONSTRUCTOR = 0x06000010,   /* the same, but a constructor */
    M_ASYNC_GENERIC = 0x06000011, /* static ValueTask<!!0> <T>(!!0, ValueTask<!!0>), async */
    F_OF_CLASS = 0x04000001,      /* object */
    F_OF_STRUCT = 0x04000002,     /* int64 */
    F_STATIC = 0x04000003,        /* static int32, of T_CLASS */
    R_FIELD = 0x0a000001,
    R_VARARG = 0x0a000002,      /* vararg void (int32, ..., int32) */
    R_CELL_METHOD = 0x0a000003, /* M_OF_CELL, of Cell<int32> */
    R_CELL_FIELD = 0x0a000004,  /* !0, of Cell<int32> */
    S_GENERIC = 0x2b000001,     /* M_GENERIC<int32> */
    S_TOO_MANY = 0x2b000002,
    TWO_LOCALS = 0x11000001,
    CALL_SITE = 0x11000002,     /* int32 (int32) */
    MANY_LOCALS = 0x11000003,   /* those below */
    ASYNC_LOCALS = 0x11000004,  /* int32&, T_REF_STRUCT, native int, Task */
    SPEC_VARIABLE = 0x1b000001, /* !!0 */
    SPEC_BYREF = 0x1b000002,
    SPEC_LIST_OF_VARIABLE = 0x1b000003,
    SPEC_CELL = 0x1b000004, /* Cell<int32> */
    TEXT = 0x70000001
};

enum {
    L_INT32,
    L_INT64,
    L_NINT,
    L_FLOAT32,
    L_FLOAT64,
    L_OBJECT,
    L_POINTER, /* int32& */
    L_STRUCT,
    L_TWIN,
    L_HOLDER,
    L_ENUM,
    L_UNRESOLVED, /* a value type */
    L_CELL_OF_INT32,
    L_CELL_OF_ENUM,
    L_CELL_OF_OBJECT,
    L_COUNT
};

/* A TypeDef as a signature has it. */
#define CODED(token) (uint8_t)(CC_TOKEN_ROW(token) << 2)

extern const cc_il_tables il_module;

/* Gives any bytes to each of the parsers. Aborts if their answers disagree. */
void il_exercise(const uint8_t *bytes, size_t size);
