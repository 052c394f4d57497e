#include "layer/inject/causes/metadata.h"

#include "layer/inject/causes/history.h"
#include "log/visit.h"

enum {
    NO_TRANSFORM = 0x1000, /* beside CC_OPEN_FOR_WRITE, the only flag of GetModuleMetaData's */
    FIRST_SIGNATURE = 0x11000001,
    FIRST_TYPE_SPEC = 0x1b000001,
    FIRST_METHOD_SPEC = 0x2b000001,
};

CC_CONDITION(first_opening)
{
    if (request->activity == CC_API_Info_GetModuleMetaData &&
        ((uint32_t)request->arguments[1] & ~(uint32_t)(CC_OPEN_FOR_WRITE | NO_TRANSFORM)))
        return false;
    ModuleID module = cc_module_to_open(request);
    COR_PRF_MODULE_FLAGS flags = 0;
    CC_CALL(cc_info(), GetModuleInfo2, module, NULL, 0, NULL, NULL, NULL, &flags);
    /* A dynamic module's metadata is writable from the start. */
    return module && !(flags & COR_PRF_MODULE_DYNAMIC) &&
           !cc_metadata_was(module, CC_METADATA_OPENED);
}

CC_CONDITION(has_new_metadata)
{
    return cc_metadata_was(request->arguments[0], CC_METADATA_UNAPPLIED);
}

CC_CONDITION(starts_enumeration)
{
    return request->arguments[0] && !*(void *const *)request->arguments[0];
}

/* Looks through the table that starts at `first`. `method` is 0 but for a MethodSpec. */
static bool has_signature(IMetaDataImport2 *scope, mdToken first, mdToken method,
                          const uintptr_t *bytes_and_size)
{
    for (mdToken token = first; CC_CALL(scope, IsValidToken, token); token++) {
        const uint8_t *bytes = NULL;
        uint32_t size = 0;
        mdToken parent = 0;
        if (first == FIRST_SIGNATURE)
            CC_CALL(scope, GetSigFromToken, token, &bytes, &size);
        else if (first == FIRST_TYPE_SPEC)
            CC_CALL(scope, GetTypeSpecFromToken, token, &bytes, &size);
        else
            CC_CALL(scope, GetMethodSpecProps, token, &parent, &bytes, &size);
        if (parent == method && bytes && bytes_and_size[0] && size == (uint32_t)bytes_and_size[1] &&
            memcmp(bytes, (const void *)bytes_and_size[0], size) == 0)
            return true;
    }
    return false;
}

/* These are the tables in which the runtime looks for an equal row. */
static bool is_duplicate(IMetaDataImport2 *scope, const cc_call *request)
{
    const uintptr_t *arguments = request->arguments;
    mdToken owner = (mdToken)arguments[0], found;
    const WCHAR *name = (const WCHAR *)arguments[1];
    switch (request->activity) {
    case CC_API_IMetaDataEmit_DefineTypeRefByName:
        return name && CC_CALL(scope, FindTypeRef, owner, name, &found) == S_OK;
    case CC_API_IMetaDataEmit_DefineMemberRef:
        return name && CC_CALL(scope, FindMemberRef, owner, name, (const uint8_t *)arguments[2],
                               (uint32_t)arguments[3], &found) == S_OK;
    case CC_API_IMetaDataEmit_GetTokenFromSig:
        return has_signature(scope, FIRST_SIGNATURE, 0, arguments);
    case CC_API_IMetaDataEmit_GetTokenFromTypeSpec:
        return has_signature(scope, FIRST_TYPE_SPEC, 0, arguments);
    case CC_API_IMetaDataEmit_DefineMethodSpec:
        return has_signature(scope, FIRST_METHOD_SPEC, owner, arguments + 1);
    default:
        return false;
    }
}

CC_CONDITION(adds_metadata)
{
    void *scope = NULL;
    if (CC_CALL((IUnknown *)request->target, QueryInterface, &IID_IMetaDataImport2, &scope) != S_OK)
        return false;
    bool adds = !is_duplicate(scope, request);
    CC_RELEASE((IUnknown *)scope);
    return adds;
}
