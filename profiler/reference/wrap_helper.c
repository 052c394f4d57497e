#include "reference/wrap_helper.h"

#include "base/pattern.h"
#include "base/unicode.h"
#include "il/encode.h"
#include "log/events.h"
#include "log/visit.h"
#include "reference/settings.h"
#include "reference/wrap_queue.h"

#define HELPER "Corcheck.Helper.dll"
#define GATE "Corcheck.Profiler::Gate()"

static cc_helper_methods helper;

const cc_helper_methods *cc_helper(void)
{
    return &helper;
}

/* Another load context may hold a second copy of the helper. Wrappers report to the first. */
static void connect(const cc_helper_methods *methods)
{
    static cc_lock connecting = CC_LOCK_INITIALIZER;
    cc_visit visit = cc_visit_begin(0);
    cc_lock_take(&connecting);
    if (!helper.enter) {
        helper = *methods;
        if (!cc_wrap_queue_start())
            cc_refuse("the thread for ReJIT requests cannot start");
    }
    cc_lock_drop(&connecting);
    cc_visit_end(visit);
}

static int32_t flush(void)
{
    return cc_wrap_queue_flush();
}

static int32_t want(const WCHAR *units, uint32_t length, int32_t wanted)
{
    cc_visit visit = cc_visit_begin(0);
    cc_buffer patterns = {0};
    cc_append_utf16_as_utf8(&patterns, units, length);
    int32_t changed = patterns.failed ? 0 : cc_wrap_queue_want(cc_buffer_text(&patterns), wanted);
    cc_buffer_free(&patterns);
    cc_visit_end(visit);
    return changed;
}

static void entered(const cc_wrap_site *site)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_WrapEnter);
    cc_log_WrapEnter(site->method);
    cc_visit_end(visit);
}

/* `text` describes the result or the exception. It is null if the helper was given neither. */
static void exited(const cc_wrap_site *site, int32_t threw, const WCHAR *text, uint32_t length,
                   uint64_t nanoseconds)
{
    if (!text) {
        text = site->returns_reference ? u"ref" : u"void";
        length = (uint32_t)cc_utf16_length(text, SIZE_MAX);
    }
    cc_visit visit = cc_visit_begin(threw ? CC_EVENT_WrapThrow : CC_EVENT_WrapReturn);
    (threw ? cc_log_WrapThrow : cc_log_WrapReturn)(site->method, length, text, nanoseconds);
    cc_visit_end(visit);
}

/* As in apps/Helper/Profiler.cs. A change to either needs a new version in both. */
static const struct {
    uintptr_t version;
    void (*connect)(const cc_helper_methods *);
    int32_t (*flush)(void);
    int32_t (*want)(const WCHAR *, uint32_t, int32_t);
    void (*entered)(const cc_wrap_site *);
    void (*exited)(const cc_wrap_site *, int32_t, const WCHAR *, uint32_t, uint64_t);
} functions = {1, connect, flush, want, entered, exited};

static bool replace_gate(const cc_definition *gate)
{
    const cc_il_instruction code[] = {
        {CC_IL_LDC_I8, (intptr_t)&functions}, {CC_IL_CONV_U, 0}, {CC_IL_RET, 0}};
    cc_il_body body;
    cc_il_error error;
    cc_buffer bytes = {0};
    const uint8_t *placed = NULL;
    if (cc_il_body_init(&body)) {
        body.maxstack = 1;
        cc_il_insert(&body, CC_IL_END, code, CC_LENGTH(code), CC_IL_TAKE_NOTHING);
        if (cc_il_encode(&body, &bytes, NULL, &error))
            placed = cc_place_body(gate->module, &bytes);
    }
    cc_il_body_free(&body);
    cc_buffer_free(&bytes);
    return placed &&
           SUCCEEDED(CC_CALL(cc_info(), SetILFunctionBody, gate->module, gate->token, placed));
}

bool cc_helper_open_gate(const cc_definition *method)
{
    if (strcmp(cc_buffer_text(&method->description.name), GATE) != 0)
        return false;
    const cc_module *module = cc_module_of(method->module);
    if (!module || !cc_patterns_match(HELPER, cc_buffer_text(&module->name)))
        return false;
    /* Wrappers could outlive a collectible copy, so that one stays a no-op. */
    if (!module->unload_bit && !replace_gate(method))
        cc_refuse("the helper cannot connect: the runtime refused a body for " GATE);
    return true;
}

bool cc_helper_depends_on(const cc_module *module)
{
    return cc_patterns_match(HELPER "\nSystem.Private.CoreLib.dll", cc_buffer_text(&module->name));
}
