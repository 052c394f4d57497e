/* Makes a method's body with probes: calls into the profiler on entry and on each return. */
#pragma once

#include "api/api.h"
#include "il/body.h"
#include "il/error.h"
#include "il/print.h"
#include "il/probe.h"

/* The probes hold this by address, so it must last as long as the method's code. */
typedef struct cc_probe_site {
    void (*report)(int32_t leaving, const struct cc_probe_site *site); /* first: the IL loads it */
    uint32_t method;                                                   /* its symbol */
} cc_probe_site;

typedef struct cc_probed_body {
    cc_buffer bytes;
    cc_buffer offsets;       /* cc_il_mapping */
    cc_buffer before, after; /* listings */
    cc_buffer problem;       /* why there is no body */
} cc_probed_body;

/* The edit that is made to a decoded body: cc_il_add_probes. */
extern bool (*cc_probe_edit)(cc_il_body *body, const cc_il_probe *on_entry,
                             const cc_il_probe *on_exit, cc_il_error *error);

/* As cc_il_print_body, unless the settings want no listings. */
bool cc_list_body(const cc_il_body *body, IMetaDataImport2 *import, const cc_il_constant *constant,
                  cc_buffer *out);

/* Start with a zeroed `out`, and free it whatever the result. */
bool cc_make_probed_body(ModuleID module, const uint8_t *original, size_t size, cc_probe_site *site,
                         cc_probed_body *out);
void cc_probed_body_free(cc_probed_body *body);
