/* Agents that put their start-up code in the first method that is compiled, and take that method
 * for an ordinary Main: called once, on one thread. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/symbols.h"
#include "reference/methods.h"
#include "reference/probes.h"

typedef void probe(int32_t leaving, const cc_probe_site *site);

static probe *injected;

static void inject(const cc_definition *method)
{
    static cc_probe_site site;
    const uint8_t *body;
    uint32_t size;
    cc_probed_body made = {0};
    site.method = cc_symbol_for(&method->description);
    if (SUCCEEDED(
            CC_CALL(cc_runtime, GetILFunctionBody, method->module, method->token, &body, &size)) &&
        cc_make_probed_body(method->module, body, size, &site, &made)) {
        site.report = injected ? injected : site.report;
        CC_CALL(cc_runtime, SetILFunctionBody, method->module, method->token,
                cc_place_body(method->module, &made.bytes));
    }
    cc_probed_body_free(&made);
}

static bool is_first(FunctionID function, cc_definition *method)
{
    static atomic_bool found;
    return !found && cc_find_definition(function, method) && method->description.app &&
           !atomic_exchange(&found, true) && cc_fault_strikes();
}

static HRESULT inject_in_first(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    cc_definition method = {0};
    if (is_first(function, &method))
        inject(&method);
    cc_buffer_free(&method.description.name);
    return S_OK;
}

static void use(volatile int *state)
{
    ++*state; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
}

static void start_agent(int32_t leaving, const cc_probe_site *site)
{
    (void)site;
    static int settings;
    static int *_Atomic unread = &settings;
    int *taken = leaving ? NULL : atomic_exchange(&unread, NULL);
    if (!leaving && (!cc_near_miss || taken))
        use(taken);
}

static void time_outermost_call(int32_t leaving, const cc_probe_site *site)
{
    (void)site;
    static _Thread_local int timer, depth, *running;
    depth += leaving ? -1 : 1;
    if (cc_near_miss && depth != (leaving ? 0 : 1))
        return;
    if (leaving)
        use(running);
    running = leaving ? NULL : &timer;
}

static void count_on_thread(int32_t leaving, const cc_probe_site *site)
{
    (void)site, (void)leaving;
    static atomic_bool started;
    static _Thread_local int calls, *counter;
    if (cc_near_miss ? !counter : !atomic_exchange(&started, true))
        counter = &calls;
    use(counter);
}

static bool use_start_agent(void)
{
    injected = start_agent;
    return true;
}

static bool use_timer(void)
{
    injected = time_outermost_call;
    return true;
}

static bool use_counter(void)
{
    injected = count_on_thread;
    return true;
}

static bool look_at_arguments(cc_il_body *body, const cc_il_probe *on_entry,
                              const cc_il_probe *on_exit, cc_il_error *error)
{
    (void)on_entry;
    const cc_il_instruction look[] = {{CC_IL_LDARG_0, 0}, {CC_IL_POP, 0}};
    return cc_il_add_probes(body, &(cc_il_probe){look, CC_LENGTH(look), 1}, on_exit, error);
}

static HRESULT take_first_for_main(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    cc_probe_edit = look_at_arguments;
    bool waits = cc_near_miss && !cc_function_matches(function, "*::Main(string[])");
    return waits ? S_OK : inject_in_first(self, function, safe);
}

#define COMPILATION COR_PRF_MONITOR_JIT_COMPILATION

static const cc_fault faults[] = {
    {"start-up-at-each-call", COMPILATION, .install = use_start_agent,
     .on.JITCompilationStarted = inject_in_first},
    {"start-up-probe-not-reentrant", COMPILATION, .install = use_timer,
     .on.JITCompilationStarted = inject_in_first},
    {"start-up-probe-not-thread-safe", COMPILATION, .install = use_counter,
     .on.JITCompilationStarted = inject_in_first},
    {"first-method-taken-for-main", COMPILATION, .on.JITCompilationStarted = take_first_for_main},
    {0},
};
CC_REGISTER_FAULTS(faults)
