#include "il/types/form.h"

#include <stdlib.h>

#include "base/hash.h"
#include "il/verifier/async.h"

enum {
    CHUNK_SIZE = 16384
};

bool cc_il_burn(cc_il_pool *pool, size_t fuel)
{
    pool->fuel = fuel < pool->fuel ? pool->fuel - fuel : 0;
    return pool->fuel > 0;
}

void *cc_il_allot(cc_il_pool *pool, size_t count, size_t size)
{
    if (!cc_il_burn(pool, count))
        return NULL;
    size_t needed = count * size;
    if (needed > pool->left) {
        size_t room = needed > CHUNK_SIZE ? needed : CHUNK_SIZE;
        void **chunk = malloc(sizeof *chunk + room);
        if (!chunk) {
            pool->checker->report->defects.failed = true;
            pool->fuel = 0;
            return NULL;
        }
        *chunk = pool->chunks;
        *pool = (cc_il_pool){pool->checker, pool->fuel, (char *)(chunk + 1), room, chunk};
    }
    pool->next += needed;
    pool->left -= needed;
    return pool->next - needed;
}

void cc_il_pool_free(cc_il_pool *pool)
{
    while (pool->chunks) {
        void **chunk = pool->chunks;
        pool->chunks = *chunk;
        free(chunk);
    }
}

#define OBJECT_LIKE .kind = CC_IL_KIND_OBJECT, .identity = CC_ELEMENT_OBJECT

const cc_il_form cc_il_unknown = {.name = "?"};
const cc_il_form cc_il_null = {OBJECT_LIKE, .is_zero = true, .name = "null"};
const cc_il_form cc_il_any_pointer = {CC_IL_KIND_POINTER, .element = CC_ELEMENT_BYREF};

const cc_il_form *cc_il_primitive(uint8_t element)
{
#define ROW(id, kind, alike)                                                                       \
    [CC_ELEMENT_##id] = { CC_IL_KIND_##kind, CC_ELEMENT_##id, .identity = CC_ELEMENT_##alike }
    static const cc_il_form forms[] = {
        ROW(BOOL, INT32, INT8),      ROW(CHAR, INT32, INT16),      ROW(INT8, INT32, INT8),
        ROW(UINT8, INT32, INT8),     ROW(INT16, INT32, INT16),     ROW(UINT16, INT32, INT16),
        ROW(INT32, INT32, INT32),    ROW(UINT32, INT32, INT32),    ROW(INT64, INT64, INT64),
        ROW(UINT64, INT64, INT64),   ROW(FLOAT32, FLOAT, FLOAT32), ROW(FLOAT64, FLOAT, FLOAT64),
        ROW(NINT, NATIVE, INT64),    ROW(NUINT, NATIVE, INT64),    ROW(STRING, OBJECT, OBJECT),
        ROW(OBJECT, OBJECT, OBJECT),
    };
#undef ROW
    return element < CC_LENGTH(forms) && forms[element].kind ? &forms[element] : &cc_il_unknown;
}

const cc_il_form *cc_il_zero(cc_il_kind kind)
{
    static const cc_il_form zeros[] = {
        [CC_IL_KIND_INT32] = {CC_IL_KIND_INT32, CC_ELEMENT_INT32, .is_zero = true},
        [CC_IL_KIND_NATIVE] = {CC_IL_KIND_NATIVE, CC_ELEMENT_NINT, .is_zero = true},
        [CC_IL_KIND_INT64] = {CC_IL_KIND_INT64, CC_ELEMENT_INT64, .is_zero = true},
    };
    return &zeros[kind];
}

const cc_il_form *cc_il_keep(cc_il_pool *pool, cc_il_form form)
{
    cc_il_form *kept = cc_il_allot(pool, 1, sizeof form);
    if (!kept)
        return &cc_il_unknown;
    *kept = form;
    return kept;
}

const cc_il_form *cc_il_pointer_to(cc_il_pool *pool, const cc_il_form *target, bool is_whole)
{
    return cc_il_keep(pool, (cc_il_form){CC_IL_KIND_POINTER, CC_ELEMENT_BYREF, .is_whole = is_whole,
                                         .inner = target});
}

const cc_il_form *cc_il_vector_of(cc_il_pool *pool, const cc_il_form *element)
{
    return cc_il_keep(pool,
                      (cc_il_form){OBJECT_LIKE, .element = CC_ELEMENT_VECTOR, .inner = element});
}

const cc_il_form *cc_il_core_struct(cc_il_pool *pool, const char *name)
{
    return cc_il_keep(pool, (cc_il_form){CC_IL_KIND_STRUCT, CC_ELEMENT_VALUETYPE,
                                         .identity = cc_il_name_hash(name), .name = name});
}

/* `element` says whether it is a value type, where the definition cannot be found. */
static const cc_il_form *named(cc_il_pool *pool, uint8_t element, uint32_t token,
                               cc_il_forms arguments)
{
    cc_il_type type;
    cc_il_form form = {OBJECT_LIKE, .element = CC_ELEMENT_CLASS};
    if (!cc_il_get_type(pool->checker, token, &type)) {
        if (element != CC_ELEMENT_CLASS)
            form =
                (cc_il_form){element ? CC_IL_KIND_VALUE : CC_IL_KIND_UNKNOWN, .element = element};
    } else if (element && type.value_type != (element == CC_ELEMENT_VALUETYPE)) {
        return &cc_il_unknown; /* il.signature has it */
    } else if (type.element) {
        form = *cc_il_primitive(type.element);
    } else if (type.value_type) {
        form = (cc_il_form){CC_IL_KIND_STRUCT, CC_ELEMENT_VALUETYPE,
                            .identity = type.parameters == arguments.count ? type.name_hash : 0};
        for (uint32_t i = 0; i < arguments.count && form.identity; i++) {
            uint64_t each = arguments.items[i]->identity;
            form.identity = each ? cc_mix(cc_mix(0, form.identity), each) : 0;
        }
    }
    form.token = token;
    form.arguments = arguments;
    return cc_il_keep(pool, form);
}

const cc_il_form *cc_il_instance_of(cc_il_pool *pool, uint32_t token, cc_il_forms arguments)
{
    return named(pool, 0, token, arguments);
}

bool cc_il_is_task_form(const cc_il_checker *checker, const cc_il_form *form)
{
    return (form->element == CC_ELEMENT_CLASS || form->element == CC_ELEMENT_VALUETYPE) &&
           cc_il_is_task(checker->tables, form->token);
}

typedef struct reader {
    cc_il_pool *pool;
    cc_il_blob *blob;
    const cc_il_scope *scope;
    unsigned depth;
} reader;

static const cc_il_form *take(reader *r);

static cc_il_forms take_many(reader *r, uint32_t count)
{
    r->blob->failed |= count > r->blob->left;
    const cc_il_form **items =
        r->blob->failed || count == 0 ? NULL : cc_il_allot(r->pool, count, sizeof(void *));
    r->blob->failed |= count > 0 && !items;
    for (uint32_t i = 0; items && i < count; i++)
        items[i] = take(r);
    return r->blob->failed ? (cc_il_forms){0} : (cc_il_forms){items, count};
}

static const cc_il_form *take_named(reader *r, uint8_t element, bool instantiated)
{
    r->blob->failed |= element != CC_ELEMENT_CLASS && element != CC_ELEMENT_VALUETYPE;
    uint32_t token = cc_il_take_type_token(r->blob);
    cc_il_forms arguments = take_many(r, instantiated ? cc_il_take_number(r->blob) : 0);
    return named(r->pool, element, token, arguments);
}

static const cc_il_form *take_after(reader *r, uint8_t element)
{
    switch (element) {
    case CC_ELEMENT_BYREF:
        return cc_il_pointer_to(r->pool, take(r), false);
    case CC_ELEMENT_VECTOR:
        return cc_il_vector_of(r->pool, take(r));
    case CC_ELEMENT_ARRAY:
        cc_il_skip_types(r->blob, 1);
        cc_il_take_array_shape(r->blob);
        return cc_il_primitive(CC_ELEMENT_OBJECT);
    case CC_ELEMENT_POINTER:
        cc_il_skip_types(r->blob, 1);
        return cc_il_primitive(CC_ELEMENT_NINT);
    case CC_ELEMENT_FUNCTION_POINTER:
        cc_il_skip_types(r->blob, 1 + cc_il_take_method_head(r->blob).parameters);
        return cc_il_primitive(CC_ELEMENT_NINT);
    case CC_ELEMENT_TYPE_VARIABLE:
        return cc_il_form_at(r->scope->of_type, cc_il_take_number(r->blob));
    case CC_ELEMENT_METHOD_VARIABLE:
        return cc_il_form_at(r->scope->of_method, cc_il_take_number(r->blob));
    case CC_ELEMENT_TYPEDREF:
        return cc_il_core_struct(r->pool, "System.TypedReference");
    case CC_ELEMENT_INTERNAL:
        cc_il_skip_bytes(r->blob, sizeof(void *));
        return &cc_il_unknown;
    case CC_ELEMENT_GENERIC:
        return take_named(r, cc_il_take_byte(r->blob), true);
    default:
        return cc_il_is_primitive(element) ? cc_il_primitive(element)
                                           : take_named(r, element, false);
    }
}

static const cc_il_form *take(reader *r)
{
    uint8_t element;
    do {
        element = cc_il_take_byte(r->blob);
        if (element == CC_ELEMENT_MODREQ || element == CC_ELEMENT_MODOPT)
            cc_il_take_type_token(r->blob);
    } while (element == CC_ELEMENT_MODREQ || element == CC_ELEMENT_MODOPT ||
             element == CC_ELEMENT_PINNED || element == CC_ELEMENT_SENTINEL);
    r->blob->failed |= r->depth == CC_SIG_MAX_DEPTH;
    if (r->blob->failed)
        return &cc_il_unknown;
    r->depth++;
    const cc_il_form *form = take_after(r, element);
    r->depth--;
    return r->blob->failed ? &cc_il_unknown : form;
}

const cc_il_form *cc_il_take_form(cc_il_pool *pool, cc_il_blob *blob, const cc_il_scope *scope)
{
    return take(&(reader){pool, blob, .scope = scope});
}

cc_il_forms cc_il_take_forms(cc_il_pool *pool, cc_il_blob *blob, uint32_t count,
                             const cc_il_scope *scope)
{
    return take_many(&(reader){pool, blob, .scope = scope}, count);
}

const cc_il_form *cc_il_form_of(cc_il_pool *pool, uint32_t token, const cc_il_scope *scope)
{
    if (CC_TOKEN_TABLE(token) != CC_TABLE_TYPE_SPEC)
        return named(pool, 0, token, (cc_il_forms){0});
    cc_il_row row;
    cc_il_get_row(pool->checker, token, &row);
    return cc_il_take_form(pool, &(cc_il_blob){row.signature, .left = row.signature_size}, scope);
}
