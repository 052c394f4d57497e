/* Bodies that refer to what is not there, or is not theirs to use. */
#include "faults/forgery.h"

enum {
    INT32 = 0x08
};

static mdToken refer_to_assembly(const cc_forgery *f, const WCHAR *name)
{
    void *manifest;
    mdToken assembly = 0;
    if (FAILED(CC_CALL(f->emit, QueryInterface, &IID_IMetaDataAssemblyEmit, &manifest)))
        return 0;
    CC_CALL((IMetaDataAssemblyEmit *)manifest, DefineAssemblyRef, NULL, 0, name,
            &(ASSEMBLYMETADATA){0}, NULL, 0, 0, &assembly);
    CC_RELEASE((IMetaDataAssemblyEmit *)manifest);
    CC_CALL(cc_runtime, ApplyMetaData, f->module);
    return assembly;
}

static void call_probe(cc_forgery *f, mdToken probe)
{
    CC_CODE(f, CC_IL_LDARG_0, CC_IL_CALL, CC_U32(probe), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void helper_not_deployed(cc_forgery *f)
{
    mdToken assembly = refer_to_assembly(f, CC_WRONG_OR(u"Vendor.Agent", u"netstandard"));
    mdToken probe = 0;
    CC_CALL(f->emit, DefineMemberRef, cc_refer_to_type(f, assembly, u"System.Math"), u"Abs",
            CC_BYTES(0, 1, INT32, INT32), &probe);
    call_probe(f, probe);
}

static const cc_fault faults[] = {
    {"helper-not-deployed", .forge = helper_not_deployed},
    {0},
};
CC_REGISTER_FAULTS(faults)
