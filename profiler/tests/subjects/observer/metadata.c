/* The metadata object's identity and references, and its interfaces as arguments. */
#include "tests/subjects/observer/observer.h"

#include "base/buffer.h"

static const GUID IID_IMetaDataTables = {
    0xd8f579ab, 0x402d, 0x4b8e, {0x82, 0xd9, 0x5d, 0x63, 0xb1, 0x06, 0x5c, 0x68}};

static void *open_as(ModuleID module, const GUID *iid)
{
    void *opened = NULL;
    SEE(info, GetModuleMetaData, module, CC_OPEN_FOR_WRITE, iid, &opened);
    return opened;
}

static uint32_t references(IUnknown *object)
{
    object->vtbl->AddRef(object);
    return object->vtbl->Release(object);
}

static void see_identity(ModuleID module)
{
    static const GUID *const iids[] = {&IID_IUnknown,
                                       &IID_IMetaDataImport,
                                       &IID_IMetaDataImport2,
                                       &IID_IMetaDataEmit,
                                       &IID_IMetaDataEmit2,
                                       &IID_IMetaDataAssemblyImport,
                                       &IID_IMetaDataAssemblyEmit};
    IUnknown *faces[CC_LENGTH(iids)];
    for (size_t i = 0; i < CC_LENGTH(iids); i++)
        faces[i] = open_as(module, iids[i]);
    uint32_t before = references(faces[0]);
    for (size_t from = 0; from < CC_LENGTH(iids); from++) {
        unsigned same = 0, added = 0;
        for (size_t to = 0; to < CC_LENGTH(iids); to++) {
            IUnknown *answer = subject_query(faces[from], iids[to]);
            same += answer == faces[to];
            added += references(faces[from]) - before;
            CC_RELEASE(answer);
        }
        see("face %zu same=%u added=%u is_unknown=%d is_info=%d", from, same, added,
            faces[from] == faces[0], subject_query(faces[from], &IID_ICorProfilerInfo) != NULL);
    }
    for (size_t i = 0; i < CC_LENGTH(iids); i++)
        see("released %u", before - faces[i]->vtbl->Release(faces[i]));
}

static void see_imports(ModuleID from, ModuleID to)
{
    IMetaDataImport *source = open_as(from, &IID_IMetaDataImport);
    IMetaDataAssemblyImport *origin = subject_query(source, &IID_IMetaDataAssemblyImport);
    IMetaDataEmit *emit = open_as(to, &IID_IMetaDataEmit);
    IMetaDataAssemblyEmit *assembly = subject_query(emit, &IID_IMetaDataAssemblyEmit);
    IMetaDataImport *target = subject_query(emit, &IID_IMetaDataImport);

    mdToken type = 0, type_reference = 0, member_reference = 0;
    WCHAR name[NAME_ROOM] = {0};
    SEE(source, FindTypeDefByName, u"Harness.Observed", 0, &type);
    SEE(emit, DefineImportType, origin, NULL, 0, source, type, assembly, &type_reference);
    SEE(target, GetTypeRefProps, type_reference, NULL, name, NAME_ROOM, NULL);
    see("imported %s", narrow(name).text);
    SEE(emit, DefineImportMember, origin, NULL, 0, source, find_method(u"Answer"), assembly,
        type_reference, &member_reference);
    SEE(target, GetMemberRefProps, member_reference, NULL, name, NAME_ROOM, NULL, NULL, NULL);
    see("imported %s", narrow(name).text);

    /* A field of the source's second type. */
    const uint8_t signature[] = {0x06, 0x12, 2 << 2};
    uint8_t translated[16] = {0};
    uint32_t size = 0;
    SEE(emit, TranslateSigWithScope, origin, NULL, 0, source, signature, sizeof signature, assembly,
        emit, translated, sizeof translated, &size);
    see("translated size=%u %02x%02x%02x%02x", size, translated[0], translated[1], translated[2],
        translated[3]);
    SEE(info, ApplyMetaData, to);

    void *cursor = NULL;
    uint32_t count = 0;
    SEE(source, EnumMethods, &cursor, type, &member_reference, 1, &count);
    SEE(source, CountEnum, cursor, &count);
    CC_CALL(source, CloseEnum, cursor);
    see("methods %u", count);
    IUnknown *held[] = {(void *)source, (void *)origin, (void *)emit, (void *)assembly,
                        (void *)target};
    for (size_t i = 0; i < CC_LENGTH(held); i++)
        CC_RELEASE(held[i]);
}

/* A reference may be taken through one interface and given up through another. */
static void see_unwrapped(ModuleID module)
{
    IMetaDataImport *import = open_as(module, &IID_IMetaDataImport);
    IUnknown *tables = subject_query(import, &IID_IMetaDataTables);
    IUnknown *opened = open_as(module, &IID_IMetaDataTables);
    see("tables given=%d same=%d", tables != NULL, tables == opened);
    if (!tables)
        return;
    IMetaDataImport *again = subject_query(tables, &IID_IMetaDataImport);
    see("tables lead back=%d", again == import);
    CC_RELEASE(import);
    see("valid %d", CC_CALL(again, IsValidToken, find_method(u"Answer")));
    CC_RELEASE(again);
    CC_RELEASE(opened);
    CC_RELEASE(tables);
}

static void visit(void)
{
    ModuleID app = find_module("Scenarios.dll");
    see_identity(app);
    see_imports(app, find_module("Corcheck.Runner.dll"));
    see_unwrapped(app);

    /* With no interface wanted, the runtime does not look at the IID. */
    FunctionID function = 0;
    mdToken token = 0;
    SEE(info, GetFunctionFromToken, app, find_method(u"Answer"), &function);
    SEE(info, GetTokenAndMetaDataFromFunction, function, NULL, NULL, &token);
    see("token matches=%d", token == find_method(u"Answer"));
}

const topic metadata_topic = {"metadata", .visit = visit};
