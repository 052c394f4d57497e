/* Checks a method body, a signature or an IL map. The measure is what the JIT compiles into code
 * that works, not what is verifiable.
 *
 * Each function adds to `report`, which starts zeroed and which the caller frees. Any bytes are
 * safe to pass. `tables` may be null: then what needs metadata is not checked. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "il/blob.h"
#include "il/defect.h"
#include "il/metadata.h"

/* The body of the MethodDef `method`. `size` is how much may be read, and may exceed the body. */
void cc_il_verify(const uint8_t *bytes, size_t size, uint32_t method, const cc_il_tables *tables,
                  cc_il_report *report);

/* Reports the defects of `after` that `before`, the method's original body, does not have; and
 * those that show only beside the original. `before_size` is 0 if the original is not known. */
void cc_il_verify_rewrite(const uint8_t *before, size_t before_size, const uint8_t *after,
                          size_t after_size, uint32_t method, const cc_il_tables *tables,
                          cc_il_report *report);

/* Starts with the type that `ret` takes: in a runtime-async method, its task's result. */
cc_il_blob cc_il_result_of_body(const cc_il_tables *tables, const cc_il_row *method);

/* The `extent` that cc_il_verify would report, without the checks. */
size_t cc_il_extent(const uint8_t *bytes, size_t size);

typedef enum cc_il_blob_kind {
    CC_IL_BLOB_STANDALONE, /* GetTokenFromSig: locals, a call site or a field */
    CC_IL_BLOB_LOCALS,
    CC_IL_BLOB_CALL_SITE,
    CC_IL_BLOB_TYPE,         /* GetTokenFromTypeSpec */
    CC_IL_BLOB_MEMBER,       /* DefineMemberRef: a method or a field */
    CC_IL_BLOB_METHOD,       /* DefineMethod */
    CC_IL_BLOB_FIELD,        /* DefineField */
    CC_IL_BLOB_PROPERTY,     /* DefineProperty */
    CC_IL_BLOB_INSTANTIATION /* DefineMethodSpec */
} cc_il_blob_kind;

/* Finds `signature`, `token` and `byref-like-argument` defects. For an instantiation `method` is
 * the generic method; otherwise it is 0. */
void cc_il_verify_signature(const uint8_t *bytes, size_t size, cc_il_blob_kind kind,
                            uint32_t method, const cc_il_tables *tables, cc_il_report *report);

/* Laid out as the runtime's COR_IL_MAP. */
typedef struct cc_il_map_entry {
    uint32_t old_offset;
    uint32_t new_offset;
    int32_t accurate;
} cc_il_map_entry;

/* Finds `map` defects, whose offsets are in the new code. A body, which starts with its header,
 * may be null if it is not known. */
void cc_il_verify_map(const cc_il_map_entry *entries, size_t count, const uint8_t *old_body,
                      size_t old_size, const uint8_t *new_body, size_t new_size,
                      cc_il_report *report);
