/* The types that metadata declares: of the method's own arguments and locals, and of the methods
 * and fields that it uses, with their type arguments put in. */
#pragma once

#include "il/types/form.h"

typedef struct cc_il_callee {
    const cc_il_form *owner; /* unknown for `calli` */
    bool has_hidden_this;
    cc_il_forms parameters;
    const cc_il_form *result;
} cc_il_callee;

typedef struct cc_il_frame {
    cc_il_scope scope;
    const cc_il_form *self; /* argument 0, if that is a hidden `this`; otherwise null */
    cc_il_forms parameters, locals;
    const cc_il_form *result; /* of the body */
} cc_il_frame;

typedef struct cc_il_field {
    const cc_il_form *owner; /* unknown for a static field, whose instance is ignored */
    const cc_il_form *type;
} cc_il_field;

cc_il_frame cc_il_read_frame(cc_il_pool *pool);
/* The local or the argument that an instruction names, in its longest form. */
const cc_il_form *cc_il_variable_of(const cc_il_frame *frame, cc_il_raw_instruction access);
/* `token` is a method's, or a call site's signature. `scope` is that of the code that uses it. */
cc_il_callee cc_il_read_callee(cc_il_pool *pool, uint32_t token, const cc_il_scope *scope);
cc_il_field cc_il_read_field(cc_il_pool *pool, uint32_t token, const cc_il_scope *scope);

/* What a method of this type takes as `this`. */
const cc_il_form *cc_il_this_of(cc_il_pool *pool, const cc_il_form *owner);
