/* Compares the signatures of two members, which may be of different modules, as the runtime does
 * when it binds a reference: element by element, custom modifiers included. */
#pragma once

#include "layer/rules/metadata/types.h"

/* What a signature's tokens and type variables mean. */
typedef struct cc_signature_scope {
    IMetaDataImport2 *metadata;
    /* For a member of a base type: the type arguments that the derived type gave it, from their
     * count on, and that type's scope. With no `derived`, a variable stands for itself. */
    cc_il_blob arguments;
    const struct cc_signature_scope *derived;
} cc_signature_scope;

typedef struct cc_scoped_signature {
    cc_il_blob blob;
    const cc_signature_scope *scope;
} cc_scoped_signature;

/* A vararg reference's extra arguments do not count. */
cc_il_answer cc_signatures_match(cc_scoped_signature reference, cc_scoped_signature definition);

/* Fills in the scope of the base type of `type`, whose own scope is `derived`. */
cc_il_answer cc_enter_base(cc_resolved *type, const cc_signature_scope *derived,
                           cc_signature_scope *scope);
