/* Each kind of enumerator, and its clone. */
#include "tests/subjects/observer/observer.h"

/* The five have one layout, and items of at most two words that start with an ID. */
typedef ICorProfilerModuleEnum any_enumerator;

static void see_enumerator(const char *kind, HRESULT result, void *opened, const GUID *iid)
{
    any_enumerator *first = opened, *copy = NULL;
    if (see_result(kind, result) != S_OK)
        return;
    any_enumerator *again = subject_query(first, iid);
    see("%s same=%d references=%u", kind, again == first, again->vtbl->Release(again));

    uint32_t count = 0, copied = 0, fetched = 0;
    uintptr_t item[2] = {0}, copied_item[2] = {0};
    CC_CALL(first, GetCount, &count);
    /* The runtime does not implement this for every kind. */
    if (SEE(first, Clone, &copy) == S_OK) {
        CC_CALL(copy, GetCount, &copied);
        SEE(copy, Next, 1, copied_item, NULL);
    }
    SEE(first, Next, 1, item, &fetched);
    see("%s any=%d fetched=%u", kind, count > 0, fetched);
    SEE(first, Skip, count);
    SEE(first, Next, 1, item, &fetched);
    SEE_BARE(first, Reset);
    see("%s left=%u", kind, first->vtbl->Release(first));
    if (copy) {
        see("%s clone apart=%d alike=%d", kind, copy != first,
            copied == count && item[0] == copied_item[0]);
        SEE_BARE(copy, Reset);
        see("%s clone left=%u", kind, copy->vtbl->Release(copy));
    }
}

static void see_inliners(void)
{
    ModuleID library = find_module("System.Private.CoreLib.dll");
    IMetaDataImport *import;
    mdToken type = 0, method = 0;
    if (SEE(info, GetModuleMetaData, library, CC_OPEN_FOR_READ, &IID_IMetaDataImport,
            (void **)&import) != S_OK)
        return;
    CC_CALL(import, FindTypeDefByName, u"System.String", 0, &type);
    CC_CALL(import, FindMethod, type, u"IsNullOrEmpty", NULL, 0, &method);
    CC_RELEASE(import);
    ICorProfilerMethodEnum *methods = NULL;
    BOOL incomplete;
    HRESULT result = CC_CALL(info, EnumNgenModuleMethodsInliningThisMethod, library, library,
                             method, &incomplete, &methods);
    see_enumerator("inliners", result, methods, &IID_ICorProfilerMethodEnum);
}

#define SEE_ENUMERATOR(method, type)                                                               \
    do {                                                                                           \
        ICorProfiler##type *opened = NULL;                                                         \
        HRESULT result = CC_CALL(info, method, &opened);                                           \
        see_enumerator(#method, result, opened, &IID_ICorProfiler##type);                          \
    } while (0)

static void visit(void)
{
    SEE_ENUMERATOR(EnumModules, ModuleEnum);
    SEE_ENUMERATOR(EnumThreads, ThreadEnum);
    SEE_ENUMERATOR(EnumJITedFunctions, FunctionEnum);
    SEE_ENUMERATOR(EnumJITedFunctions2, FunctionEnum);
    SEE_ENUMERATOR(EnumerateNonGCObjects, ObjectEnum);
    see_inliners();
}

const topic enumerators_topic = {"enumerators", .visit = visit};
