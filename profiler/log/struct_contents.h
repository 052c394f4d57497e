/* What a struct holds, from the signatures of its fields. */
#pragma once

#include "log/il_tables.h"

/* For a TypeDef or TypeRef of the source's module, with the contents of its type arguments. Not
 * known for a struct whose fields do not say how large it is, such as a union or an inline array.
 */
cc_il_contents cc_struct_contents(const cc_il_source *source, mdToken type,
                                  const cc_il_contents *arguments, uint32_t count);
