/* A type as the JIT and the collector see it. One class is as good as another, and an enum is its
 * integer. */
#pragma once

#include "il/blob.h"
#include "il/verifier/checker.h"

typedef enum cc_il_kind {
    CC_IL_KIND_UNKNOWN,
    /* The integers, narrowest first. An unmanaged pointer is a native int. */
    CC_IL_KIND_INT32,
    CC_IL_KIND_NATIVE,
    CC_IL_KIND_INT64,
    CC_IL_KIND_FLOAT,
    CC_IL_KIND_OBJECT,
    CC_IL_KIND_POINTER, /* a managed one */
    CC_IL_KIND_STRUCT,
    CC_IL_KIND_VALUE,    /* a struct or an enum, whose definition cannot be found */
    CC_IL_KIND_VARIABLE, /* a generic parameter that may be a value type */
    CC_IL_KIND_MIXED     /* where paths have met with values that no one slot can hold */
} cc_il_kind;

typedef struct cc_il_form cc_il_form;

typedef struct cc_il_forms {
    const cc_il_form **items;
    uint32_t count;
} cc_il_forms;

struct cc_il_form {
    cc_il_kind kind;
    uint8_t element; /* as a signature starts it; for an enum, that of its integer */
    bool is_zero;    /* the constant 0, or null */
    bool is_whole; /* a pointer to a local or an argument, so that nothing lies beyond its target */
    uint32_t token;    /* a named type's; a generic parameter's index; the offset of a mixed join */
    uint64_t identity; /* equal for types whose values are laid out alike; 0 if not known */
    const cc_il_form *inner; /* a pointer's target or a vector's element, if known */
    cc_il_forms arguments;   /* a generic type's; the two forms that were mixed */
    const char *name;        /* of a type that has no token here */
};

/* What the generic parameters in a signature stand for. */
typedef struct cc_il_scope {
    cc_il_forms of_type, of_method;
} cc_il_scope;

/* Holds the forms of one body. Its `fuel` bounds their number and the pass's work, whatever the
 * input. Once that is spent or memory has run out, each new form is the unknown one. */
typedef struct cc_il_pool {
    const cc_il_checker *checker;
    size_t fuel;
    char *next;
    size_t left;
    void *chunks;
} cc_il_pool;

/* Returns false, and leaves no fuel, if there is not that much. */
bool cc_il_burn(cc_il_pool *pool, size_t fuel);
/* Room for `count` items that are not cleared, or null. `size` is a multiple of a pointer's. */
void *cc_il_allot(cc_il_pool *pool, size_t count, size_t size);
void cc_il_pool_free(cc_il_pool *pool);

extern const cc_il_form cc_il_unknown, cc_il_null, cc_il_any_pointer;
/* Unknown for an element that is not a whole type by itself. */
const cc_il_form *cc_il_primitive(uint8_t element);
/* The constant 0, for a kind of integer. */
const cc_il_form *cc_il_zero(cc_il_kind kind);
const cc_il_form *cc_il_keep(cc_il_pool *pool, cc_il_form form);
const cc_il_form *cc_il_pointer_to(cc_il_pool *pool, const cc_il_form *target, bool is_whole);
const cc_il_form *cc_il_vector_of(cc_il_pool *pool, const cc_il_form *element);
/* A struct of the core library that the module need not refer to. */
const cc_il_form *cc_il_core_struct(cc_il_pool *pool, const char *name);

/* Reads one type. Custom modifiers, `pinned` and a sentinel before it are skipped. */
const cc_il_form *cc_il_take_form(cc_il_pool *pool, cc_il_blob *blob, const cc_il_scope *scope);
cc_il_forms cc_il_take_forms(cc_il_pool *pool, cc_il_blob *blob, uint32_t count,
                             const cc_il_scope *scope);
/* A TypeDef, TypeRef or TypeSpec. */
const cc_il_form *cc_il_form_of(cc_il_pool *pool, uint32_t token, const cc_il_scope *scope);
/* A TypeDef or TypeRef with these type arguments. */
const cc_il_form *cc_il_instance_of(cc_il_pool *pool, uint32_t token, cc_il_forms arguments);

/* Whether it is a Task or a ValueTask, generic or not. */
bool cc_il_is_task_form(const cc_il_checker *checker, const cc_il_form *form);

static inline const cc_il_form *cc_il_form_at(cc_il_forms forms, uint64_t index)
{
    return index < forms.count ? forms.items[index] : &cc_il_unknown;
}

static inline const cc_il_form *cc_il_inner(const cc_il_form *form)
{
    return form->inner ? form->inner : &cc_il_unknown;
}

static inline bool cc_il_is_integer(const cc_il_form *form)
{
    return form->kind >= CC_IL_KIND_INT32 && form->kind <= CC_IL_KIND_INT64;
}

static inline bool cc_il_is_number(const cc_il_form *form)
{
    return form->kind >= CC_IL_KIND_INT32 && form->kind <= CC_IL_KIND_FLOAT;
}
