/* The types, methods and fields that the subject has added to each module. */
#pragma once

#include "layer/state/methods.h"

enum {
    CC_GLOBAL_TYPE = 0x02000001,    /* <Module>, for which the API has a nil token */
    CC_WAS_THERE_ALREADY = 0x131197 /* META_S_DUPLICATE: the token is that of an earlier row */
};

/* What is known of an addition. */
typedef enum cc_addition {
    CC_ADDED = 1,
    CC_ADDED_LATE = 2,      /* a member, to a type that the runtime had loaded */
    CC_ADDED_UNAPPLIED = 4, /* a type, after its module's load, with no ApplyMetaData since */
} cc_addition;

/* The module of the metadata interface that a request calls; or 0. */
ModuleID cc_module_edited_by(const cc_call *request);
/* What the request's last argument, an output, has got; or 0. */
mdToken cc_token_defined_by(const cc_call *request);
/* A set of cc_addition, which is empty for a row of the module's own. */
unsigned cc_addition_of(IMetaDataImport2 *metadata, mdToken token);

/* Nothing tells whether a type is loaded without loading it, but code for its methods proves it. */
bool cc_is_known_loaded(ModuleID module, IMetaDataImport2 *metadata, mdToken type);
/* Whether the current callback is part of the module's load. No type of it is loaded yet, and the
 * runtime looks for new ones by itself when the callback returns. */
bool cc_is_in_load_of(ModuleID module);
