/* The profiler under test. It lists each module that the app loads in the file INVENTORY_FILE.
 *
 * To need no headers of the runtime's, it calls COM methods by their places in corprof.idl. */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int32_t HRESULT;
typedef void (*slot)(void);
typedef struct {
    const slot *vtable;
} object;
typedef struct {
    uint32_t a;
    uint16_t b, c;
    uint8_t d[8];
} GUID;

#define S_OK 0
#define E_NOINTERFACE ((HRESULT)0x80004002)
#define CLASS_E_CLASSNOTAVAILABLE ((HRESULT)0x80040111)
#define METHOD(self, place, ...) ((HRESULT(*)(object *, __VA_ARGS__))(self)->vtable[place])

static const GUID own_clsid = {0x8D3C5E71, 0x4B2A, 0x4F96, {0xA1, 0xC7, 0xC0, 0xC4, 0xEC, 0, 1, 3}};
static const GUID unknown_iid = {0, 0, 0, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};
static const GUID factory_iid = {1, 0, 0, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};
static const GUID callback_iid = {
    0x176FBED1, 0xA55C, 0x4796, {0x98, 0xCA, 0xA9, 0xDA, 0x0E, 0xF8, 0x83, 0xE7}};
static const GUID callback2_iid = {
    0x8A8CC829, 0xCCF2, 0x49FE, {0xBB, 0xAE, 0x0F, 0x02, 0x22, 0x28, 0x07, 0x1A}};
static const GUID info3_iid = {
    0xB555ED4F, 0x452A, 0x4E54, {0x8B, 0x39, 0xB5, 0x36, 0x0B, 0xAD, 0x32, 0xA0}};

enum {
    QUERY_INTERFACE = 0,
    SET_EVENT_MASK = 16,
    GET_MODULE_INFO = 20,
    INITIALIZE = 3,
    SHUTDOWN = 4,
    MODULE_LOAD_FINISHED = 14,
    CALLBACK2_SLOTS = 80,
    MONITOR_MODULE_LOADS = 4,
    ROOM = 4096
};

static object *info;
static FILE *inventory;
static atomic_bool is_shut_down;
static atomic_int callbacks_at_work;

static HRESULT initialize(object *self, object *runtime)
{
    (void)self;
    const char *file = getenv("INVENTORY_FILE");
    inventory = file ? fopen(file, "ae") : NULL;
    HRESULT result =
        METHOD(runtime, QUERY_INTERFACE, const GUID *, object **)(runtime, &info3_iid, &info);
    return result < 0 ? result : METHOD(info, SET_EVENT_MASK, uint32_t)(info, MONITOR_MODULE_LOADS);
}

/* Other threads may load modules during and after this, when the runtime must not be called. */
static HRESULT shut_down(object *self)
{
    (void)self;
    is_shut_down = true;
    while (callbacks_at_work > 0)
        sched_yield();
    return S_OK;
}

static void list_module(uintptr_t module)
{
    int saved_errno = errno;
    uint16_t wide[ROOM];
    uint32_t length = 0;
    char name[ROOM] = "unknown";
    if (METHOD(info, GET_MODULE_INFO, uintptr_t, void *, uint32_t, uint32_t *, uint16_t *,
               void *)(info, module, NULL, ROOM, &length, wide, NULL) == S_OK) {
        for (uint32_t i = 0; i < length && i < ROOM - 1; i++)
            name[i] = wide[i] < 0x7f ? (char)wide[i] : '?';
    }
    if (inventory) {
        const char *slash = strrchr(name, '/');
        fprintf(inventory, "%s\n", slash ? slash + 1 : name);
        fflush(inventory);
    }
    errno = saved_errno;
}

static HRESULT module_load_finished(object *self, uintptr_t module, HRESULT status)
{
    (void)self;
    callbacks_at_work++;
    if (status >= 0 && !is_shut_down)
        list_module(module);
    callbacks_at_work--;
    return S_OK;
}

/* The rest is COM. Both objects are static, so their references need no counting. */

static slot profiler_vtable[CALLBACK2_SLOTS];
static object profiler = {profiler_vtable};

static bool same(const GUID *a, const GUID *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
static HRESULT ignore(void)
{
    return S_OK;
}
static uint32_t count_reference(void)
{
    return 1;
}

static HRESULT query(object *self, const GUID *iid, object **result)
{
    bool own = self == &profiler ? same(iid, &callback_iid) || same(iid, &callback2_iid)
                                 : same(iid, &factory_iid);
    *result = own || same(iid, &unknown_iid) ? self : NULL;
    return *result ? S_OK : E_NOINTERFACE;
}

static HRESULT create_instance(object *self, object *outer, const GUID *iid, object **result)
{
    (void)self, (void)outer;
    const slot first[] = {(slot)query, (slot)count_reference, (slot)count_reference};
    for (size_t i = 0; i < CALLBACK2_SLOTS; i++)
        profiler_vtable[i] = i < sizeof first / sizeof *first ? first[i] : (slot)ignore;
    profiler_vtable[INITIALIZE] = (slot)initialize;
    profiler_vtable[SHUTDOWN] = (slot)shut_down;
    profiler_vtable[MODULE_LOAD_FINISHED] = (slot)module_load_finished;
    return query(&profiler, iid, result);
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, object **result)
{
    static const slot vtable[] = {(slot)query, (slot)count_reference, (slot)count_reference,
                                  (slot)create_instance, (slot)ignore};
    static object factory = {vtable};
    *result = NULL;
    return same(clsid, &own_clsid) ? query(&factory, iid, result) : CLASS_E_CLASSNOTAVAILABLE;
}
