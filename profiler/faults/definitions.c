/* Mistakes in the metadata of a loader type, such as agents add to a module. */
#include "faults/forgery.h"
#include "il/format.h"
#include "log/modules.h"

enum {
    PUBLIC_STATIC_CLASS = 0x181,
    PUBLIC_STATIC = 0x16,
};

static mdToken define_type(const cc_forgery *f, const WCHAR *name, mdToken base)
{
    mdToken type = 0;
    CC_CALL(f->emit, DefineTypeDef, name, PUBLIC_STATIC_CLASS, base, NULL, &type);
    return type;
}

static mdToken define_loader(const cc_forgery *f)
{
    return define_type(f, u"Loader", cc_refer_to_type(f, 0, u"System.Object"));
}

static mdMethodDef declare(const cc_forgery *f, mdToken type, const WCHAR *name, uint8_t convention)
{
    mdMethodDef method = 0;
    CC_CALL(f->emit, DefineMethod, type, name, PUBLIC_STATIC,
            CC_BYTES(convention, 0, CC_ELEMENT_VOID), 0, 0, &method);
    return method;
}

static mdMethodDef with_body(const cc_forgery *f, mdMethodDef method)
{
    cc_forgery helper = {.module = f->module, .method = method};
    cc_buffer body = {0};
    cc_buffer_append(&body, CC_BYTES(1 << 2 | CC_IL_TINY_TAG, CC_IL_RET));
    cc_hand_over(&helper, &body);
    cc_buffer_free(&body);
    return method;
}

static void call_then_add(cc_forgery *f, mdMethodDef helper)
{
    CC_CALL(cc_runtime, ApplyMetaData, f->module);
    if (helper)
        CC_CODE(f, CC_IL_CALL, CC_U32(helper));
    CC_CODE(f, CC_SUM, CC_IL_RET);
}

static void base_of_another_module(cc_forgery *f)
{
    mdToken object = cc_refer_to_type(f, 0, u"System.Object");
    mdToken type = define_type(f, u"Loader", CC_WRONG_OR(object + 10000, object));
    call_then_add(f, type ? with_body(f, declare(f, type, u"Start", 0)) : 0);
}

static void string_with_terminator(cc_forgery *f)
{
    static const WCHAR name[] = u"Vendor.Agent";
    mdToken text = 0;
    CC_CALL(f->emit, DefineUserString, name, CC_LENGTH(name) - CC_WRONG_OR(0, 1), &text);
    CC_CODE(f, CC_IL_LDSTR, CC_U32(text), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void static_method_with_this(cc_forgery *f)
{
    mdToken type = define_loader(f);
    with_body(f, declare(f, type, u"Stop", CC_WRONG_OR(CC_SIG_HAS_THIS, 0)));
    call_then_add(f, with_body(f, declare(f, type, u"Start", 0)));
}

static void helper_added_to_loaded_type(cc_forgery *f)
{
    mdToken own = 0;
    CC_CALL(cc_module_metadata(f->module), GetMethodProps, f->method, &own, NULL, 0, NULL, NULL,
            NULL, NULL, NULL, NULL);
    with_body(f, declare(f, CC_WRONG_OR(own, define_loader(f)), u"Start", 0));
    call_then_add(f, 0);
}

static void type_of_the_same_name(cc_forgery *f)
{
    define_loader(f);
    define_type(f, CC_WRONG_OR(u"Rewrite.Switch", u"Loader"),
                cc_refer_to_type(f, 0, u"System.Object"));
    call_then_add(f, 0);
}

static void helper_without_body(cc_forgery *f)
{
    mdMethodDef helper = declare(f, define_loader(f), u"Start", 0);
    call_then_add(f, CC_WRONG_OR(helper, with_body(f, helper)));
}

static const cc_fault faults[] = {
    {"base-type-of-another-module", .forge = base_of_another_module},
    {"string-with-terminator", .forge = string_with_terminator},
    {"static-method-with-this", .forge = static_method_with_this},
    {"helper-added-to-loaded-type", .forge = helper_added_to_loaded_type},
    {"type-of-the-same-name", .forge = type_of_the_same_name},
    {"helper-without-body", .forge = helper_without_body},
    {0},
};
CC_REGISTER_FAULTS(faults)
