/* A subject whose bugs each show in several places. The variable TANGLED lists those to commit. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "minimal/subject.h"

static ICorProfilerInfo10 *info;
static ThreadID dead;
static uint32_t number;
static AppDomainID domain;
static void *handle;
static pthread_t straggler;
static _Thread_local bool is_straggler;
static sem_t in_callback, shut_down;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool has(const char *bug)
{
    return strstr(getenv("TANGLED"), bug);
}

static HRESULT resume_finished(ICorProfilerCallback11 *self) /* the first line */
{
    if (is_straggler) {
        sem_post(&in_callback);
        sem_wait(&shut_down);
        ThreadID thread;
        CC_CALL(info, GetEventMask, &number);
        CC_CALL(info, GetCurrentThreadID, &thread);
        CC_CALL(info, GetEventMask2, &number, &number);
    }
    return S_OK;
}

static void *straggle(void *unused)
{
    is_straggler = true;
    while (FAILED(info->vtbl->SuspendRuntime(info))) {
    }
    info->vtbl->ResumeRuntime(info);
    return unused;
}

__attribute__((destructor)) static void release_straggler(void)
{
    sem_post(&shut_down);
    if (straggler)
        pthread_join(straggler, NULL);
}

static HRESULT thread_destroyed(ICorProfilerCallback11 *self, ThreadID thread)
{
    dead = thread;
    if (has("late") && !straggler) {
        pthread_create(&straggler, NULL, straggle, NULL);
        sem_wait(&in_callback);
    }
    return S_OK;
}

static void request_rejit(ModuleID module, bool with_lock)
{
    mdMethodDef method = 0x06000001;
    if (with_lock)
        pthread_mutex_lock(&lock); /* the lock */
    CC_CALL(info, RequestReJIT, 1, &module, &method);
    if (with_lock)
        pthread_mutex_unlock(&lock);
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    static int loads;
    if (++loads != 2)
        return S_OK;
    if (has("rejit"))
        request_rejit(module, has("locked"));
    if (has("refused-early"))
        CC_CALL(info, GetThreadInfo, (ThreadID)module, &(uint32_t){0});
    if (has("body")) {
        static const uint8_t pops_nothing[] = {2 << 2 | 2, 0x26, 0x2a};
        CC_CALL(info, SetILFunctionBody, module, 0x06000001, pops_nothing); /* the body */
        number++;
    }
    return S_OK;
}

static HRESULT shutdown(ICorProfilerCallback11 *self)
{
    if (has("dead")) {
        number = 0x10;
        CC_CALL(info, GetThreadInfo, dead, &number);
        CC_CALL(info, GetThreadAppDomain, dead, &domain); /* the second use */
        CC_CALL(info, GetHandleFromThread, dead, &handle);
    }
    if (has("junk")) {
        CC_CALL(info, GetThreadInfo, number, &number); /* what a refused call has left */
        CC_CALL(info, GetThreadInfo, 0x20, &number);
    }
    if (has("zero"))
        CC_CALL(info, GetThreadInfo, 0, &number);
    if (has("freed")) {
        char *blocks[2];
        for (volatile int i = 0; i < 2; i++)
            blocks[i] = malloc(8);
        for (volatile int i = 0; i < 2; i++)
            free(blocks[i]);
        memset(blocks[0], 0, 4);
        number = (uint32_t)strnlen(blocks[1], 4);
    }
    if (has("jump"))
        return CC_CALL(info, GetThreadAppDomain, 0x30, &domain); /* the jump */
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    info = subject_query(runtime, &IID_ICorProfilerInfo10);
    sem_init(&in_callback, 0, 0);
    sem_init(&shut_down, 0, 0);
    uint32_t mask = COR_PRF_MONITOR_THREADS | COR_PRF_MONITOR_MODULE_LOADS |
                    COR_PRF_MONITOR_SUSPENDS | COR_PRF_ENABLE_REJIT;
    mask |= has("mask") ? COR_PRF_MONITOR_OBJECT_ALLOCATED : 0;
    return CC_CALL(info, SetEventMask, mask); /* the mask */
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.ThreadDestroyed = thread_destroyed;
    subject->callbacks.RuntimeResumeFinished = resume_finished;
    subject->callbacks.Shutdown = shutdown;
}
