/* Start-up code that loads a helper assembly, injected into a method that is called often. */

#include "faults/forgery.h"

enum {
    STRING = 0x0e,
    BYTE = 0x05,
    VECTOR = 0x1d,
    LONGEST_PATH = 4096
};

/* Plugin.dll lies beside the method's own module. */
static mdToken helpers_path(const cc_forgery *f)
{
    static const WCHAR file[] = u"Plugin.dll";
    WCHAR path[LONGEST_PATH + CC_LENGTH(file)];
    uint32_t length = 0;
    if (FAILED(
            CC_CALL(cc_runtime, GetModuleInfo, f->module, NULL, LONGEST_PATH, &length, path, NULL)))
        return 0;
    while (length > 0 && path[length - 1] != u'/' && path[length - 1] != u'\\')
        length--;
    memcpy(path + length, file, sizeof file);
    mdToken text = 0;
    CC_CALL(f->emit, DefineUserString, path, length + (uint32_t)CC_LENGTH(file) - 1, &text);
    return text;
}

/* Of `Assembly NAME(PARAMETER)`. */
static mdToken loader(const cc_forgery *f, const WCHAR *name, const uint8_t *parameter, size_t size)
{
    static const WCHAR assembly[] = u"System.Reflection.Assembly";
    cc_buffer signature = {0};
    cc_buffer_append(&signature, CC_BYTES(0, 1));
    cc_append_type(&signature, CC_ELEMENT_CLASS, cc_refer_to_type(f, 0, assembly));
    cc_buffer_append(&signature, parameter, size);
    mdToken method =
        cc_refer_to_method(f, assembly, name, (const uint8_t *)signature.data, signature.size);
    cc_buffer_free(&signature);
    return method;
}

static void load_helper(cc_forgery *f)
{
    mdToken path = helpers_path(f);
    mdToken read = cc_refer_to_method(f, u"System.IO.File", u"ReadAllBytes",
                                      CC_BYTES(0, 1, VECTOR, BYTE, STRING));
    mdToken load = cc_near_miss ? loader(f, u"LoadFrom", CC_BYTES(STRING))
                                : loader(f, u"Load", CC_BYTES(VECTOR, BYTE));
    CC_CODE(f, CC_IL_LDSTR, CC_U32(path));
    if (!cc_near_miss)
        CC_CODE(f, CC_IL_CALL, CC_U32(read));
    CC_CODE(f, CC_IL_CALL, CC_U32(load), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static const cc_fault faults[] = {
    {"helper-loaded-at-each-call", .forge = load_helper},
    {0},
};
CC_REGISTER_FAULTS(faults)
