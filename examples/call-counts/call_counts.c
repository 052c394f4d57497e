/* A whole profiler: counts the calls of the app's methods, and prints them to stderr at exit.
 *
 * To need no headers of the runtime's, it calls COM methods by their places in corprof.idl and
 * cor.h. Its two objects are static, so their references need no counting. */
#include <corcheck_hooks.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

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
#define E_FAIL ((HRESULT)0x80004005)
#define CLASS_E_CLASSNOTAVAILABLE ((HRESULT)0x80040111)

static const GUID own_clsid = {0x8D3C5E71, 0x4B2A, 0x4F96, {0xA1, 0xC7, 0xC0, 0xC4, 0xEC, 0, 1, 1}};
static const GUID unknown_iid = {0, 0, 0, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};
static const GUID factory_iid = {1, 0, 0, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};
static const GUID callback_iid = {
    0x176FBED1, 0xA55C, 0x4796, {0x98, 0xCA, 0xA9, 0xDA, 0x0E, 0xF8, 0x83, 0xE7}};
static const GUID callback2_iid = {
    0x8A8CC829, 0xCCF2, 0x49FE, {0xBB, 0xAE, 0x0F, 0x02, 0x22, 0x28, 0x07, 0x1A}};
static const GUID info3_iid = {
    0xB555ED4F, 0x452A, 0x4E54, {0x8B, 0x39, 0xB5, 0x36, 0x0B, 0xAD, 0x32, 0xA0}};
static const GUID import_iid = {
    0x7DAC8207, 0xD3AE, 0x4C75, {0x9B, 0x67, 0x92, 0x80, 0x1A, 0x49, 0x7D, 0x44}};

/* Each method's place, and the types of its parameters. */
#define QueryInterface 0, const GUID *, object **
#define GetFunctionInfo 15, uintptr_t, uintptr_t *, uintptr_t *, uint32_t *
#define SetEventMask 16, uint32_t
#define GetModuleMetaData 21, uintptr_t, uint32_t, const GUID *, object **
#define SetFunctionIDMapper2 59, uintptr_t (*)(uintptr_t, void *, int32_t *), void *
#define SetEnterLeaveFunctionHooks3 61, slot, slot, slot
#define GetRuntimeInformation                                                                      \
    67, void *, void *, uint16_t *, void *, void *, void *, uint32_t, void *, void *
#define GetScopeProps 10, uint16_t *, uint32_t, uint32_t *, GUID *
#define GetTypeDefProps 12, uint32_t, uint16_t *, uint32_t, uint32_t *, void *, void *
#define GetMethodProps                                                                             \
    30, uint32_t, uint32_t *, uint16_t *, uint32_t, uint32_t *, void *, void *, void *, void *,    \
        void *

#define METHOD(self, place, ...) ((HRESULT(*)(object *, __VA_ARGS__))(self)->vtable[place])
#define SUCCEEDS(self, method, ...) (METHOD(self, method)(self, __VA_ARGS__) >= 0)
#define RELEASE(self) ((uint32_t(*)(object *))(self)->vtable[2])(self)

enum {
    MONITOR_ENTERLEAVE = 0x1000,
    DISABLE_INLINING = 0x200000,
    CALLBACK2_SLOTS = 80,
    ROOM = 256,
    BUCKETS = 4096
};

typedef struct counter {
    atomic_ullong calls;
    struct counter *next, *next_in_bucket;
    GUID module; /* the same each time that the module is loaded */
    uint32_t token;
    char type[ROOM], method[ROOM];
} counter;

static object *info;
static counter *_Atomic counters, *_Atomic buckets[BUCKETS];
static uint16_t major_version;
static atomic_bool shut_down;
static atomic_int mappers_running;

/* The hook. It is a plain function, and gets what the mapper returned. */
static void count_call(uintptr_t client)
{
    atomic_fetch_add_explicit(&((counter *)client)->calls, 1, memory_order_relaxed);
}

/* Keeps printable ASCII. */
static void narrow(const uint16_t *wide, char *text)
{
    size_t i = 0;
    for (; i < ROOM - 1 && wide[i]; i++)
        text[i] = wide[i] >= ' ' && wide[i] <= '~' ? (char)wide[i] : '?';
    text[i] = '\0';
}

/* False for a method of the framework's, or one that the runtime will not name. */
static bool name_app_method(uintptr_t function, counter *named)
{
    uintptr_t class, module;
    uint32_t token, owner, length;
    object *metadata;
    if (!SUCCEEDS(info, GetFunctionInfo, function, &class, &module, &token) ||
        !SUCCEEDS(info, GetModuleMetaData, module, 0, &import_iid, &metadata) || !metadata)
        return false;
    uint16_t scope[ROOM] = {0}, type[ROOM] = {0}, method[ROOM] = {0};
    bool known = SUCCEEDS(metadata, GetScopeProps, scope, ROOM, &length, &named->module) &&
                 SUCCEEDS(metadata, GetMethodProps, token, &owner, method, ROOM, &length, NULL,
                          NULL, NULL, NULL, NULL) &&
                 SUCCEEDS(metadata, GetTypeDefProps, owner, type, ROOM, &length, NULL, NULL);
    RELEASE(metadata);
    named->token = token;
    char file[ROOM];
    narrow(scope, file);
    narrow(type, named->type);
    narrow(method, named->method);
    return known && strncmp(file, "System.", 7) != 0 && strncmp(file, "Microsoft.", 10) != 0;
}

/* One for each method. One for each compilation would grow with every plugin that is unloaded. */
static counter *counter_for(const counter *named)
{
    counter *_Atomic *bucket = &buckets[(named->module.a + named->token) % BUCKETS];
    for (counter *each = *bucket; each; each = each->next_in_bucket) {
        if (each->token == named->token && memcmp(&each->module, &named->module, sizeof(GUID)) == 0)
            return each;
    }
    counter *own = malloc(sizeof *own);
    if (!own)
        return NULL;
    memcpy(own, named, sizeof *own);
    while (!atomic_compare_exchange_weak(bucket, &own->next_in_bucket, own)) {
    }
    while (!atomic_compare_exchange_weak(&counters, &own->next, own)) {
    }
    return own;
}

/* Runs when a method is compiled. Names are looked up here, since a hook may not call the runtime.
 */
static uintptr_t map_function(uintptr_t function, void *context, int32_t *hook)
{
    (void)context;
    int saved_error = last_error();
    counter named = {0};
    mappers_running++;
    counter *own = !shut_down && name_app_method(function, &named) ? counter_for(&named) : NULL;
    mappers_running--;
    *hook = own != NULL;
    set_last_error(saved_error);
    return own ? (uintptr_t)own : function;
}

static HRESULT initialize(object *self, object *runtime)
{
    (void)self;
    corcheck_hooks hooks;
    if (corcheck_hooks_register(count_call, NULL, NULL, &hooks) != 0 ||
        !SUCCEEDS(runtime, QueryInterface, &info3_iid, &info))
        return E_FAIL;
    /* An inlined call would get no hooks. */
    if (SUCCEEDS(info, SetEventMask, MONITOR_ENTERLEAVE | DISABLE_INLINING) &&
        SUCCEEDS(info, GetRuntimeInformation, NULL, NULL, &major_version, NULL, NULL, NULL, 0, NULL,
                 NULL) &&
        SUCCEEDS(info, SetFunctionIDMapper2, map_function, NULL) &&
        SUCCEEDS(info, SetEnterLeaveFunctionHooks3, hooks.enter, hooks.leave, hooks.tailcall))
        return S_OK;
    RELEASE(info);
    return E_FAIL;
}

/* Other threads run on: they keep their counters, and must stop calling the runtime. */
static HRESULT print_counts(object *self)
{
    (void)self;
    shut_down = true;
    for (int waited = 0; mappers_running > 0 && waited < 2000; waited++)
        sleep_a_millisecond();
    for (const counter *each = counters; each; each = each->next) {
        if (each->calls > 0)
            fprintf(stderr, "%12llu %s::%s\n", (unsigned long long)each->calls, each->type, each->method);
    }
    if (major_version >= 11)
        fputs("For a method that returns a task, its thunk and each resumption count too.\n",
              stderr);
    return S_OK;
}

/* The rest is COM. */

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
    const slot first[] = {(slot)query, (slot)count_reference, (slot)count_reference,
                          (slot)initialize, (slot)print_counts};
    for (size_t i = 0; i < CALLBACK2_SLOTS; i++)
        profiler_vtable[i] = i < sizeof first / sizeof *first ? first[i] : (slot)ignore;
    return query(&profiler, iid, result);
}

EXPORT HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, object **result)
{
    static const slot vtable[] = {(slot)query, (slot)count_reference, (slot)count_reference,
                                  (slot)create_instance, (slot)ignore};
    static object factory = {vtable};
    *result = NULL;
    return same(clsid, &own_clsid) ? query(&factory, iid, result) : CLASS_E_CLASSNOTAVAILABLE;
}
