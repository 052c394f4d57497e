#include "reference/settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "log/events.h"
#include "os/environment.h"

cc_setting_values cc_settings;

#define PREFIX "CORCHECK_"

static bool is_companion;
static cc_buffer given;  /* each NAME=VALUE ends with a zero */
static cc_buffer copies; /* of char * */

void cc_settings_be_companion(void)
{
    is_companion = true;
}

bool cc_settings_take(const uint8_t *data, size_t size)
{
    /* A client may count the text's terminator. */
    size -= size > 0 && data[size - 1] == '\0';
    bool valid = size == 0 || !memchr(data, '\0', size);
    for (size_t at = 0, length; valid && at < size; at += length + 1) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        length = end ? (size_t)(end - data) - at : size - at;
        valid = length > strlen(PREFIX) && memcmp(data + at, PREFIX, strlen(PREFIX)) == 0 &&
                memchr(data + at, '=', length);
        cc_buffer_append(&given, data + at, valid ? length : 0);
        cc_buffer_append(&given, "", 1);
    }
    return valid && !given.failed;
}

static const char *look_up(const char *name)
{
    size_t length = strlen(name);
    for (size_t at = 0; at < given.size; at += strlen(given.data + at) + 1) {
        if (strncmp(given.data + at, name, length) == 0 && given.data[at + length] == '=')
            return given.data + at + length + 1;
    }
    if (!is_companion)
        return cc_variable(name);
    char own[64];
    (void)snprintf(own, sizeof own, PREFIX "COMPANION_%s", name + strlen(PREFIX));
    return cc_variable(own);
}

const char *cc_setting(const char *name)
{
    const char *value = look_up(name);
    return value && *value ? value : NULL;
}

/* A copy, because the app may change its environment later. */
static const char *kept(const char *name)
{
    const char *value = cc_setting(name);
    cc_buffer copy = {0};
    if (value) {
        cc_buffer_puts(&copy, value);
        cc_buffer_append(&copies, (const void *)&copy.data, sizeof copy.data);
    }
    return copy.data;
}

void cc_settings_free(void)
{
    cc_settings = (cc_setting_values){0};
    for (size_t i = 0; i < CC_COUNT(&copies, char *); i++)
        free(CC_ITEMS(&copies, char *)[i]);
    cc_buffer_free(&copies);
    cc_buffer_free(&given);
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

static bool is_on(const char *name)
{
    const char *value = cc_setting(name);
    return value && strcmp(value, "0") != 0;
}

bool cc_settings_read(void)
{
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
        .dirty_registers = is_on("CORCHECK_DIRTY_REGISTERS"),
        .no_listings = is_on("CORCHECK_NO_LISTINGS"),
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
