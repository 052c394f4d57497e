#include "il/types/fit.h"

#include "il/contents.h"

enum {
    MOST_ARGUMENTS_WEIGHED = 16,
    MOST_STRUCTS_WEIGHED = 32 /* for one question */
};

static cc_il_contents weigh(const cc_il_tables *tables, const cc_il_form *form, unsigned *left)
{
    if (form->kind == CC_IL_KIND_OBJECT)
        return cc_il_contents_of(CC_ELEMENT_OBJECT);
    if (form->kind != CC_IL_KIND_STRUCT)
        return cc_il_contents_of(form->element);
    if (form->token == 0 || form->arguments.count > MOST_ARGUMENTS_WEIGHED || *left == 0)
        return (cc_il_contents){0};
    --*left;
    cc_il_contents arguments[MOST_ARGUMENTS_WEIGHED];
    for (uint32_t i = 0; i < form->arguments.count; i++)
        arguments[i] = weigh(tables, form->arguments.items[i], left);
    return tables->get_contents(tables->context, form->token, arguments, form->arguments.count);
}

static cc_il_contents contents_of(cc_il_pool *pool, const cc_il_form *form)
{
    return weigh(pool->checker->tables, form, &(unsigned){MOST_STRUCTS_WEIGHED});
}

static cc_il_fit fit_contents(cc_il_pool *pool, const cc_il_form *one, const cc_il_form *other)
{
    cc_il_contents a = contents_of(pool, one), b = contents_of(pool, other);
    if (!a.known || !b.known)
        return CC_IL_RISKY;
    bool same = a.integer_bytes == b.integer_bytes && a.float_bytes == b.float_bytes &&
                a.references == b.references;
    return same ? CC_IL_FITS : CC_IL_WRONG;
}

static cc_il_fit wrong_if(bool is_wrong)
{
    return is_wrong ? CC_IL_WRONG : CC_IL_FITS;
}

static uint64_t size_of(cc_il_contents contents)
{
    return contents.integer_bytes + contents.float_bytes + contents.references * CC_IL_WORD_SIZE;
}

/* Bytes stand for any memory, and a word can be an object's address or its type's. */
static bool is_raw(const cc_il_form *form)
{
    return form->kind == CC_IL_KIND_NATIVE || form->element == CC_ELEMENT_UINT8 ||
           form->element == CC_ELEMENT_INT8;
}

/* Memory may be reinterpreted freely, as long as references stay references. */
static cc_il_fit fit_memory(cc_il_pool *pool, const cc_il_form *held, const cc_il_form *accessed)
{
    if (accessed->kind != CC_IL_KIND_OBJECT)
        return CC_IL_FITS;
    if (held->kind == CC_IL_KIND_STRUCT) {
        cc_il_contents contents = contents_of(pool, held);
        return wrong_if(contents.known && contents.references == 0);
    }
    return wrong_if(held->kind == CC_IL_KIND_VARIABLE || (cc_il_is_number(held) && !is_raw(held)));
}

static cc_il_fit fit_integer(const cc_il_form *got, const cc_il_form *wanted, cc_il_use use)
{
    switch (got->kind) {
    case CC_IL_KIND_INT64:
        return wrong_if(wanted->kind == CC_IL_KIND_INT32 && !got->is_zero);
    case CC_IL_KIND_FLOAT:
        return wrong_if(use != CC_IL_USE_BOX);
    case CC_IL_KIND_OBJECT:
        if (use == CC_IL_USE_ARGUMENT || got->is_zero)
            return wrong_if(use == CC_IL_USE_ARGUMENT);
        return wanted->kind == CC_IL_KIND_NATIVE ? CC_IL_RISKY : CC_IL_WRONG;
    case CC_IL_KIND_POINTER: {
        /* An address is a fair word, unless the word that it points to was meant. */
        bool is_to_same = cc_il_inner(got)->kind == wanted->kind;
        return wrong_if(wanted->kind == CC_IL_KIND_INT32 ||
                        (is_to_same && (use == CC_IL_USE_BOX || wanted->kind == CC_IL_KIND_INT64)));
    }
    default:
        return wrong_if(got->kind == CC_IL_KIND_STRUCT);
    }
}

static cc_il_fit fit_pointer(cc_il_pool *pool, const cc_il_form *got, const cc_il_form *wanted,
                             cc_il_use use)
{
    const cc_il_form *target = cc_il_inner(wanted);
    switch (got->kind) {
    case CC_IL_KIND_INT32:
        return wrong_if(use == CC_IL_USE_ARGUMENT || !got->is_zero);
    case CC_IL_KIND_NATIVE:
    case CC_IL_KIND_INT64:
        return CC_IL_FITS;
    case CC_IL_KIND_OBJECT:
        /* It points to the object's header. */
        return wrong_if(!got->is_zero && target->kind != CC_IL_KIND_UNKNOWN && !is_raw(target));
    case CC_IL_KIND_POINTER:
        /* Code that returns one kind of pointer as another leaves the judgement to its caller. */
        return use == CC_IL_USE_ARGUMENT ? fit_memory(pool, cc_il_inner(got), target) : CC_IL_FITS;
    default:
        return CC_IL_WRONG;
    }
}

static cc_il_fit fit_struct(cc_il_pool *pool, const cc_il_form *got, const cc_il_form *wanted,
                            cc_il_use use)
{
    if (got->kind == CC_IL_KIND_STRUCT) {
        bool may_be_same = !got->identity || !wanted->identity || got->identity == wanted->identity;
        return may_be_same ? CC_IL_FITS : fit_contents(pool, got, wanted);
    }
    if (use == CC_IL_USE_ARGUMENT || got->kind == CC_IL_KIND_POINTER)
        return CC_IL_WRONG;
    return got->is_zero || fit_contents(pool, got, wanted) == CC_IL_FITS ? CC_IL_RISKY
                                                                         : CC_IL_WRONG;
}

static bool is_vague(const cc_il_form *form)
{
    return form->kind == CC_IL_KIND_VALUE || form->kind == CC_IL_KIND_VARIABLE;
}

static bool is_traced(const cc_il_form *form)
{
    return form->kind == CC_IL_KIND_OBJECT || form->kind == CC_IL_KIND_POINTER;
}

/* One of the two is a value type in some instantiation, or one whose size is not known. */
static cc_il_fit fit_vague(const cc_il_form *got, const cc_il_form *wanted, cc_il_use use)
{
    if (is_traced(got) || is_traced(wanted))
        return got->is_zero && use != CC_IL_USE_ARGUMENT ? CC_IL_RISKY : CC_IL_WRONG;
    if (got->kind != CC_IL_KIND_VARIABLE && wanted->kind != CC_IL_KIND_VARIABLE)
        return CC_IL_FITS;
    return got->kind == wanted->kind ? wrong_if(got->identity != wanted->identity) : CC_IL_RISKY;
}

cc_il_fit cc_il_fit_value(cc_il_pool *pool, const cc_il_form *got, const cc_il_form *wanted,
                          cc_il_use use)
{
    if (got == wanted || got->kind == CC_IL_KIND_UNKNOWN || wanted->kind == CC_IL_KIND_UNKNOWN)
        return CC_IL_FITS;
    if (is_vague(got) || is_vague(wanted))
        return fit_vague(got, wanted, use);
    bool passes_as_zero = got->is_zero && use != CC_IL_USE_ARGUMENT;
    switch (wanted->kind) {
    case CC_IL_KIND_OBJECT:
        return wrong_if(got->kind != CC_IL_KIND_OBJECT && !passes_as_zero);
    case CC_IL_KIND_FLOAT:
        /* Only `box` converts between integers and floats. */
        return wrong_if(got->kind != CC_IL_KIND_FLOAT && !passes_as_zero &&
                        !(use == CC_IL_USE_BOX && cc_il_is_integer(got)));
    case CC_IL_KIND_POINTER:
        return fit_pointer(pool, got, wanted, use);
    case CC_IL_KIND_STRUCT:
        return fit_struct(pool, got, wanted, use);
    default:
        return fit_integer(got, wanted, use);
    }
}

static bool overruns(cc_il_pool *pool, const cc_il_form *held, const cc_il_form *accessed)
{
    /* A struct has padding, which its contents leave out. */
    if (!cc_il_is_number(held))
        return false;
    cc_il_contents part = contents_of(pool, accessed);
    return part.known && size_of(part) > size_of(cc_il_contents_of(held->element));
}

cc_il_fit cc_il_fit_address(cc_il_pool *pool, const cc_il_form *address, const cc_il_form *accessed,
                            bool writes)
{
    const cc_il_form *held = cc_il_inner(address);
    if (address->kind == CC_IL_KIND_OBJECT && !address->is_zero)
        return wrong_if(accessed->kind != CC_IL_KIND_UNKNOWN && !is_raw(accessed) &&
                        (writes || !cc_il_is_number(accessed)));
    if (address->kind != CC_IL_KIND_POINTER)
        return cc_il_fit_value(pool, address, &cc_il_any_pointer, CC_IL_USE_STORE);
    if (fit_memory(pool, held, accessed) == CC_IL_WRONG)
        return CC_IL_WRONG;
    if (address->is_whole && overruns(pool, held, accessed))
        return writes ? CC_IL_WRONG : CC_IL_RISKY;
    return wrong_if(writes && held->kind == CC_IL_KIND_OBJECT && cc_il_is_number(accessed) &&
                    !is_raw(accessed));
}

/* The instruction's type alone gives the size of an element, and says whether it is traced. */
cc_il_fit cc_il_fit_element(cc_il_pool *pool, const cc_il_form *element, const cc_il_form *accessed)
{
    if (element->kind == CC_IL_KIND_UNKNOWN || accessed->kind == CC_IL_KIND_UNKNOWN ||
        element->identity == accessed->identity)
        return CC_IL_FITS;
    if (is_vague(element) || is_vague(accessed))
        return fit_vague(element, accessed, CC_IL_USE_STORE);
    cc_il_contents a = contents_of(pool, element), b = contents_of(pool, accessed);
    if (a.known && b.known && a.references != b.references)
        return CC_IL_WRONG;
    bool are_numbers = cc_il_is_number(element) && cc_il_is_number(accessed);
    return are_numbers && size_of(a) != size_of(b) ? CC_IL_RISKY : CC_IL_FITS;
}

static const cc_il_form *mix(cc_il_pool *pool, const cc_il_form *one, const cc_il_form *other,
                             uint32_t offset)
{
    const cc_il_form **both = cc_il_allot(pool, 2, sizeof(void *));
    if (!both)
        return &cc_il_unknown;
    both[0] = one;
    both[1] = other;
    return cc_il_keep(pool,
                      (cc_il_form){CC_IL_KIND_MIXED, .token = offset, .arguments = {both, 2}});
}

static bool says_no_more_than(const cc_il_form *one, const cc_il_form *other)
{
    const cc_il_form *a = cc_il_inner(one), *b = cc_il_inner(other);
    bool same_inner = a->kind == b->kind && a->identity == b->identity && is_raw(a) == is_raw(b);
    return (!one->inner || same_inner) && one->is_zero <= other->is_zero &&
           one->is_whole <= other->is_whole;
}

static const cc_il_form *join_alike(cc_il_pool *pool, const cc_il_form *one,
                                    const cc_il_form *other, uint32_t offset)
{
    if (one->kind == CC_IL_KIND_STRUCT || one->kind == CC_IL_KIND_VARIABLE)
        return cc_il_fit_value(pool, other, one, CC_IL_USE_STORE) == CC_IL_WRONG
                   ? mix(pool, one, other, offset)
                   : one;
    if (other->is_zero || says_no_more_than(one, other))
        return one;
    if (one->is_zero || says_no_more_than(other, one))
        return other;
    return one->kind == CC_IL_KIND_POINTER ? &cc_il_any_pointer
                                           : cc_il_primitive(CC_ELEMENT_OBJECT);
}

const cc_il_form *cc_il_join(cc_il_pool *pool, const cc_il_form *one, const cc_il_form *other,
                             uint32_t offset)
{
    if (one == other || one->kind == CC_IL_KIND_UNKNOWN)
        return one;
    if (other->kind == CC_IL_KIND_UNKNOWN)
        return one->kind == CC_IL_KIND_MIXED ? one : other;
    if (one->kind == CC_IL_KIND_MIXED || other->kind == CC_IL_KIND_MIXED)
        return one->kind == CC_IL_KIND_MIXED ? one : other;
    if (one->kind == other->kind)
        return join_alike(pool, one, other, offset);
    const cc_il_form *low = one->kind < other->kind ? one : other, *high = low == one ? other : one;
    /* The JIT widens the slot for integers and for a managed pointer. */
    if (cc_il_is_integer(low) && cc_il_is_integer(high))
        return high->is_zero && !low->is_zero ? cc_il_primitive(high->element) : high;
    if (high->kind == CC_IL_KIND_POINTER && (cc_il_is_integer(low) || low->is_zero))
        return &cc_il_any_pointer;
    /* A zero can stand for anything, so what uses the slot must suit the other value. */
    if (one->is_zero != other->is_zero)
        return one->is_zero ? other : one;
    /* Otherwise the path that it compiles first gives the slot its type. */
    bool is_wrong = cc_il_fit_value(pool, one, other, CC_IL_USE_STORE) == CC_IL_WRONG &&
                    cc_il_fit_value(pool, other, one, CC_IL_USE_STORE) == CC_IL_WRONG;
    return is_wrong ? mix(pool, one, other, offset) : &cc_il_unknown;
}
