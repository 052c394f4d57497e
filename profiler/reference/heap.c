/* The runtime calls ObjectReferences for every object while the app stands still, so that callback
 * gets an entry of its own, which mostly just stores a few bytes. One thread makes the whole walk
 * and then calls GarbageCollectionFinished, so the state here needs no lock. */
#include "reference/heap.h"

#include "base/map.h"
#include "log/events.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "reference/callbacks.h"
#include "reference/heap_ranges.h"
#include "reference/settings.h"
#include "trace/heap_runs.h"

enum {
    BLOCK_BYTES = 60 * 1024,
    /* How many objects and references of each walk are also logged one by one. */
    GRAPH_ITEMS = 100 * 1000,
};

#define SIZE_VARIES UINT32_MAX

static uint64_t graph_limit;

static struct walk_state {
    cc_map classes;  /* ClassID to its symbol, with its objects' size in the upper half */
    cc_heap_run run; /* not yet packed */
    uint64_t block_start, block_end; /* addresses: of the first packed object, and past the last */
    size_t packed;                   /* bytes in `block` */
    uint64_t graph_objects, graph_items;
    bool graph_cut;
} walk;
static uint8_t block[BLOCK_BYTES + CC_LONGEST_RUN_BYTES];

static void write_block(void)
{
    cc_visit visit = cc_visit_begin(0);
    if (walk.packed > 0)
        cc_log_HeapObjects(walk.block_start, (uint32_t)walk.packed, block);
    walk.packed = 0;
    cc_visit_end(visit);
}

static void pack_run(void)
{
    if (walk.run.count == 0)
        return;
    if (walk.packed == 0)
        walk.block_start = walk.block_end = walk.run.start;
    walk.packed = (size_t)(cc_run_put(block + walk.packed, &walk.run, walk.block_end) - block);
    walk.block_end = cc_run_end(&walk.run);
    if (walk.packed >= BLOCK_BYTES)
        write_block();
}

/* 0 if the runtime will not say. GetObjectSize would fail above 4 GiB. */
static uint64_t size_of(ObjectID object)
{
    cc_visit visit = cc_visit_begin(0);
    ICorProfilerInfo12 *info = cc_info();
    uintptr_t size = 0;
    if (!info || FAILED(CC_CALL(info, GetObjectSize2, object, &size)))
        size = 0;
    cc_visit_end(visit);
    return size;
}

/* Arrays and strings have no layout. All objects of any other class are the size of the first. */
static uint64_t learn_class(ClassID class, ObjectID object)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_ObjectReferences);
    ICorProfilerInfo12 *info = cc_info();
    uint32_t fields, layout_size;
    bool fixed = info && class &&
                 CC_CALL(info, GetClassLayout, class, NULL, 0, &fields, &layout_size) == S_OK;
    uint64_t size = fixed ? size_of(object) : 0;
    if (size == 0 || size > SIZE_VARIES)
        size = SIZE_VARIES;
    uint64_t entry = cc_symbol(CC_ID_CLASS, class, CC_LIVE) | size << 32;
    cc_map_put(&walk.classes, class, entry);
    cc_visit_end(visit);
    return entry;
}

static void add_object(ObjectID object, ClassID class)
{
    uint64_t entry = cc_map_get(&walk.classes, class);
    if (entry == 0)
        entry = learn_class(class, object);
    uint32_t type = (uint32_t)entry;
    uint64_t size = entry >> 32 == SIZE_VARIES ? size_of(object) : entry >> 32;
    if (type == walk.run.type && size == walk.run.size && object == cc_run_end(&walk.run)) {
        walk.run.count++;
    } else {
        pack_run();
        walk.run = (cc_heap_run){object, size, 1, type};
    }
}

static HRESULT on_object(ICorProfilerCallback11 *self, ObjectID object, ClassID class,
                         uint32_t count, const ObjectID *references)
{
    add_object(object, class);
    if (walk.graph_cut)
        return S_OK;
    walk.graph_items += 1 + (uint64_t)count;
    walk.graph_cut = walk.graph_items > graph_limit;
    if (walk.graph_cut) {
        cc_visit visit = cc_visit_begin(0);
        cc_log_HeapGraphCut(walk.graph_objects);
        cc_visit_end(visit);
        return S_OK;
    }
    walk.graph_objects++;
    return cc_callbacks.ObjectReferences(self, object, class, count, references);
}

/* The runtime updates its ranges only after the walk, which covers the frozen heap too. */
static void finish_map(ICorProfilerInfo12 *info)
{
    cc_buffer ranges = {0};
    HRESULT collected = cc_add_collected_ranges(info, &ranges);
    void *newer = NULL;
    HRESULT frozen = CC_CALL(info, QueryInterface, &IID_ICorProfilerInfo14, &newer);
    if (SUCCEEDED(frozen)) {
        frozen = cc_add_frozen_ranges(newer, &ranges);
        CC_RELEASE((ICorProfilerInfo14 *)newer);
    }
    pack_run();
    write_block();
    if (!cc_write_ranges(&ranges))
        collected = frozen = E_OUTOFMEMORY;
    cc_buffer_free(&ranges);
    cc_write_mappings();
    cc_log_HeapMapped(collected, frozen);
}

static HRESULT on_collection_finished(ICorProfilerCallback11 *self)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_GarbageCollectionFinished);
    ICorProfilerInfo12 *info = cc_info();
    if (info)
        finish_map(info);
    /* By the next walk a ClassID may be another class's. */
    cc_map_free(&walk.classes);
    walk = (struct walk_state){0};
    cc_visit_end(visit);
    return cc_callbacks.GarbageCollectionFinished(self);
}

bool cc_heap_map_start(ICorProfilerCallback11 *profiler)
{
    const char *setting = cc_setting("CORCHECK_HEAP_MAP");
    if (!setting)
        return true;
    bool whole_graph = strcmp(setting, "references") == 0;
    if (!whole_graph && strcmp(setting, "1") != 0)
        return cc_refuse("CORCHECK_HEAP_MAP is neither 1 nor references: %s", setting);
    if (!(cc_settings.mask & COR_PRF_MONITOR_GC))
        return cc_refuse("CORCHECK_HEAP_MAP needs MONITOR_GC in the mask");
    graph_limit = whole_graph ? UINT64_MAX : GRAPH_ITEMS;

    static ICorProfilerCallback11Vtbl mapping;
    mapping = cc_callbacks;
    mapping.ObjectReferences = on_object;
    mapping.GarbageCollectionFinished = on_collection_finished;
    profiler->vtbl = &mapping;
    return true;
}
