#include "reference/settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "log/events.h"

cc_setting_values cc_settings;

const char *cc_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* A copy, because the app may change its environment later. */
static const char *kept(const char *name)
{
    const char *value = cc_setting(name);
    cc_buffer copy = {0};
    if (value)
        cc_buffer_puts(&copy, value);
    return copy.data;
}

static bool read_mask(void)
{
    const char *text = cc_setting("CORCHECK_MASK");
    if (!text)
        return true;
    char *end;
    errno = 0;
    cc_settings.mask = strtoull(text, &end, 0);
    if (errno != 0 || *end != '\0' || *text < '0' || *text > '9')
        return cc_refuse("CORCHECK_MASK is not a 64-bit number: %s", text);
    return true;
}

bool cc_settings_read(void)
{
    const char *dirty = cc_setting("CORCHECK_DIRTY_REGISTERS");
    cc_settings = (cc_setting_values){
        .hooks = kept("CORCHECK_HOOKS"),
        .include = kept("CORCHECK_INCLUDE"),
        .exclude = kept("CORCHECK_EXCLUDE"),
        .rewrite = kept("CORCHECK_REWRITE"),
        .wrap = kept("CORCHECK_WRAP"),
        .wrap_attribute = kept("CORCHECK_WRAP_ATTRIBUTE"),
        .no_inline = kept("CORCHECK_NO_INLINE"),
        .no_precompiled = kept("CORCHECK_NO_PRECOMPILED"),
        .event_provider = kept("CORCHECK_EVENTPIPE"),
        .dirty_registers = dirty && strcmp(dirty, "0") != 0,
    };
    if (cc_settings.wrap && !cc_settings.wrap_attribute)
        cc_settings.wrap_attribute = "Corcheck.WrapAttribute";
    return read_mask();
}

bool cc_refuse(const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cc_log_ProfilerError(message);
    return false;
}

bool cc_require(HRESULT result, const char *method)
{
    return SUCCEEDED(result) || cc_refuse("%s failed with 0x%08x", method, (unsigned)result);
}
