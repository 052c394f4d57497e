#include "reference/decline.h"

#include "api/gc_callbacks.h"
#include "base/buffer.h"
#include "base/pattern.h"
#include "log/events.h"
#include "reference/callbacks.h"
#include "reference/settings.h"

#define DEFINE(name)                                                                               \
    static HRESULT decline_##name(void)                                                            \
    {                                                                                              \
        cc_log_Declined(#name);                                                                    \
        return E_NOTIMPL;                                                                          \
    }                                                                                              \
    static void install_##name(void)                                                               \
    {                                                                                              \
        CC_SET_CALLBACK(cc_handlers, name, decline_##name);                                        \
    }
CC_HEAP_REPORTS(DEFINE)
CC_GC_NOTICES(DEFINE)

#define ENTRY(name) {#name, install_##name},
static const struct {
    const char *name;
    void (*install)(void);
} callbacks[] = {CC_HEAP_REPORTS(ENTRY) CC_GC_NOTICES(ENTRY)};

static bool decline_matching(const char *pattern)
{
    bool found = false;
    for (size_t i = 0; i < CC_LENGTH(callbacks); i++) {
        if (cc_patterns_match(pattern, callbacks[i].name)) {
            callbacks[i].install();
            found = true;
        }
    }
    return found || cc_refuse("CORCHECK_DECLINE names no GC callback: %s", pattern);
}

bool cc_decline(const char *names)
{
    bool known = true;
    for (const char *rest = names; rest && known;) {
        size_t size = strcspn(rest, ",");
        cc_buffer pattern = {0};
        cc_buffer_printf(&pattern, "%.*s", (int)size, rest);
        known = decline_matching(cc_buffer_text(&pattern));
        cc_buffer_free(&pattern);
        rest = rest[size] ? rest + size + 1 : NULL;
    }
    return known;
}
