/* Follows a reference to a type as the runtime would, but only through assemblies that are loaded.
 * Unlike cc_resolve_type, it tells a type that is not there from one that cannot be looked for. */
#pragma once

#include "il/metadata.h"
#include "layer/rules/metadata/rows.h"

/* For a TypeDef, a TypeRef, or a TypeSpec that instantiates one. If the answer is no, then
 * `found->metadata` is the module that lacks the type; or null, if the reference's scope is
 * nothing that could have a type. */
cc_il_answer cc_find_type(cc_resolved type, cc_resolved *found);
/* For a TypeDef. The answer is no if it has no base type. */
cc_il_answer cc_find_base(cc_resolved type, cc_resolved *base);
/* Whether two TypeDefs or TypeRefs, of any modules, are one type. */
cc_il_answer cc_is_same_type(cc_resolved a, cc_resolved b);
/* Whether the TypeDef `type` is `ancestor`, or has it among its base types. */
cc_il_answer cc_derives_from(cc_resolved type, cc_resolved ancestor);

/* Whether a TypeDef or TypeRef has this name, with its namespace. */
bool cc_is_type_named(cc_resolved type, const WCHAR *name);
/* Whether it is a TypeDef or TypeRef of a generic type. */
bool cc_is_open_generic(cc_resolved type);
/* For a TypeDef. */
bool cc_is_value_type(cc_resolved type);
/* A type of System.Private.CoreLib. */
bool cc_find_core_type(const WCHAR *name, cc_resolved *found);
