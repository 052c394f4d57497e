/* Bodies that refer to what is not there, or is not theirs to use. */
#include "faults/forgery.h"

enum {
    INT32 = 0x08,
    UINT32 = 0x09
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

static void generic_type_without_arity(cc_forgery *f)
{
    mdToken type = cc_refer_to_type(f, 0, CC_WRONG_OR(u"System.Func", u"System.Func`1"));
    CC_CODE(f, CC_IL_LDTOKEN, CC_U32(type), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void probe_of_another_version(cc_forgery *f)
{
    call_probe(f, cc_refer_to_method(f, u"System.Math", u"Abs",
                                     CC_BYTES(0, 1, CC_WRONG_OR(UINT32, INT32), INT32)));
}

static void internal_helper(cc_forgery *f)
{
    mdToken type = cc_refer_to_type(
        f, refer_to_assembly(f, u"System.Private.CoreLib"),
        CC_WRONG_OR(u"System.Buffers.Text.FormattingHelpers", u"System.Numerics.BitOperations"));
    mdToken probe = 0;
    CC_CALL(f->emit, DefineMemberRef, type, CC_WRONG_OR(u"CountDigits", u"Log2"),
            CC_BYTES(0, 1, INT32, UINT32), &probe);
    call_probe(f, probe);
}

static const cc_fault faults[] = {
    {"generic-type-without-arity", .forge = generic_type_without_arity},
    {"probe-of-another-version", .forge = probe_of_another_version},
    {"internal-helper", .forge = internal_helper},
    {"helper-not-deployed", .forge = helper_not_deployed},
    {0},
};
CC_REGISTER_FAULTS(faults)
