#include "layer/rules/jit/blame.h"

#include "base/pattern.h"
#include "layer/rules/metadata/members.h"
#include "layer/rules/metadata/uses.h"
#include "layer/state/metadata/definitions.h"
#include "log/modules.h"

/* These can end any compilation. */
static const char accidents[] = "System.OutOfMemoryException\nSystem.Threading.Thread*Exception\n"
                                "System.InsufficientExecutionStackException\n"
                                "System.StackOverflowException";
/* These are about the code itself, unless they name a file. */
static const char bad_code[] = "System.InvalidProgramException\nSystem.BadImageFormatException\n"
                               "System.Security.VerificationException";

typedef struct body {
    IMetaDataImport2 *metadata;
    cc_buffer uses;
} body;

/* Whether `text` is `name`, or an assembly's full name that starts with it. */
static bool is_name(const char *text, const cc_name *name)
{
    cc_buffer own = {0};
    cc_append_name(&own, name);
    bool is = own.size > 0 && strcspn(text, ",") == own.size && cc_starts_with(text, own.data);
    cc_buffer_free(&own);
    return is;
}

static bool names_type(const cc_exception *exception, cc_resolved type)
{
    const char *missing = cc_buffer_text(&exception->missing);
    cc_name name;
    if (cc_read_type(type, &(cc_type_row){0}, &name))
        return is_name(missing, &name);
    for (int i = 0; i < CC_DEEPEST_CHAIN && cc_read_type_reference(type, &type.token, &name); i++) {
        if (is_name(missing, &name))
            return true;
    }
    return type.token != 0 && cc_read_assembly(type, &name, NULL) && is_name(missing, &name);
}

/* The message has "Type.Method(" or "Type.Field'", in any language. */
static bool names_member(const cc_exception *exception, cc_resolved token)
{
    cc_name name;
    cc_binding binding;
    token.token = cc_uninstantiated(token);
    if (!cc_starts_with(cc_buffer_text(&exception->type), "System.Missing") ||
        !cc_read_member(token, &(cc_member_row){0}, &name) ||
        (CC_TOKEN_TABLE(token.token) == CC_TABLE_MEMBER_REF &&
         cc_find_member(token, &binding) == CC_IL_ANSWER_YES))
        return false;
    cc_buffer text = {0};
    cc_buffer_puts(&text, ".");
    cc_append_name(&text, &name);
    bool is_named = false;
    for (const char *at = cc_buffer_text(&exception->message);
         !is_named && !text.failed && (at = strstr(at, text.data)); at++)
        is_named = at[text.size] == '(' || at[text.size] == '\'';
    cc_buffer_free(&text);
    return is_named;
}

static const cc_use *use_named(const cc_exception *exception, const body *code)
{
    for (size_t i = 0; i < CC_COUNT(&code->uses, cc_use); i++) {
        const cc_use *use = &CC_ITEMS(&code->uses, cc_use)[i];
        cc_resolved token = {code->metadata, use->token};
        cc_buffer types = {0};
        cc_append_types_of(&types, token, true);
        bool is_named = names_member(exception, token);
        for (size_t each = 0; !is_named && each < CC_COUNT(&types, mdToken); each++)
            is_named = names_type(exception, cc_beside(token, CC_ITEMS(&types, mdToken)[each]));
        cc_buffer_free(&types);
        if (is_named)
            return use;
    }
    return NULL;
}

static cc_il_answer has_all_bases(cc_resolved type)
{
    cc_il_answer answer = cc_find_type(type, &type);
    if (answer != CC_IL_ANSWER_YES)
        return answer;
    for (int step = 0; answer == CC_IL_ANSWER_YES && step < CC_DEEPEST_CHAIN; step++)
        answer = cc_find_base(type, &type);
    return answer == CC_IL_ANSWER_NO ? CC_IL_ANSWER_YES : CC_IL_ANSWER_UNKNOWN;
}

/* Whether all that the code uses is there, in assemblies that are loaded. */
static cc_il_answer has_all_it_needs(const body *code)
{
    bool had[CC_IL_ANSWER_YES + 1] = {0};
    for (size_t i = 0; i < CC_COUNT(&code->uses, cc_use); i++) {
        cc_resolved token = {code->metadata, CC_ITEMS(&code->uses, cc_use)[i].token};
        cc_buffer types = {0};
        cc_append_types_of(&types, token, true);
        for (size_t each = 0; each < CC_COUNT(&types, mdToken); each++)
            had[has_all_bases(cc_beside(token, CC_ITEMS(&types, mdToken)[each]))] = true;
        cc_buffer_free(&types);
        if (CC_TOKEN_TABLE(cc_uninstantiated(token)) == CC_TABLE_MEMBER_REF)
            had[cc_find_member(token, &(cc_binding){0})] = true;
    }
    return had[CC_IL_ANSWER_NO]        ? CC_IL_ANSWER_NO
           : had[CC_IL_ANSWER_UNKNOWN] ? CC_IL_ANSWER_UNKNOWN
                                       : CC_IL_ANSWER_YES;
}

static bool is_vararg(cc_resolved token)
{
    cc_member_row row;
    cc_il_blob signature = cc_read_member(token, &row, NULL) ? row.signature : cc_read_blob(token);
    return CC_TOKEN_TABLE(token.token) != CC_TABLE_TYPE_SPEC &&
           (cc_il_peek(&signature) & CC_SIG_KIND_MASK) == CC_SIG_VARARG;
}

/* The runtime has varargs only on Windows. */
static bool has_varargs(const body *code)
{
    for (size_t i = 0; i < CC_COUNT(&code->uses, cc_use); i++) {
        if (is_vararg((cc_resolved){code->metadata, CC_ITEMS(&code->uses, cc_use)[i].token}))
            return true;
    }
    return false;
}

/* The runtime checks the signature of such a method as it compiles it, whatever the body is. */
static bool is_for_native_callers(cc_resolved method)
{
    return CC_CALL(method.metadata, GetCustomAttributeByName, method.token,
                   u"System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute", NULL,
                   NULL) == S_OK;
}

static cc_culprit weigh(const cc_rewrite *rewrite, bool had_compiled, const cc_exception *exception,
                        const body *original, bool names_new_code)
{
    const char *type = cc_buffer_text(&exception->type);
    cc_resolved method = {original->metadata, rewrite->method.token};
    if (cc_patterns_match(accidents, type))
        return CC_CULPRIT_ELSEWHERE;
    if (rewrite->before.size == 0) /* the subject defined the method */
        return CC_CULPRIT_REWRITE;
    bool names_original = use_named(exception, original);
    if (names_new_code && !names_original)
        return CC_CULPRIT_REWRITE;
    cc_il_answer has_all = has_all_it_needs(original);
    if (has_all == CC_IL_ANSWER_NO || (names_original && !had_compiled))
        return CC_CULPRIT_ELSEWHERE;
    if (had_compiled)
        return CC_CULPRIT_REWRITE;
    if (has_varargs(original) ||
        !cc_is_sound(&(cc_rewrite){rewrite->method, .after = rewrite->before}))
        return CC_CULPRIT_ELSEWHERE;
    if (is_for_native_callers(method))
        return CC_CULPRIT_UNSURE;
    if (cc_patterns_match(bad_code, type) && exception->missing.size == 0)
        return CC_CULPRIT_REWRITE;
    /* What an exception names, and neither body does, is a dependency of one of them. */
    return has_all == CC_IL_ANSWER_YES && exception->missing.size == 0 &&
                   strcmp(type, "System.TypeInitializationException") != 0
               ? CC_CULPRIT_REWRITE
               : CC_CULPRIT_UNSURE;
}

cc_culprit cc_culprit_of(const cc_rewrite *rewrite, bool had_compiled,
                         const cc_exception *exception, uint32_t *offset)
{
    *offset = CC_IL_NOWHERE;
    IMetaDataImport2 *metadata = cc_module_metadata(rewrite->method.module);
    if (!metadata)
        return CC_CULPRIT_UNSURE;
    body original = {metadata, cc_uses_of(rewrite->before)};
    body rewritten = {metadata, cc_uses_of(rewrite->after)};
    const cc_use *named = use_named(exception, &rewritten);
    *offset = named ? named->offset : CC_IL_NOWHERE;
    /* Either body needs the types of the method's own signature. */
    cc_use own = {rewrite->method.token, CC_IL_NOWHERE, CC_IL_NOP};
    cc_buffer_append(&original.uses, &own, sizeof own);
    cc_culprit blame = weigh(rewrite, had_compiled, exception, &original, named);
    cc_buffer_free(&original.uses);
    cc_buffer_free(&rewritten.uses);
    return blame;
}

bool cc_lacks_apply(const cc_rewrite *rewrite, const cc_exception *exception)
{
    body rewritten = {cc_module_metadata(rewrite->method.module), cc_uses_of(rewrite->after)};
    const cc_use *named = rewritten.metadata ? use_named(exception, &rewritten) : NULL;
    cc_buffer types = {0};
    if (named)
        cc_append_types_of(&types, (cc_resolved){rewritten.metadata, named->token}, true);
    bool lacks = false;
    for (size_t i = 0; !lacks && i < CC_COUNT(&types, mdToken); i++) {
        cc_resolved type = {rewritten.metadata, CC_ITEMS(&types, mdToken)[i]};
        lacks = CC_TOKEN_TABLE(type.token) == CC_TABLE_TYPE_REF && names_type(exception, type) &&
                cc_find_type(type, &type) == CC_IL_ANSWER_YES &&
                (cc_addition_of(type.metadata, type.token) & CC_ADDED_UNAPPLIED);
    }
    cc_buffer_free(&types);
    cc_buffer_free(&rewritten.uses);
    return lacks;
}
