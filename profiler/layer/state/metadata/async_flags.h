/* Which methods the runtime takes for runtime-async, when the subject may have changed their flag.
 *
 * .NET 8 and 9 ignore the flag. Later runtimes read it once, as they load the method's type. */
#pragma once

#include "layer/state/methods.h"

typedef struct cc_async_flag {
    cc_method_id method;
    bool of_original; /* the flag that the method's original body was written for */
    bool in_force;
    bool is_sure;     /* it was changed before the type can have been loaded */
    cc_origin origin; /* of the latest change */
} cc_async_flag;

bool cc_runtime_reads_async_flag(void);
/* Whether cc_find_async_flag can find any. It costs nothing to ask. */
bool cc_has_changed_async_flags(void);
/* For a cc_il_source. */
bool cc_is_runtime_async(IMetaDataImport2 *metadata, mdMethodDef method, bool has_flag);
/* False unless the subject has changed the method's flag, or has given it the RVA of a method with
 * the other flag. */
bool cc_find_async_flag(cc_method_id method, cc_async_flag *found);
/* Whether the method's original body is now compiled by other rules than it was written for. */
bool cc_has_changed_kind(cc_method_id method);
