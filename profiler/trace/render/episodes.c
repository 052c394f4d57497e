#include "trace/render/episodes.h"

#include "trace/render/blocks.h"
#include "trace/render/print.h"

enum {
    EPISODES_BETWEEN_RELEASES = 8192 /* each reads its subject's name from the trace */
};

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
    cc_rope text;
    cc_rope classes; /* cc_block: a module's class unloads, whose order follows their addresses */
    kind kind;
    uint32_t subject;
    uint64_t outer; /* the thread's innermost open episode when this one began */
    bool open;
} episode;

/* Number 0 is of no kind, and is not open. */
static episode load(cc_episodes *episodes, uint64_t number)
{
    episode found = {0};
    if (number)
        cc_store_read(&episodes->all, (number - 1) * sizeof found, &found, sizeof found);
    return found;
}

static void save(cc_episodes *episodes, uint64_t number, const episode *changed)
{
    cc_store_write(&episodes->all, (number - 1) * sizeof *changed, changed, sizeof *changed);
}

static cc_sink sink_of(cc_episodes *episodes, cc_rope *rope)
{
    return (cc_sink){.store = &episodes->texts, .rope = rope};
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

/* A map keeps room for every key that it ever had, so it is dropped whenever it is empty. */
static void set_open(cc_episodes *episodes, uint64_t key, uint64_t number)
{
    episodes->open_count -= cc_map_get(&episodes->open, key) != 0;
    episodes->all.failed |= !cc_map_put(&episodes->open, key, number);
    episodes->open_count += cc_map_get(&episodes->open, key) != 0;
    if (episodes->open_count == 0)
        cc_map_free(&episodes->open);
}

static uint64_t innermost_open(cc_episodes *episodes, uint32_t thread)
{
    uint64_t number = cc_map_get(&episodes->innermost, thread);
    for (episode each; number && !(each = load(episodes, number)).open;)
        number = each.outer;
    return number;
}

static bool is_of_kind(cc_episodes *episodes, uint64_t number, kind wanted)
{
    return load(episodes, number).kind == wanted;
}

static uint64_t add(cc_episodes *episodes, episode added)
{
    uint64_t number = cc_store_take(&episodes->all, sizeof added) / sizeof added + 1;
    save(episodes, number, &added);
    return number;
}

static uint64_t begin(cc_episodes *episodes, const cc_event *event, kind of, uint32_t subject)
{
    uint64_t outer = innermost_open(episodes, event->thread);
    /* A module's events stay among those of its assembly. */
    bool joins = (of == MODULE_LOAD && is_of_kind(episodes, outer, ASSEMBLY_LOAD)) ||
                 (of == MODULE_UNLOAD && is_of_kind(episodes, outer, ASSEMBLY_UNLOAD));
    episode begun = {.kind = of, .subject = subject, .outer = outer, .open = true};
    uint64_t number = joins ? outer : add(episodes, begun);
    episodes->all.failed |= !cc_map_put(&episodes->innermost, event->thread, number);
    set_open(episodes, key_of(event, of, subject), number);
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

static void move_to(cc_episodes *episodes, episode *done, cc_rope *list)
{
    cc_blocks_drain(&episodes->texts, &done->classes, sink_of(episodes, &done->text));
    if (done->text.size == 0)
        return;
    cc_block block = {.rank = done->kind, .text = done->text};
    cc_buffer_truncate(&episodes->line, 0);
    cc_print_symbol(&episodes->line, episodes->trace, done->subject);
    cc_sink_put(sink_of(episodes, &block.key), &episodes->line);
    cc_blocks_add(&episodes->texts, list, &block);
    done->text = (cc_rope){0};
}

static void end(cc_episodes *episodes, const cc_event *event, role its, episode *ended)
{
    set_open(episodes, key_of(event, its.kind, event->fields[0].value.symbol), 0);
    if (ended->kind != its.kind)
        return;
    ended->open = false;
    episode outer = load(episodes, its.kind == CLASS_UNLOAD ? ended->outer : 0);
    if (outer.kind == MODULE_UNLOAD || outer.kind == ASSEMBLY_UNLOAD) {
        move_to(episodes, ended, &outer.classes);
        save(episodes, ended->outer, &outer);
    }
}

bool cc_episodes_take(cc_episodes *episodes, const cc_event *event)
{
    role its = roles[event->id];
    if (its.kind == NOT_AN_EPISODE)
        return false;
    uint32_t subject = event->fields[its.subject].value.symbol;
    uint64_t number = place_of(episodes, event, its, subject);
    if (number == 0)
        number = add(episodes, (episode){.kind = its.kind, .subject = subject});
    episode into = load(episodes, number);
    if (is_app(episodes, subject) && is_app(episodes, into.subject)) {
        cc_blocks_drain(&episodes->texts, &into.classes, sink_of(episodes, &into.text));
        cc_buffer_truncate(&episodes->line, 0);
        cc_print_event(&episodes->line, episodes->trace, event, CC_STYLE_CANONICAL);
        cc_sink_put(sink_of(episodes, &into.text), &episodes->line);
    }
    if (its.part == LAST)
        end(episodes, event, its, &into);
    save(episodes, number, &into);
    return true;
}

bool cc_episodes_drain(cc_episodes *episodes, cc_sink out)
{
    cc_map_free(&episodes->open);
    cc_map_free(&episodes->innermost);
    cc_rope list = {0};
    for (uint64_t number = 1; number <= episodes->all.size / sizeof(episode); number++) {
        if (number % EPISODES_BETWEEN_RELEASES == 0)
            cc_trace_release_all(episodes->trace);
        episode each = load(episodes, number);
        move_to(episodes, &each, &list);
    }
    episodes->texts.failed |= !cc_store_free(&episodes->all);
    cc_blocks_drain(&episodes->texts, &list, out);
    cc_buffer_free(&episodes->line);
    return cc_store_free(&episodes->texts);
}
