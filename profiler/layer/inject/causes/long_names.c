#include "layer/inject/causes/long_names.h"

#include "base/map.h"
#include "os/thread.h"

enum {
    EXCESS = 40 /* characters by which a name is too long */
};

static cc_lock names_lock = CC_LOCK_INITIALIZER;
static cc_map names_asked; /* by the object that was asked, and the ID or token */

/* Whoever has asked about a name may know its length, and a retry must get the truth. */
static bool is_first_question(const cc_call *request)
{
    bool is_token = cc_method_of(request)->parameters[0].meaning == CC_MEANS_NOTHING;
    uint64_t scope = is_token ? (uintptr_t)request->target * 0x9e3779b97f4a7c15 : 0;
    uint64_t key = scope + request->arguments[0];
    if (key == 0 || cc_map_get(&names_asked, key))
        return false;
    cc_lock_take(&names_lock);
    bool first = !cc_map_get(&names_asked, key) && cc_map_put(&names_asked, key, 1);
    cc_lock_drop(&names_lock);
    return first;
}

bool cc_name_may_be_too_long(const cc_call *request, int text, uint32_t below)
{
    size_t room = cc_value_count(request, text);
    return is_first_question(request) && room > 0 && room < below;
}

/* A method that fails for lack of room gives none of the name. */
bool cc_lengthen_name(const cc_call *request, int text, int length, uint32_t below, HRESULT result)
{
    uint32_t room = (uint32_t)cc_value_count(request, text);
    WCHAR *name = (WCHAR *)request->arguments[text];
    uint32_t *needed = (uint32_t *)request->arguments[length];
    if (needed && *needed > room)
        return false;
    uint32_t end = 0;
    while (SUCCEEDED(result) && end < room - 1 && name[end])
        end++;
    while (SUCCEEDED(result) && end < room - 1)
        name[end++] = 'x';
    name[end] = 0;
    if (needed)
        *needed = room + EXCESS < below ? room + EXCESS : below;
    return true;
}
