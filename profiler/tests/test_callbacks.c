/* Calls every callback through the vtable, including those that the runtime never issues. */
#include <errno.h>

#include "log/events.h"
#include "recording.h"
#include "reference/callbacks.h"
#include "reference/com.h"
#include "script.h"
#include "trace/writer.h"
#include "unit.h"

static const GUID guid = {0x01020304, 0x0506, 0x0708, {9, 10, 11, 12, 13, 14, 15, 16}};
static ICorProfilerCallback11 profiler = {&cc_callbacks};

#define CALL(...) CC_CALL(&profiler, __VA_ARGS__)
#define CALL0(name) cc_callbacks.name(&profiler)
#define ADDRESS(number) ((void *)(uintptr_t)(number))

static void call_loader(void)
{
    AppDomainID domain = named_id(CC_ID_DOMAIN, "Domain");
    AssemblyID assembly = named_id(CC_ID_ASSEMBLY, "Library");
    ModuleID module = named_id(CC_ID_MODULE, "Library.dll");
    ClassID class = named_id(CC_ID_CLASS, "Widget");
    /* With no runtime to ask, an ID that is only now being born has no name. */
    CALL(AppDomainCreationStarted, 1);
    CALL(AppDomainCreationFinished, 1, S_OK);
    CALL(AssemblyLoadStarted, 2);
    CALL(ModuleLoadStarted, 3);
    CALL(ModuleLoadFinished, 3, E_FAIL);
    CALL(AssemblyLoadFinished, 2, E_OUTOFMEMORY);
    CALL(ClassLoadStarted, 4);
    CALL(ClassLoadFinished, 4, S_OK);
    CALL(ModuleAttachedToAssembly, module, assembly);
    CALL(ModuleInMemorySymbolsUpdated, module);
    CALL(GetAssemblyReferences, (const WCHAR[]){'L', 0xe9, 0}, ADDRESS(0x10));
    CALL(COMClassicVTableCreated, class, &guid, ADDRESS(0x20), 7);
    CALL(COMClassicVTableDestroyed, class, &guid, ADDRESS(0x20));
    CALL(AssemblyUnloadStarted, assembly);
    CALL(ModuleUnloadStarted, module);
    CALL(ClassUnloadStarted, class);
    CALL(ClassUnloadFinished, class, S_OK);
    CALL(ModuleUnloadFinished, module, S_OK);
    CALL(AssemblyUnloadFinished, assembly, S_OK);
    CALL(AppDomainShutdownStarted, domain);
    CALL(AppDomainShutdownFinished, domain, S_FALSE);
}

static void call_compiler(FunctionID function)
{
    ModuleID module = named_id(CC_ID_MODULE, "App.dll");
    CALL(JITCachedFunctionSearchStarted, function, &(BOOL){true});
    CALL(JITCachedFunctionSearchFinished, function, COR_PRF_CACHED_FUNCTION_NOT_FOUND);
    CALL(JITCompilationStarted, function, true);
    CALL(JITInlining, function, named_id(CC_ID_FUNCTION, "App::Callee()"), &(BOOL){false});
    CALL(JITCompilationFinished, function, S_OK, false);
    CALL(GetReJITParameters, module, 0x06000001, ADDRESS(0x30));
    CALL(ReJITCompilationStarted, function, 5, true);
    CALL(ReJITCompilationFinished, function, 5, S_OK, true);
    CALL(ReJITError, module, 0x06000002, 0, E_INVALIDARG);
    CALL(JITFunctionPitched, function);
    CALL(FunctionUnloadStarted, function);
    CALL(DynamicMethodJITCompilationStarted, 6, true, (const uint8_t[]){0x17, 0x2a}, 2);
    CALL(DynamicMethodJITCompilationFinished, 6, S_OK, true);
    CALL(DynamicMethodUnloaded, named_id(CC_ID_FUNCTION, "<dynamic>::Made"));
}

static void call_collector(ThreadID thread)
{
    const ObjectID old[] = {0x1000, 0x2000};
    const ObjectID new[] = {0x3000, 0x4000};
    const uint32_t lengths[] = {24, 48};
    const uintptr_t wide_lengths[] = {24, UINT64_C(5) << 32};
    ClassID class = named_id(CC_ID_CLASS, "Node");
    CALL(ObjectAllocated, 0x1000, class);
    CALL(HandleCreated, 0x50, 0x1000);
    CALL(RuntimeSuspendStarted, COR_PRF_SUSPEND_FOR_PROFILER);
    CALL0(RuntimeSuspendAborted);
    CALL(RuntimeSuspendStarted, COR_PRF_SUSPEND_FOR_GC);
    CALL(RuntimeThreadSuspended, thread);
    CALL0(RuntimeSuspendFinished);
    CALL(GarbageCollectionStarted, 3, (const BOOL[]){1, 1, 0}, COR_PRF_GC_INDUCED);
    CALL(ObjectsAllocatedByClass, 1, &class, (const uint32_t[]){9});
    CALL(FinalizeableObjectQueued, COR_PRF_FINALIZER_CRITICAL, 0x2000);
    CALL(MovedReferences2, 2, old, new, wide_lengths);
    CALL(MovedReferences, 2, old, new, lengths);
    CALL(SurvivingReferences2, 2, old, wide_lengths);
    CALL(SurvivingReferences, 2, old, lengths);
    CALL(RootReferences2, 2, new, (const uint32_t[]){COR_PRF_GC_ROOT_HANDLE, 9},
         (const uint32_t[]){COR_PRF_GC_ROOT_PINNING | COR_PRF_GC_ROOT_INTERIOR, 0x100},
         (const RootID[]){0x50, 0});
    CALL(RootReferences, 2, new);
    CALL(ConditionalWeakTableElementReferences, 1, old, new, (const GCHandleID[]){0x58});
    CALL(ObjectReferences, 0x3000, class, 0, NULL);
    CALL0(GarbageCollectionFinished);
    CALL0(RuntimeResumeStarted);
    CALL(RuntimeThreadResumed, thread);
    CALL0(RuntimeResumeFinished);
    CALL(HandleDestroyed, 0x50);
}

static void call_exceptions(FunctionID function)
{
    CALL(ExceptionThrown, 0x5000);
    CALL(ExceptionOSHandlerEnter, 1);
    CALL(ExceptionSearchFunctionEnter, function);
    CALL(ExceptionSearchFilterEnter, function);
    CALL0(ExceptionSearchFilterLeave);
    CALL(ExceptionSearchCatcherFound, function);
    CALL0(ExceptionSearchFunctionLeave);
    CALL(ExceptionOSHandlerLeave, 2);
    CALL(ExceptionUnwindFunctionEnter, function);
    CALL(ExceptionUnwindFinallyEnter, function);
    CALL0(ExceptionUnwindFinallyLeave);
    CALL0(ExceptionUnwindFunctionLeave);
    CALL(ExceptionCatcherEnter, function, 0x5000);
    CALL0(ExceptionCatcherLeave);
    CALL0(ExceptionCLRCatcherFound);
    CALL0(ExceptionCLRCatcherExecute);
}

static void call_interop(FunctionID function, ThreadID thread)
{
    CALL(ManagedToUnmanagedTransition, function, COR_PRF_TRANSITION_CALL);
    CALL(UnmanagedToManagedTransition, function, COR_PRF_TRANSITION_RETURN);
    CALL0(RemotingClientInvocationStarted);
    CALL(RemotingClientSendingMessage, &guid, true);
    CALL(RemotingServerReceivingMessage, NULL, true);
    CALL0(RemotingServerInvocationStarted);
    CALL0(RemotingServerInvocationReturned);
    CALL(RemotingServerSendingReply, &guid, false);
    CALL(RemotingClientReceivingReply, &guid, false);
    CALL0(RemotingClientInvocationFinished);
    CALL(EventPipeProviderCreated, 7);
    CALL(EventPipeEventDelivered, named_id(CC_ID_PROVIDER, "Source"), 11, 12, 1,
         (const uint8_t[]){0xaa}, 2, (const uint8_t[]){0xbb, 0xcc}, &guid, NULL, thread, 2,
         (const CodeAddress[]){0x60, 0x70});
}

static void log_own_events(FunctionID function)
{
    uint32_t client = symbol("App::Hooked()");
    const uint32_t sizes[] = {4, 16};
    cc_log_ProfilerReady("10.0.0", COR_PRF_MONITOR_GC | COR_PRF_HIGH_BASIC_GC);
    cc_log_FaultFired("fault");
    cc_log_FunctionIDMapper2(function, true);
    cc_log_FunctionEnter(client);
    cc_log_FunctionLeave(client);
    cc_log_FunctionTailcall(client);
    cc_log_FunctionEnter2(function, client, 2, sizes);
    cc_log_FunctionLeave2(function, client, 8);
    cc_log_FunctionTailcall2(function, client);
    cc_trace_write_call(CC_WORD_ENTER, client);
    cc_trace_write_call(CC_WORD_LEAVE, client);
    cc_trace_write_call(CC_WORD_TAILCALL, client);
    cc_log_FunctionEnter3WithInfo(function, 2, sizes);
    cc_log_FunctionLeave3WithInfo(function, 8);
    cc_log_FunctionTailcall3WithInfo(function);
    cc_log_ILRewritten(client, "ret", "nop\nret");
    cc_log_ILNotRewritten(client, "a reason");
    cc_log_ProbeEnter(client);
    cc_log_ProbeLeave(client);
    cc_log_HookChecked(CC_HOOK_LEAVE, CC_PATH_STUB, function, "errno");
    cc_log_ILReplaced(client);
}

static void explain_counter(uint32_t counter, cc_counted counts, const char *name)
{
    cc_trace_explain_counter((cc_counter_meaning){counter, counts, .name = cc_text_of(name)});
}

static void log_findings_and_counters(void)
{
    cc_counter_block *findings = cc_trace_counters(0, 3);
    findings->counters[1] = (cc_counter){.calls = 7, .nanoseconds = 5};
    cc_log_Finding(1, "id.dead", "a \"message\"", "Shutdown", "A::B()", true, "id.early",
                   "born\ndied", "0x1 - lib.so");
    cc_log_Finding(2, "call.not-resumed", "withdrawn", "", "", false, "", "", "");
    uint32_t first = cc_trace_new_symbols(2);
    explain_counter(first, CC_COUNTS_CALLBACK, "Shutdown");
    explain_counter(first + 1, CC_COUNTS_HOOK, "direct enter");
    explain_counter(first + 1, CC_COUNTS_CHECKS, "hook.errno");
    for (uint32_t thread = 1; thread <= 2; thread++) {
        cc_counter_block *block = cc_trace_counters(first, 2);
        block->thread = thread;
        block->counters[0] = (cc_counter){.calls = 1, .nanoseconds = 10, .longest = thread};
        block->counters[1] = (cc_counter){.calls = 3, .active = thread - 1};
    }
}

static void live_and_die(void)
{
    CALL(ThreadCreated, 8);
    CALL(ThreadAssignedToOSThread, 8, UINT32_MAX);
    CALL(ThreadNameChanged, 8, 2, (const WCHAR[]){'w', 0x65e5});
    CALL(ThreadDestroyed, 8);
}

static void call_everything(void)
{
    FunctionID function = named_id(CC_ID_FUNCTION, "App::Method(int32)");
    ThreadID thread = named_id(CC_ID_THREAD, "Other");
    /* Initialize cannot succeed without a runtime; the scenarios see that it does with one. */
    cc_handlers.Initialize = NULL;
    cc_handlers.InitializeForAttach = NULL;
    cc_handlers.ProfilerAttachComplete = cc_handlers.ProfilerDetachSucceeded = NULL;
    CALL(LoadAsNotificationOnly, &(BOOL){true});
    CALL(Initialize, ADDRESS(0x80));
    CALL(InitializeForAttach, ADDRESS(0x80), (const uint8_t[]){1, 2, 3}, 3);
    CALL0(ProfilerAttachComplete);
    call_loader();
    call_compiler(function);
    call_collector(thread);
    call_exceptions(function);
    call_interop(function, thread);
    log_own_events(function);
    cc_log_ProfilerError("a message");
    log_findings_and_counters();
    run_on_new_thread(live_and_die);
    CALL0(ProfilerDetachSucceeded);
    CALL0(Shutdown);
}

static void assert_shows_every_event(const char *path)
{
    cc_buffer expected = read_file(TEST_DATA "/every-event.txt");
    cc_buffer shown = render(cc_show_text, path);
    assert_string_equal(shown.data, expected.data);
    cc_buffer_free(&shown);
    cc_buffer_free(&expected);

    cc_buffer summary = render(cc_show_summary, path);
    expected = read_file(TEST_DATA "/layer-summary.txt");
    assert_holds_each_line(summary.data, expected.data);
    cc_buffer_free(&summary);
    cc_buffer_free(&expected);
}

TEST(every_event_is_logged_with_its_arguments)
{
    assert_int_equal(record(call_everything), 0);
    assert_shows_every_event(recording_path());

    cc_buffer summary = render(cc_show_summary, recording_path());
    size_t callbacks = 0;
    for (unsigned id = 0; id < CC_EVENT_Name; id++) {
        cc_buffer key = {0};
        if (cc_event_types[id].name) {
            cc_buffer_printf(&key, "\"%s\":", cc_event_types[id].name);
            callbacks += strstr(summary.data, key.data) != NULL;
        }
        cc_buffer_free(&key);
    }
    assert_int_equal(callbacks, 95);
    cc_buffer_free(&summary);
}

/* Stored traces must open in every later release. Never make this file again. */
TEST(a_trace_stored_in_format_1_shows_the_same)
{
    assert_shows_every_event(TEST_DATA "/format-1.trace");
}

static HRESULT spoil_errno(ICorProfilerCallback11 *self)
{
    (void)self;
    errno = EDOM;
    return S_FALSE;
}

TEST(a_callback_keeps_errno_and_returns_its_handlers_answer)
{
    cc_handlers.RuntimeResumeStarted = spoil_errno;
    errno = ENOENT;
    assert_int_equal(CALL0(RuntimeResumeStarted), S_FALSE);
    assert_int_equal(errno, ENOENT);
    cc_handlers.RuntimeResumeStarted = NULL;
}

TEST(the_factory_answers_only_for_its_own_clsid_and_interfaces)
{
    void *object = &object;
    assert_int_equal(cc_get_class_object(&guid, &IID_IUnknown, &IID_IClassFactory, &object),
                     CLASS_E_CLASSNOTAVAILABLE);
    assert_null(object);
    assert_int_equal(cc_get_class_object(&guid, &guid, &IID_IClassFactory, &object), S_OK);
    IClassFactory *factory = object;

    const GUID *const versions[] = {CC_CALLBACK_IIDS};
    assert_int_equal(CC_LENGTH(versions), 12);
    for (size_t i = 0; i < CC_LENGTH(versions); i++) {
        assert_int_equal(CC_CALL(factory, CreateInstance, NULL, versions[i], &object), S_OK);
        assert_ptr_equal(((ICorProfilerCallback11 *)object)->vtbl, &cc_callbacks);
    }
    assert_int_equal(CC_CALL(factory, CreateInstance, NULL, &IID_ICorProfilerInfo, &object),
                     E_NOINTERFACE);
    assert_null(object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_is_logged_with_its_arguments),
        cmocka_unit_test(a_trace_stored_in_format_1_shows_the_same),
        cmocka_unit_test(a_callback_keeps_errno_and_returns_its_handlers_answer),
        cmocka_unit_test(the_factory_answers_only_for_its_own_clsid_and_interfaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
