#include "layer/rules/call/wording.h"

#include <inttypes.h>

#include "layer/rules/call/circumstances.h"
#include "layer/rules/call/table.h"
#include "layer/state/version.h"
#include "log/visit.h"

/* Measured, one flag at a time. They only choose the flags that a message names. */
#define FREED_IN_10 (COR_PRF_DISABLE_INLINING | COR_PRF_DISABLE_OPTIMIZATIONS)
#define IMMUTABLE UINT64_C(0x8EEF8CC00)
#define FOR_ATTACHED UINT64_C(0xF6100502FE)
#define FOR_NOTIFICATION_ONLY UINT64_C(0xFEB1E32B7F)

static void append_name(cc_buffer *out, const cc_named_value *names, uint64_t value)
{
    while (names->name && names->value != value)
        names++;
    if (names->name)
        cc_buffer_puts(out, names->name);
    else
        cc_buffer_printf(out, "0x%" PRIx64, value);
}

void cc_append_failure(cc_buffer *out, HRESULT result)
{
    append_name(out, cc_failure_names, (uint32_t)result);
}

static void append_flags(cc_buffer *out, COR_PRF_MONITOR flags)
{
    if (flags == 0)
        cc_buffer_puts(out, "one of these flags");
    for (; flags != 0; flags &= flags - 1) {
        append_name(out, cc_flag_names, flags & -flags);
        cc_buffer_puts(out, flags & (flags - 1) ? " or " : "");
    }
}

static const char *place(void)
{
    const cc_call *callback = cc_true_callback();
    if (cc_is_in_direct_hook())
        return "a direct hook";
    if (callback)
        return cc_call_name(callback);
    ICorProfilerInfo12 *info = cc_info();
    ThreadID thread;
    return info && CC_CALL(info, GetCurrentThreadID, &thread) == CORPROF_E_NOT_MANAGED_THREAD
               ? "a thread of the profiler's own"
               : "a managed thread outside any callback";
}

static void append_parameter(cc_buffer *out, const cc_call *request, const char *name)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        if (strcmp(method->parameters[i].name, name) == 0)
            cc_buffer_printf(out, "0x%" PRIxPTR, request->arguments[i]);
    }
}

static void append_word(cc_buffer *out, const cc_call *request, const char *word)
{
    COR_PRF_MONITOR freed = cc_runtime_major() >= 10 ? FREED_IN_10 : 0;
    COR_PRF_MONITOR wanted = cc_mask_asked_for(request);
    if (strcmp(word, "place") == 0)
        cc_buffer_puts(out, place());
    else if (strcmp(word, "zero") == 0)
        cc_buffer_puts(out, cc_zero_id(request));
    else if (strcmp(word, "null") == 0)
        cc_buffer_puts(out, cc_null_argument(request));
    else if (strcmp(word, "mask") == 0)
        cc_buffer_printf(out, "0x%" PRIx64, cc_subject_mask());
    else if (strcmp(word, "immutable") == 0)
        append_flags(out, (wanted ^ cc_subject_mask()) & IMMUTABLE & ~freed);
    else if (strcmp(word, "unattachable") == 0)
        append_flags(out, wanted & ~(FOR_ATTACHED | freed));
    else if (strcmp(word, "unlistenable") == 0)
        append_flags(out, wanted & ~FOR_NOTIFICATION_ONLY);
    else
        append_parameter(out, request, word);
}

void cc_append_explanation(cc_buffer *out, const cc_call *request, const char *text)
{
    for (const char *open; (open = strchr(text, '{'));) {
        char word[32] = "";
        size_t length = strcspn(open + 1, "}");
        memcpy(word, open + 1, length < sizeof word ? length : 0);
        cc_buffer_append(out, text, (size_t)(open - text));
        append_word(out, request, word);
        text = open + 1 + length + 1;
    }
    cc_buffer_puts(out, text);
}
