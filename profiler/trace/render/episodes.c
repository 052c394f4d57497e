#include "trace/render/episodes.h"

#include "trace/render/blocks.h"
#include "trace/render/print.h"

/* In the order of a subject's life, which is the order in which its episodes are shown. */
typedef enum kind {
    NOT_AN_EPISODE,
    ASSEMBLY_LOAD,
    MODULE_LOAD,
    CLASS_LOAD,
    SEARCH_START, /* on its own, because a search that finds nothing has no Finished */
    SEARCH_FINISH,
    REWRITE, /* on its own, because any one of several compilations may be the one to do it */
    COMPILATION,
    CLASS_UNLOAD,
    MODULE_UNLOAD,
    ASSEMBLY_UNLOAD,
    METHOD_UNLOAD,
} kind;

typedef enum part {
    ALONE,
    FIRST,
    MIDDLE,
    LAST
} part;

typedef struct role {
    kind kind;
    part part;
    unsigned subject; /* the field that must be the app's for the event to be shown */
} role;

static const role roles[CC_EVENT_LIMIT] = {
    [CC_EVENT_AssemblyLoadStarted] = {ASSEMBLY_LOAD, FIRST, 0},
    [CC_EVENT_ModuleAttachedToAssembly] = {ASSEMBLY_LOAD, MIDDLE, 1},
    [CC_EVENT_AssemblyLoadFinished] = {ASSEMBLY_LOAD, LAST, 0},
    [CC_EVENT_ModuleLoadStarted] = {MODULE_LOAD, FIRST, 0},
    [CC_EVENT_ModuleLoadFinished] = {MODULE_LOAD, LAST, 0},
    [CC_EVENT_FoundModule] = {MODULE_LOAD, ALONE, 0},
    [CC_EVENT_FoundFunction] = {COMPILATION, ALONE, 0},
    [CC_EVENT_ClassLoadStarted] = {CLASS_LOAD, FIRST, 0},
    [CC_EVENT_ClassLoadFinished] = {CLASS_LOAD, LAST, 0},
    [CC_EVENT_JITCachedFunctionSearchStarted] = {SEARCH_START, ALONE, 0},
    [CC_EVENT_JITCachedFunctionSearchFinished] = {SEARCH_FINISH, ALONE, 0},
    [CC_EVENT_JITCompilationStarted] = {COMPILATION, FIRST, 0},
    [CC_EVENT_DynamicMethodJITCompilationStarted] = {COMPILATION, FIRST, 0},
    [CC_EVENT_ReJITCompilationStarted] = {COMPILATION, FIRST, 0},
    [CC_EVENT_JITInlining] = {COMPILATION, MIDDLE, 1},
    [CC_EVENT_FunctionIDMapper2] = {COMPILATION, MIDDLE, 0},
    [CC_EVENT_ILRewritten] = {REWRITE, ALONE, 0},
    [CC_EVENT_ILReplaced] = {REWRITE, ALONE, 0},
    [CC_EVENT_ILNotRewritten] = {REWRITE, ALONE, 0},
    [CC_EVENT_JITCompilationFinished] = {COMPILATION, LAST, 0},
    [CC_EVENT_DynamicMethodJITCompilationFinished] = {COMPILATION, LAST, 0},
    [CC_EVENT_ReJITCompilationFinished] = {COMPILATION, LAST, 0},
    [CC_EVENT_GetReJITParameters] = {COMPILATION, ALONE, 1},
    [CC_EVENT_ReJITError] = {COMPILATION, ALONE, 1},
    [CC_EVENT_ClassUnloadStarted] = {CLASS_UNLOAD, FIRST, 0},
    [CC_EVENT_ClassUnloadFinished] = {CLASS_UNLOAD, LAST, 0},
    [CC_EVENT_ModuleUnloadStarted] = {MODULE_UNLOAD, FIRST, 0},
    [CC_EVENT_ModuleUnloadFinished] = {MODULE_UNLOAD, LAST, 0},
    [CC_EVENT_AssemblyUnloadStarted] = {ASSEMBLY_UNLOAD, FIRST, 0},
    [CC_EVENT_AssemblyUnloadFinished] = {ASSEMBLY_UNLOAD, LAST, 0},
    [CC_EVENT_DynamicMethodUnloaded] = {METHOD_UNLOAD, ALONE, 0},
};

typedef struct episode {
    cc_block block;
    cc_buffer classes; /* cc_block: a module's class unloads, whose order follows their addresses */
    kind kind;
    uint32_t subject;
    uint64_t outer; /* the thread's innermost open episode when this one began */
    bool open;
} episode;

static episode *at(const cc_episodes *episodes, uint64_t number)
{
    return number ? &CC_ITEMS(&episodes->all, episode)[number - 1] : NULL;
}

static bool is_app(const cc_episodes *episodes, uint32_t symbol)
{
    return cc_trace_name_of(episodes->trace, symbol)->app;
}

/* Two threads can compile one function at once, and one thread can finish another's load. */
static uint64_t key_of(const cc_event *event, kind of, uint32_t subject)
{
    return (uint64_t)(of == COMPILATION ? event->thread : 0) << 32 | subject;
}

static uint64_t innermost_open(const cc_episodes *episodes, uint32_t thread)
{
    uint64_t number = cc_map_get(&episodes->innermost, thread);
    while (number && !at(episodes, number)->open)
        number = at(episodes, number)->outer;
    return number;
}

static bool is_of_kind(const cc_episodes *episodes, uint64_t number, kind wanted)
{
    return number && at(episodes, number)->kind == wanted;
}

static uint64_t add(cc_episodes *episodes, kind of, uint32_t subject)
{
    cc_buffer_append(&episodes->all, &(episode){.kind = of, .subject = subject}, sizeof(episode));
    return episodes->all.failed ? 0 : CC_COUNT(&episodes->all, episode);
}

static uint64_t begin(cc_episodes *episodes, const cc_event *event, kind of, uint32_t subject)
{
    uint64_t outer = innermost_open(episodes, event->thread);
    /* A module's events stay among those of its assembly. */
    bool joins = (of == MODULE_LOAD && is_of_kind(episodes, outer, ASSEMBLY_LOAD)) ||
                 (of == MODULE_UNLOAD && is_of_kind(episodes, outer, ASSEMBLY_UNLOAD));
    uint64_t number = joins ? outer : add(episodes, of, subject);
    if (number && !joins) {
        at(episodes, number)->outer = outer;
        at(episodes, number)->open = true;
    }
    if (!cc_map_put(&episodes->innermost, event->thread, number) ||
        !cc_map_put(&episodes->open, key_of(event, of, subject), number))
        episodes->all.failed = true;
    return number;
}

/* The episode that the event belongs in, or 0 if it is to have one of its own. */
static uint64_t place_of(cc_episodes *episodes, const cc_event *event, role its, uint32_t subject)
{
    if (its.part == FIRST)
        return begin(episodes, event, its.kind, subject);
    if (its.part == MIDDLE && its.kind == COMPILATION) {
        uint64_t number = innermost_open(episodes, event->thread);
        return is_of_kind(episodes, number, COMPILATION) ? number : 0;
    }
    return its.part == ALONE ? 0 : cc_map_get(&episodes->open, key_of(event, its.kind, subject));
}

static void move_to(const cc_episodes *episodes, episode *done, cc_buffer *list)
{
    cc_blocks_drain(&done->classes, &done->block.text);
    if (done->block.text.size == 0 && !done->block.text.failed)
        return;
    cc_print_symbol(&done->block.key, episodes->trace, done->subject);
    done->block.rank = done->kind;
    cc_blocks_add(list, &done->block);
}

static void end(cc_episodes *episodes, const cc_event *event, role its, episode *ended)
{
    cc_map_put(&episodes->open, key_of(event, its.kind, event->fields[0].value.symbol), 0);
    if (ended->kind != its.kind)
        return;
    ended->open = false;
    bool in_unload = is_of_kind(episodes, ended->outer, MODULE_UNLOAD) ||
                     is_of_kind(episodes, ended->outer, ASSEMBLY_UNLOAD);
    if (its.kind == CLASS_UNLOAD && in_unload)
        move_to(episodes, ended, &at(episodes, ended->outer)->classes);
}

bool cc_episodes_take(cc_episodes *episodes, const cc_event *event)
{
    role its = roles[event->id];
    if (its.kind == NOT_AN_EPISODE)
        return false;
    uint32_t subject = event->fields[its.subject].value.symbol;
    uint64_t number = place_of(episodes, event, its, subject);
    episode *into = at(episodes, number ? number : add(episodes, its.kind, subject));
    if (!into)
        return true;
    if (is_app(episodes, subject) && is_app(episodes, into->subject)) {
        cc_blocks_drain(&into->classes, &into->block.text);
        cc_print_event(&into->block.text, episodes->trace, event, CC_STYLE_CANONICAL);
    }
    if (its.part == LAST)
        end(episodes, event, its, into);
    return true;
}

void cc_episodes_drain(cc_episodes *episodes, cc_buffer *out)
{
    cc_buffer list = {0};
    for (size_t i = 0; i < CC_COUNT(&episodes->all, episode); i++)
        move_to(episodes, &CC_ITEMS(&episodes->all, episode)[i], &list);
    cc_blocks_drain(&list, out);
    out->failed |= episodes->all.failed;
    cc_buffer_free(&episodes->all);
    cc_map_free(&episodes->open);
    cc_map_free(&episodes->innermost);
}
