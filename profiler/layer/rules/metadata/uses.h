/* The tokens that a body or a signature uses. */
#pragma once

#include "il/opcode.h"
#include "layer/rules/metadata/rows.h"
#include "layer/state/methods.h"

typedef struct cc_use {
    mdToken token;
    uint32_t offset;     /* of the instruction or the catch block; CC_IL_NOWHERE for the locals */
    cc_il_opcode opcode; /* CC_IL_NOP for the locals, and for the type of a catch block */
} cc_use;

/* A cc_use for each token but the strings, in the code that can be reached. */
cc_buffer cc_uses_of(cc_bytes body);

/* Appends the TypeDefs and TypeRefs that a token is made of, as mdToken: a type's arguments, a
 * member's parent, a method's type arguments, and the types of locals. With `deep`, those of a
 * member's signature are there too. Custom modifiers are left out, since they are never loaded. */
void cc_append_types_of(cc_buffer *types, cc_resolved token, bool deep);
