/* Finds the definition that a reference to a method or a field binds to. */
#pragma once

#include "layer/rules/metadata/matching.h"

typedef struct cc_binding {
    cc_resolved member; /* its token is 0 for a method that the runtime gives to arrays */
    cc_member_row row;
    /* If there is no such member: one of the same name, if there is any; and why it will not do,
     * unless that is its signature. */
    cc_resolved namesake;
    const char *obstacle;
} cc_binding;

/* For a MethodDef, a Field, a MemberRef or a MethodSpec. The answer is unknown if the member's
 * type is not found, for whatever reason. */
cc_il_answer cc_find_member(cc_resolved token, cc_binding *binding);
/* The method of a base type that has the name and the signature of this MethodDef. */
cc_il_answer cc_find_inherited(cc_resolved method, cc_binding *binding);

/* The tokens of a TypeDef's own methods or fields; only those of one name, unless that is null. */
cc_buffer cc_members_of(cc_resolved type, bool fields, const cc_name *name);
