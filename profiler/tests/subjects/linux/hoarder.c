/* A profiler that keeps things for each exception. HOARDER names its habit: `bounded` and `odd` are
 * legal, though they look suspicious. */
#include "hoarder/hoarder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

typedef struct node {
    struct node *parent;
    char *name;
} node;

static const char *habit;
static void *volatile last_lost;
static int stale;

static bool is(const char *name)
{
    return strcmp(habit, name) == 0;
}

__attribute__((noinline)) static node *describe(int depth) // NOLINT(misc-no-recursion)
{
    node *made = last_lost = malloc(sizeof *made);
    if (made)
        *made = (node){depth > 0 ? describe(depth - 1) : NULL, strdup("name")};
    return made;
}

__attribute__((noinline)) static void append_to_vector(ObjectID object)
{
    static ObjectID *all;
    static size_t count, room;
    if (count == room) {
        ObjectID *larger = realloc(all, (room = room ? 2 * room : 16) * sizeof *all);
        all = larger ? larger : (abort(), NULL);
    }
    all[count++] = object;
}

static HRESULT thrown(ICorProfilerCallback11 *self, ObjectID object)
{
    (void)self;
    if (is("bounded"))
        keep_within_bounds();
    if (is("memory"))
        append_to_vector(object);
    if (is("descriptors"))
        open_every_way(false);
    return S_OK;
}

static HRESULT caught(ICorProfilerCallback11 *self, FunctionID function, ObjectID object)
{
    (void)self, (void)function, (void)object;
    if (is("memory"))
        describe(1);
    return S_OK;
}

static HRESULT thread_created(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    if (is("threads"))
        stale = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    ICorProfilerInfo12 *info = subject_query(runtime, &IID_ICorProfilerInfo12);
    habit = getenv("HOARDER");
    if (!info || !habit)
        return E_FAIL;
    if (is("bounded"))
        start_flusher();
    if (is("odd"))
        close_in_odd_ways();
    /* The runtime is about to open an assembly, which gets this number. */
    if (is("stale"))
        close(stale = open("/dev/null", O_RDONLY | O_CLOEXEC));
    HRESULT result =
        CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_THREADS);
    CC_RELEASE(info);
    return result;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    if (is("bounded"))
        stop_flusher();
    if (is("stale") && (close(stale) != 0 || fcntl(stale, F_GETFD) < 0))
        abort(); /* the layer has not kept it open */
    return S_OK;
}

/* For Harness.Descriptors. */
CC_EXPORT int hoarder_open(void);
CC_EXPORT int hoarder_close(int file);

int hoarder_open(void)
{
    volatile int file = open("/dev/null", O_RDONLY | O_CLOEXEC); /* not a tail call */
    return file;
}

int hoarder_close(int file)
{
    return close(file) == 0;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ThreadCreated = thread_created;
    subject->callbacks.ExceptionThrown = thrown;
    subject->callbacks.ExceptionCatcherEnter = caught;
}
