/* The loaded assemblies by name, so that a reference can be followed without loading anything. */
#pragma once

#include "log/il_tables.h"

/* For the verifier. Free it with cc_il_source_free. */
cc_il_source cc_il_source_for(IMetaDataImport2 *metadata);
