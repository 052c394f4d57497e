#include "layer/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

cc_layer_setting_values cc_layer_settings;

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && strcmp(value, "1") == 0;
}

bool cc_layer_settings_read(void)
{
    const char *subject = getenv("CORCHECK_SUBJECT");
    cc_buffer copy = {0};
    if (subject)
        cc_buffer_puts(&copy, subject);
    cc_layer_settings = (cc_layer_setting_values){
        .subject = copy.data,
        .log = is_set("CORCHECK_LAYER_LOG"),
        .abort_on_finding = is_set("CORCHECK_ABORT_ON_FINDING"),
        .by_method = is_set("CORCHECK_FINDINGS_BY_METHOD"),
    };
    return cc_layer_settings.subject;
}
