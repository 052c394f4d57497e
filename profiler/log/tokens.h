/* Names from a module's metadata. Each function appends to `out`, or returns false. */
#pragma once

#include "api/api.h"
#include "il/metadata.h"

/* "Namespace.Outer+Inner", for a TypeDef or TypeRef. */
bool cc_append_type_name(IMetaDataImport2 *metadata, mdToken type, cc_buffer *out);
/* "<TKey,TValue>" for a generic type or method, and nothing for another. */
void cc_append_type_parameters(IMetaDataImport2 *metadata, mdToken owner, cc_buffer *out);

/* "Type<...>::Method<...>(int32, string)". `type` and `type_arguments` say which instantiation;
 * where they are empty, the declared type parameters are shown. */
bool cc_append_method_name(IMetaDataImport2 *metadata, mdMethodDef method, const char *type,
                           const char *type_arguments, cc_buffer *out);

/* The metadata as the IL code wants it. */
cc_il_metadata cc_il_metadata_of(IMetaDataImport2 *metadata);
