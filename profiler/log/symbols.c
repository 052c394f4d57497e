#include "log/symbols.h"

#include "base/map.h"
#include "log/modules.h"
#include "log/visit.h"
#include "os/thread.h"
#include "trace/writer.h"

/* An entry is a symbol, this flag, and in its upper half the unload bits. */
#define AWAITS_NAME (UINT64_C(1) << 31)

static cc_map entries[CC_ID_KINDS];
static cc_map handles;
static cc_lock writing = CC_LOCK_INITIALIZER;

static uint32_t symbol_in(uint64_t entry)
{
    return (uint32_t)entry & CC_MAX_SYMBOL;
}

static void set(cc_map *map, uintptr_t id, uint64_t entry)
{
    cc_lock_take(&writing);
    cc_map_put(map, id, entry);
    cc_lock_drop(&writing);
}

/* Asks the runtime for the name. `symbol` is the one that awaits it, or 0. */
static uint32_t learn(cc_id_kind kind, uintptr_t id, uint32_t symbol)
{
    cc_description description = {0};
    bool named = cc_describe(kind, id, &description);

    cc_lock_take(&writing);
    /* Another thread may have learnt it first. */
    uint64_t entry = cc_map_get(&entries[kind], id);
    bool first = entry == 0 || symbol != 0;
    if (symbol == 0)
        symbol = first ? cc_trace_new_symbol() : symbol_in(entry);
    if (first && named)
        cc_trace_name(symbol, description.app, &description.name);
    /* A failure is not remembered: a later callback may be a better time to ask. */
    if (first)
        cc_map_put(&entries[kind], id,
                   named ? symbol | (uint64_t)description.unload_bits << 32 : 0);
    cc_lock_drop(&writing);

    cc_buffer_free(&description.name);
    return symbol;
}

static bool depends_on(uint64_t entry, void *unload_bit)
{
    return entry >> 32 & *(uint32_t *)unload_bit;
}

/* Functions, and many classes, end with their module and have no callback of their own. */
static void forget_contents(ModuleID module)
{
    uint32_t unload_bit = cc_module_forget(module);
    cc_lock_take(&writing);
    cc_map_remove_if(&entries[CC_ID_CLASS], depends_on, &unload_bit);
    cc_map_remove_if(&entries[CC_ID_FUNCTION], depends_on, &unload_bit);
    cc_lock_drop(&writing);
}

uint32_t cc_symbol(cc_id_kind kind, uintptr_t id, cc_life life)
{
    if (id == 0)
        return 0;
    uint64_t entry = cc_map_get(&entries[kind], id);
    uint32_t symbol = symbol_in(entry);
    switch (life) {
    case CC_EARLY:
        symbol = cc_trace_new_symbol();
        set(&entries[kind], id, symbol | AWAITS_NAME);
        return symbol;
    case CC_BORN:
        if (entry & AWAITS_NAME)
            return learn(kind, id, symbol);
        set(&entries[kind], id, 0);
        return learn(kind, id, 0);
    case CC_DEAD:
        set(&entries[kind], id, 0);
        if (kind == CC_ID_MODULE)
            forget_contents(id);
        return symbol ? symbol : cc_trace_new_symbol();
    default:
        return symbol ? symbol : learn(kind, id, 0);
    }
}

void cc_symbols_forget_all(void)
{
    for (size_t kind = 0; kind < CC_ID_KINDS; kind++)
        cc_map_free(&entries[kind]);
    cc_map_free(&handles);
    cc_modules_forget_all();
}

uint32_t cc_symbol_for(const cc_description *description)
{
    uint32_t symbol = cc_trace_new_symbol();
    cc_trace_name(symbol, description->app, &description->name);
    return symbol;
}

uint32_t cc_symbol_of_object(ObjectID object)
{
    ICorProfilerInfo12 *info = cc_info();
    ClassID class = 0;
    if (!info || object == 0 || FAILED(CC_CALL(info, GetClassFromObject, object, &class)))
        return 0;
    return cc_symbol(CC_ID_CLASS, class, CC_LIVE);
}

uint32_t cc_symbol_of_handle(GCHandleID handle, cc_life life, ObjectID object)
{
    bool born = life == CC_BORN;
    uint32_t symbol = born ? cc_symbol_of_object(object) : (uint32_t)cc_map_get(&handles, handle);
    /* Some handles are destroyed without having been created, in a slot that had another's name. */
    set(&handles, handle, born ? symbol : 0);
    return symbol;
}
