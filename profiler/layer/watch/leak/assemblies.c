/* One assembly that injected code loads again and again. A copy that can unload is no leak. */
#include "base/hash.h"
#include "base/map.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/injected.h"
#include "log/modules.h"

enum {
    /* Neither counts the first copy. Threads that race through a guard make only a few. */
    FEW_COPIES = 2,
    MANY_COPIES = 16,
    MOST_LOOKS = 256 /* at the copies of one name */
};

static cc_lock counting = CC_LOCK_INITIALIZER;
static cc_map counts;
static cc_map warnings; /* a count's key to the number of its finding */

static uint64_t count_one(uint64_t key)
{
    cc_lock_take(&counting);
    uint64_t count = cc_map_get(&counts, key | 1) + 1;
    cc_map_put(&counts, key | 1, count);
    cc_lock_drop(&counting);
    return count;
}

/* Emitted modules share a name, but not this. */
static bool version_of(ModuleID module, GUID *version)
{
    IMetaDataImport2 *metadata = cc_module_metadata(module);
    return metadata && SUCCEEDED(CC_CALL(metadata, GetScopeProps, NULL, 0, NULL, version));
}

static void report(uint64_t key, uint64_t copies, const char *name, cc_injected_call call)
{
    cc_finding finding = {CC_RULE_leak_assembly,
                          .origin = call.origin,
                          .module = call.caller.module,
                          .method = call.caller.token,
                          .harmless = copies < MANY_COPIES,
                          .of_no_callback = true};
    char room[256];
    cc_buffer text = cc_buffer_over(room, sizeof room);
    cc_buffer_printf(&text,
                     "code that was injected here has loaded %s at least %u more times, and "
                     "no copy can unload",
                     name, (unsigned)copies);
    if (copies == MANY_COPIES) {
        cc_withdraw((cc_finding_number)cc_map_get(&warnings, key | 1));
        cc_report(finding, "%s", cc_buffer_text(&text));
    } else {
        cc_finding_number number = cc_report_for_now(finding, "%s", cc_buffer_text(&text));
        cc_lock_take(&counting);
        cc_map_put(&warnings, key | 1, number);
        cc_lock_drop(&counting);
    }
    cc_buffer_free(&text);
}

static void check_load(cc_call *load_finished)
{
    ModuleID id = load_finished->arguments[0];
    bool has_loaded = SUCCEEDED((HRESULT)load_finished->arguments[1]);
    const cc_module *module = has_loaded && cc_is_watched(CC_WATCH_LEAK) ? cc_module_of(id) : NULL;
    if (!module || module->unload_bit)
        return;
    cc_checked(CC_RULE_leak_assembly);
    const char *name = cc_buffer_text(&module->name);
    uint64_t namesakes = count_one(cc_hash_text(CC_HASH_START, name));
    cc_injected_call call;
    GUID version;
    if (namesakes == 1 || namesakes > MOST_LOOKS || !cc_find_injected_call(&call) ||
        !version_of(id, &version))
        return;
    uint64_t key = cc_mix(cc_mix(0, call.caller.module), call.caller.token);
    key = cc_hash(key, &version, sizeof version);
    uint64_t copies = count_one(key);
    if (copies == FEW_COPIES || copies == MANY_COPIES)
        report(key, copies, name, call);
}

static const cc_observer observers[] = {
    {CC_CHECK_EFFECTS, check_load, CC_ONLY(CC_ON_ModuleLoadFinished)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
