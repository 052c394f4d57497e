/* The rows of a module's metadata, read whole, and the flags that the rules look at (ECMA-335
 * II.23.1). A read fails for a token of another table, and for a row that does not exist. */
#pragma once

#include "base/buffer.h"
#include "base/token.h"
#include "il/blob.h"
#include "log/definitions.h"

enum {
    CC_ROW_OF_MODULE = 0x00,
    CC_ROW_OF_ATTRIBUTE = 0x0c,
    CC_ROW_OF_MODULE_REF = 0x1a,
    CC_ROW_OF_ASSEMBLY = 0x20,
    CC_ROW_OF_ASSEMBLY_REF = 0x23,
};

enum {
    CC_TYPE_VISIBILITY = 0x7,
    CC_TYPE_PUBLIC = 0x1, /* the greater values are for nested types */
    CC_TYPE_LAYOUT = 0x18,
    CC_TYPE_EXPLICIT_LAYOUT = 0x10,
    CC_TYPE_INTERFACE = 0x20,
    CC_TYPE_ABSTRACT = 0x80,
    CC_TYPE_SEALED = 0x100,
};

/* The low bits of a method's or a field's flags. */
typedef enum cc_access {
    CC_ACCESS_COMPILER,
    CC_ACCESS_PRIVATE,
    CC_ACCESS_FAMILY_AND_ASSEMBLY,
    CC_ACCESS_ASSEMBLY,
    CC_ACCESS_FAMILY,
    CC_ACCESS_FAMILY_OR_ASSEMBLY,
    CC_ACCESS_PUBLIC,
    CC_ACCESS_MASK,
} cc_access;

enum {
    CC_MEMBER_STATIC = 0x10,
    CC_FIELD_LITERAL = 0x40,
    CC_METHOD_FINAL = 0x20,
    CC_METHOD_VIRTUAL = 0x40,
    CC_METHOD_NEW_SLOT = 0x100,
    CC_METHOD_ABSTRACT = 0x400,
    CC_METHOD_PINVOKE = 0x2000,
    CC_PARAMETER_VARIANCE = 0x3,
};

enum {
    CC_DEEPEST_CHAIN = 64 /* of bases, enclosing types or forwarders, which may form a cycle */
};

typedef struct cc_name {
    WCHAR units[CC_TYPE_NAME_ROOM];
} cc_name;

typedef struct cc_type_row {
    uint32_t flags;
    mdToken base;  /* 0 for none, as is the next */
    mdToken outer; /* the enclosing type */
} cc_type_row;

/* Of a MethodDef, a Field or a MemberRef. */
typedef struct cc_member_row {
    mdToken parent; /* <Module> in place of nil */
    uint32_t flags, impl_flags, rva;
    cc_il_blob signature;
} cc_member_row;

bool cc_has_row(cc_resolved token);
/* `name` may be null. A name that does not fit makes the read fail. */
bool cc_read_type(cc_resolved type, cc_type_row *row, cc_name *name);
bool cc_read_type_reference(cc_resolved reference, mdToken *scope, cc_name *name);
bool cc_read_member(cc_resolved member, cc_member_row *row, cc_name *name);
/* Of a TypeSpec, a MethodSpec or a stand-alone signature; `failed` for any other token. */
cc_il_blob cc_read_blob(cc_resolved token);
/* A MethodSpec's method; any other token is its own. */
mdToken cc_uninstantiated(cc_resolved token);
/* Of an AssemblyRef, or with a token of 0, of the module's own assembly. `version` may be null. */
bool cc_read_assembly(cc_resolved assembly, cc_name *name, uint64_t *version);
/* How many a TypeDef or a MethodDef has. `flags`, unless null, gets those of them all. */
uint32_t cc_generic_parameters_of(cc_resolved owner, uint32_t *flags);

bool cc_name_is(const cc_name *name, const WCHAR *text);
void cc_append_name(cc_buffer *out, const cc_name *name);
/* Appends the token as a listing shows it. */
void cc_append_token(cc_buffer *out, cc_resolved token);

static inline bool cc_is_same_row(cc_resolved a, cc_resolved b)
{
    return a.metadata == b.metadata && a.token == b.token;
}

/* Another token of the same module. */
static inline cc_resolved cc_beside(cc_resolved known, mdToken token)
{
    return (cc_resolved){known.metadata, token};
}
