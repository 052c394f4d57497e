#include "reference/probes.h"

#include "il/decode.h"
#include "il/encode.h"
#include "log/events.h"
#include "log/modules.h"
#include "log/tokens.h"
#include "log/visit.h"
#include "reference/methods.h"
#include "reference/settings.h"

bool (*cc_probe_edit)(cc_il_body *, const cc_il_probe *, const cc_il_probe *,
                      cc_il_error *) = cc_il_add_probes;

static void report(int32_t leaving, const cc_probe_site *site)
{
    cc_visit visit = cc_visit_begin(leaving ? CC_EVENT_ProbeLeave : CC_EVENT_ProbeEnter);
    (leaving ? cc_log_ProbeLeave : cc_log_ProbeEnter)(site->method);
    cc_visit_end(visit);
}

/* A token for the signature of `report`. Calling it by address needs no managed helper, and so
 * no reference to another assembly. */
static bool define_signature(ModuleID module, mdToken *token)
{
    static const uint8_t cdecl_void_int32_nint[] = {0x01, 2, 0x01, 0x08, 0x18};
    IMetaDataEmit *emit = cc_open_emitter(module);
    if (!emit)
        return false;
    HRESULT result =
        CC_CALL(emit, GetTokenFromSig, cdecl_void_int32_nint, sizeof cdecl_void_int32_nint, token);
    CC_RELEASE(emit);
    return SUCCEEDED(result);
}

static bool insert_probes(cc_il_body *body, const cc_probe_site *site, mdToken signature,
                          cc_il_error *error)
{
    cc_il_instruction entering[] = {
        {CC_IL_LDC_I4_0, 0}, {CC_IL_LDC_I8, (intptr_t)site}, {CC_IL_CONV_I, 0}, {CC_IL_DUP, 0},
        {CC_IL_LDIND_I, 0},  {CC_IL_CALLI, signature},
    };
    cc_il_instruction leaving[CC_LENGTH(entering)];
    memcpy(leaving, entering, sizeof leaving);
    leaving[0].opcode = CC_IL_LDC_I4_1;
    const uint16_t stack = 3;
    return cc_probe_edit(body, &(cc_il_probe){entering, CC_LENGTH(entering), stack},
                         &(cc_il_probe){leaving, CC_LENGTH(leaving), stack}, error);
}

bool cc_list_body(const cc_il_body *body, IMetaDataImport2 *import, const cc_il_constant *constant,
                  cc_buffer *out)
{
    cc_il_metadata metadata = cc_il_metadata_of(import);
    return cc_settings.no_listings || cc_il_print_body(body, &metadata, constant, out);
}

bool cc_make_probed_body(ModuleID module, const uint8_t *original, size_t size, cc_probe_site *site,
                         cc_probed_body *out)
{
    IMetaDataImport2 *import = cc_module_metadata(module);
    mdToken signature;
    if (!import || !define_signature(module, &signature)) {
        cc_buffer_puts(&out->problem, "the module's metadata cannot be extended");
        return false;
    }
    site->report = report;
    cc_il_constant constant = {(uintptr_t)site, "<probe>"};
    cc_il_error error = {CC_IL_ERROR_NO_MEMORY, 0};
    cc_il_body body;
    bool made = cc_il_decode(original, size, &body, &error) &&
                cc_list_body(&body, import, NULL, &out->before) &&
                insert_probes(&body, site, signature, &error) &&
                cc_il_encode(&body, &out->bytes, &out->offsets, &error) &&
                cc_list_body(&body, import, &constant, &out->after);
    if (!made)
        cc_il_print_error(error, &out->problem);
    cc_il_body_free(&body);
    return made;
}

void cc_probed_body_free(cc_probed_body *body)
{
    cc_buffer_free(&body->bytes);
    cc_buffer_free(&body->offsets);
    cc_buffer_free(&body->before);
    cc_buffer_free(&body->after);
    cc_buffer_free(&body->problem);
}
