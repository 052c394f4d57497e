/* The il rules about single calls of the emit interfaces: their tokens, names and strings.
 *
 * The runtime checks none of these. It takes a token's row and ignores its table, so a method whose
 * parent is a TypeRef is added to whichever type has that row. */
#include "base/unicode.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/rules/metadata/rows.h"
#include "layer/state/metadata/definitions.h"
#include "log/modules.h"

#define EMIT(name) CC_API_IMetaDataEmit_##name
#define TABLE(name) (UINT64_C(1) << CC_TABLE_##name)
#define ROW_OF(name) (UINT64_C(1) << CC_ROW_OF_##name)
#define ANY_TYPE (TABLE(TYPE_DEF) | TABLE(TYPE_REF) | TABLE(TYPE_SPEC))

typedef struct kind {
    const char *name;
    uint64_t tables;
    bool may_be_nil;
} kind;

static const kind type_def = {"a TypeDef", TABLE(TYPE_DEF), false};
static const kind owner = {"a TypeDef", TABLE(TYPE_DEF), true};
static const kind any_type = {"a TypeDef, TypeRef or TypeSpec", ANY_TYPE, true};
static const kind method_def = {"a MethodDef", TABLE(METHOD), false};
static const kind any_method = {"a MethodDef or MemberRef", TABLE(METHOD) | TABLE(MEMBER_REF),
                                false};
static const kind field_def = {"a field", TABLE(FIELD), false};
static const kind library = {"a ModuleRef", ROW_OF(MODULE_REF), true};
static const kind parent = {"a type, a MethodDef or a ModuleRef",
                            ANY_TYPE | TABLE(METHOD) | ROW_OF(MODULE_REF), true};
static const kind scope = {
    "an AssemblyRef, a ModuleRef, the module or a TypeRef",
    ROW_OF(ASSEMBLY_REF) | ROW_OF(MODULE_REF) | ROW_OF(MODULE) | TABLE(TYPE_REF), true};
static const kind anything = {"a token", UINT64_MAX, false};

static const struct token_argument {
    cc_activity activity;
    int index;
    const kind *kind;
    bool is_reference; /* which does no harm until a body uses it */
} token_arguments[] = {
    {EMIT(DefineTypeDef), 2, &any_type, false},
    {EMIT(DefineTypeDef), 3, &any_type, false},
    {EMIT(DefineNestedType), 2, &any_type, false},
    {EMIT(DefineNestedType), 3, &any_type, false},
    {EMIT(DefineNestedType), 4, &owner, false},
    {EMIT(SetTypeDefProps), 0, &type_def, false},
    {EMIT(SetTypeDefProps), 2, &any_type, false},
    {EMIT(SetTypeDefProps), 3, &any_type, false},
    {EMIT(SetClassLayout), 0, &type_def, false},
    {EMIT(DefineMethod), 0, &owner, false},
    {EMIT(DefineField), 0, &owner, false},
    {EMIT(DefineProperty), 0, &type_def, false},
    {EMIT(DefineEvent), 0, &type_def, false},
    {EMIT(DefineMethodImpl), 0, &type_def, false},
    {EMIT(DefineMethodImpl), 1, &any_method, false},
    {EMIT(DefineMethodImpl), 2, &any_method, false},
    {EMIT(DefineParam), 0, &method_def, false},
    {EMIT(SetMethodProps), 0, &method_def, false},
    {EMIT(SetMethodImplFlags), 0, &method_def, false},
    {EMIT(SetRVA), 0, &method_def, false},
    {EMIT(SetFieldProps), 0, &field_def, false},
    {EMIT(SetFieldRVA), 0, &field_def, false},
    {EMIT(DefinePinvokeMap), 3, &library, false},
    {EMIT(SetPinvokeMap), 3, &library, false},
    {EMIT(DefineGenericParam), 5, &any_type, false},
    {EMIT(DefineMemberRef), 0, &parent, true},
    {EMIT(SetParent), 1, &parent, true},
    {EMIT(DefineTypeRefByName), 0, &scope, true},
    {EMIT(DefineCustomAttribute), 0, &anything, true},
};

/* What is wrong with the token; or null. In a Set method, all ones leave the column as it is. */
static const char *flaw_of(cc_resolved token, const kind *wanted)
{
    unsigned table = CC_TOKEN_TABLE(token.token);
    if (CC_TOKEN_ROW(token.token) == 0 || token.token == UINT32_MAX)
        return wanted->may_be_nil ? NULL : "is nil";
    if (table >= 64 || !(wanted->tables >> table & 1))
        return "is of another table";
    return cc_has_row(token) ? NULL : "is not a row of this module";
}

static bool check_token(cc_call *request, const struct token_argument *argument, cc_resolved token)
{
    const char *flaw = flaw_of(token, argument->kind);
    if (!flaw)
        return true;
    cc_finding finding = {CC_RULE_il_emit_token, request,
                          .detail = cc_argument_key(request, argument->index),
                          .harmless = argument->is_reference, .contained = !argument->is_reference};
    cc_report(finding, "%s: `%s` must be %s, but 0x%08x %s", cc_call_name(request),
              cc_method_of(request)->parameters[argument->index].name, argument->kind->name,
              token.token, flaw);
    if (finding.contained)
        cc_withhold(request, E_INVALIDARG);
    return false;
}

static void check_tokens(cc_call *request)
{
    IMetaDataImport2 *metadata = cc_module_metadata(cc_module_edited_by(request));
    for (size_t i = 0; metadata && i < CC_LENGTH(token_arguments) && !request->withheld; i++) {
        const struct token_argument *argument = &token_arguments[i];
        uintptr_t value = request->arguments[argument->index];
        if (argument->activity != request->activity)
            continue;
        cc_checked(CC_RULE_il_emit_token);
        if (!cc_method_of(request)->parameters[argument->index].is_pointer) {
            check_token(request, argument, (cc_resolved){metadata, (mdToken)value});
            continue;
        }
        /* A list ends with a nil token. */
        const mdToken *each = (const mdToken *)value;
        while (each && cc_can_access((uintptr_t)each, false) && CC_TOKEN_ROW(*each) != 0 &&
               check_token(request, argument, (cc_resolved){metadata, *each}))
            each++;
    }
}

static bool takes_tokens(cc_activity activity)
{
    for (size_t i = 0; i < CC_LENGTH(token_arguments); i++) {
        if (token_arguments[i].activity == activity)
            return true;
    }
    return false;
}

/* A string may hold zeros on purpose, so only the patterns of the usual mistakes count. */
static const char *mistake_in(const WCHAR *text, size_t length)
{
    size_t before_zero = cc_utf16_length(text, length), widened = 0;
    while (2 * widened + 1 < length && text[2 * widened] != 0 && text[2 * widened + 1] == 0)
        widened++;
    if (before_zero == 0 || before_zero == length)
        return NULL;
    if (widened >= 2 && widened == length / 2)
        return "every second character is zero, as in a string of 4-byte wchar_t";
    if (before_zero + 1 == length)
        return "the length counts the terminator, which becomes part of the string";
    return length == 2 * before_zero || length == 2 * (before_zero + 1)
               ? "the length is in bytes, so the string takes in whatever follows its terminator"
               : NULL;
}

static void check_string(cc_call *request)
{
    const WCHAR *text = (const WCHAR *)request->arguments[0];
    size_t length = (uint32_t)request->arguments[1], size = length * sizeof *text;
    if (!text)
        return;
    cc_checked(CC_RULE_il_emit_text);
    if (cc_readable_size((const uint8_t *)text, size) < size) {
        cc_refuse_call(request, (cc_finding){.rule = CC_RULE_il_emit_text},
                       "%s: a length of %zu characters runs out of readable memory",
                       cc_call_name(request), length);
        return;
    }
    const char *mistake = mistake_in(text, length);
    if (mistake)
        cc_report((cc_finding){CC_RULE_il_emit_text, request, .harmless = true}, "%s: %s",
                  cc_call_name(request), mistake);
}

static const char *mistake_in_assembly(const cc_call *request, const char *name)
{
    enum {
        IS_WHOLE_KEY = 1,
        KEY_TOKEN_SIZE = 8
    };
    const char *extension = strrchr(name, '.');
    if (!*name)
        return "has no name";
    if (strchr(name, '/') || (extension && strcmp(extension, ".dll") == 0))
        return "has a file's name, not an assembly's";
    if (strstr(name, "Version="))
        return "has a display name; give the simple name, and the rest in the other arguments";
    return (request->arguments[6] & IS_WHOLE_KEY) &&
                   (uint32_t)request->arguments[1] == KEY_TOKEN_SIZE
               ? "has a public key token, but afPublicKey says that it is a whole key"
               : NULL;
}

static void check_assembly(cc_call *request)
{
    const WCHAR *units = (const WCHAR *)request->arguments[2];
    if (FAILED(cc_result_of(request)) || !units)
        return;
    cc_checked(CC_RULE_il_emit_text);
    cc_buffer name = {0};
    cc_append_utf16_as_utf8(&name, units, cc_utf16_length(units, CC_TYPE_NAME_ROOM));
    const char *mistake = mistake_in_assembly(request, cc_buffer_text(&name));
    if (mistake)
        cc_report((cc_finding){CC_RULE_il_emit_text, request, .harmless = true},
                  "%s: the reference to \"%s\" can never be bound: it %s", cc_call_name(request),
                  cc_buffer_text(&name), mistake);
    cc_buffer_free(&name);
}

static const cc_observer observers[] = {
    {CC_CHECK_IDS, check_tokens, CC_WHERE(takes_tokens)},
    {CC_CHECK_IDS, check_string, CC_ONLY(EMIT(DefineUserString))},
    {CC_CHECK_RESULT, check_assembly, CC_ONLY(CC_API_IMetaDataAssemblyEmit_DefineAssemblyRef)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
