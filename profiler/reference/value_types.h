/* How to read a value of a type that a signature names.
 *
 * A hook may not ask the runtime to load or find a class. So structs are noted as they load, under
 * a key that can also be worked out from a signature. Those that can unload are not. */
#pragma once

#include "api/api.h"
#include "il/blob.h"

/* A primitive's element type, one of these, or above CC_LAST_ELEMENT the ClassID of a struct. */
typedef uintptr_t cc_value_type;

enum {
    CC_VALUE_UNKNOWN = 0,
    CC_VALUE_BOOL = 0x02,
    CC_VALUE_CHAR,
    CC_VALUE_INT8,
    CC_VALUE_UINT8,
    CC_VALUE_INT16,
    CC_VALUE_UINT16,
    CC_VALUE_INT32,
    CC_VALUE_UINT32,
    CC_VALUE_INT64,
    CC_VALUE_UINT64,
    CC_VALUE_FLOAT32,
    CC_VALUE_FLOAT64,
    /* Also CC_ELEMENT_ VOID, NINT, NUINT, POINTER, BYREF, and OBJECT for every reference. */
    CC_LAST_ELEMENT = 0xff,
    CC_MOST_TYPE_ARGUMENTS = 32
};

typedef struct cc_type_arguments {
    uint32_t count;
    ClassID classes[CC_MOST_TYPE_ARGUMENTS];
} cc_type_arguments;

/* What the tokens and type variables of a signature refer to. */
typedef struct cc_type_scope {
    ModuleID module;
    IMetaDataImport2 *metadata;
    cc_type_arguments of_class, of_method;
    bool of_fields;
} cc_type_scope;

/* Call these in a visit for which cc_info() is not null. */

void cc_value_types_note(ClassID loaded);
bool cc_type_scope_of(ClassID class, cc_type_scope *scope);
/* Reads one type from the signature. */
cc_value_type cc_value_type_take(cc_il_blob *signature, const cc_type_scope *scope);
cc_value_type cc_value_type_of(ClassID class);
/* Whether this is the core library's class of that name. */
bool cc_is_core_class(ClassID class, const char *name);
