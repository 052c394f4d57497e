/* All that the IL code asks of a module's metadata, so that it needs no runtime. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/token.h"

/* What the printers need. */
typedef struct cc_il_metadata {
    void *context;
    /* Appends what `token` stands for: a type, a member, a signature or a quoted string.
     * Returns false, having appended nothing, if it cannot tell. */
    bool (*append_token)(void *context, uint32_t token, cc_buffer *out);
} cc_il_metadata;

typedef enum cc_il_answer {
    CC_IL_ANSWER_UNKNOWN,
    CC_IL_ANSWER_NO,
    CC_IL_ANSWER_YES
} cc_il_answer;

enum {
    CC_IL_IMPL_ASYNC = 0x2000 /* among a method's implementation flags: it is runtime-async */
};

/* The columns of a row that the verifier reads. Those that a table lacks are zero. */
typedef struct cc_il_row {
    const uint8_t *signature;
    uint32_t signature_size;
    uint32_t parent;     /* a member's type, a MemberRef's parent, or a MethodSpec's method */
    uint32_t impl_flags; /* a method's, as far as the runtime heeds them */
    bool static_field;
    bool constructs; /* the method is named .ctor */
    bool awaits;     /* it is one of the methods of AsyncHelpers that may suspend their caller */
} cc_il_row;

/* What the definition of a type says, in whichever module it is. */
typedef struct cc_il_type {
    bool value_type;
    bool byref_like;
    bool interface;
    uint32_t parameters; /* generic ones */
    uint8_t element;     /* of a primitive value type, or of the integer under an enum; or 0 */
    uint32_t name_hash;  /* cc_il_name_hash of a value type's "Namespace.Outer+Inner" */
} cc_il_type;

static inline uint32_t cc_il_name_hash(const char *name)
{
    return (uint32_t)cc_hash_text(CC_HASH_START, name) | 1;
}

/* What a value holds, in all its fields and theirs. Padding does not count. */
typedef struct cc_il_contents {
    bool known;
    uint64_t integer_bytes, float_bytes, references;
} cc_il_contents;

/* What the verifier needs. Whatever is unknown goes unchecked. */
typedef struct cc_il_tables {
    cc_il_metadata names;
    void *context;
    /* Whether the module has this row or string; if so, fills in `row`, which comes zeroed. */
    cc_il_answer (*get_row)(void *context, uint32_t token, cc_il_row *row);
    /* For a TypeDef or TypeRef. Returns false if the definition cannot be found. */
    bool (*get_type)(void *context, uint32_t token, cc_il_type *type);
    /* Whether generic parameter `index` of a TypeDef, TypeRef, method or MemberRef has
     * `allows ref struct`. */
    cc_il_answer (*allows_byref_like)(void *context, uint32_t owner, uint32_t index);
    /* Whether the constraints on generic parameter `index` of a TypeDef or a method allow only
     * reference types. */
    cc_il_answer (*is_always_reference)(void *context, uint32_t owner, uint32_t index);
    /* For the TypeDef or TypeRef of a struct, given the contents of its `count` type arguments. */
    cc_il_contents (*get_contents)(void *context, uint32_t token, const cc_il_contents *arguments,
                                   uint32_t count);
    /* Whether a value type, a TypeDef or TypeRef, takes this method from the class that declares
     * it, and has no override. */
    cc_il_answer (*inherits)(void *context, uint32_t type, uint32_t method);
    /* Whether a TypeDef or TypeRef is named Task or ValueTask, generic or not. */
    bool (*is_task)(void *context, uint32_t type);
} cc_il_tables;
