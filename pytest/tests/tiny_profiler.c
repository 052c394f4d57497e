/* The least that the runtime accepts as a profiler. Tests vary it with -D. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef ENTRY
#define ENTRY DllGetClassObject
#endif
#ifndef ON_INITIALIZE
#define ON_INITIALIZE
#endif
#ifndef ON_SHUTDOWN
#define ON_SHUTDOWN
#endif
#ifndef ON_CREATE
#define ON_CREATE
#endif

/* The first field of each GUID tells them apart. */
#define OWN_CLSID 0xABCDEF01u
#define IID_CALLBACK 0x176FBED1u
#define IID_CALLBACK2 0x8A8CC829u

extern int elsewhere(void);
extern int elsewhere_too(void);
extern int datum;

static void *slots[100];
static void *profiler = slots;

static int succeed(void)
{
    return 0;
}

static uint32_t query(void *self, const uint32_t *iid, void **object)
{
    *object = *iid == 0 || *iid == IID_CALLBACK || *iid == IID_CALLBACK2 ? self : NULL;
    return *object ? 0 : 0x80004002;
}

static uint32_t initialize(void)
{
    ON_INITIALIZE;
    puts("tiny profiler initialised");
    fflush(stdout);
    return 0;
}

static uint32_t shut_down(void)
{
    ON_SHUTDOWN;
    return 0;
}

static uint32_t create(void *self, void *outer, const uint32_t *iid, void **object)
{
    *object = NULL;
    ON_CREATE;
    for (int i = 0; i < 100; i++)
        slots[i] = succeed;
    slots[0] = query;
    slots[3] = initialize;
    slots[4] = shut_down;
    return query(&profiler, iid, object);
}

uint32_t ENTRY(const uint32_t *clsid, const void *iid, void **object)
{
    static void *factory_slots[] = {query, succeed, succeed, create, succeed};
    static void *factory = factory_slots;
    *object = *clsid == OWN_CLSID ? &factory : NULL;
    return *object ? 0 : 0x80040111;
}
