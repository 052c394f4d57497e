#include "layer/core/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "os/environment.h"

cc_layer_setting_values cc_layer_settings;

static bool is_set(const char *name)
{
    const char *value = cc_variable(name);
    return value && strcmp(value, "1") == 0;
}

static const char *kept(const char *name)
{
    const char *value = cc_variable(name);
    cc_buffer copy = {0};
    if (value)
        cc_buffer_puts(&copy, value);
    return copy.data;
}

static unsigned factor(const char *name)
{
    const char *value = cc_variable(name);
    unsigned long number = value ? strtoul(value, NULL, 10) : 0;
    return number >= 1 && number <= 1000 ? (unsigned)number : 1;
}

bool cc_layer_settings_read(void)
{
    cc_layer_settings = (cc_layer_setting_values){
        .subject = kept("CORCHECK_SUBJECT"),
        .news = kept("CORCHECK_LAYER_NEWS"),
        .log = is_set("CORCHECK_LAYER_LOG"),
        .abort_on_finding = is_set("CORCHECK_ABORT_ON_FINDING"),
        .by_method = is_set("CORCHECK_FINDINGS_BY_METHOD"),
        .more_bodies = is_set("CORCHECK_MORE_BODIES"),
        .slowdown = factor("CORCHECK_SLOWDOWN"),
    };
    return cc_layer_settings.subject;
}
