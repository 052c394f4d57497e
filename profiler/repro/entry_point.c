#include "repro/entry_point.h"

/* Offsets from ECMA-335, II.25. The runtime has checked the headers. */
enum {
    SIGNATURE_AT = 0x3c,
    SECTION_COUNT_AT = 6,
    OPTIONAL_SIZE_AT = 20,
    OPTIONAL_AT = 24,
    MAGIC_64 = 0x20b,
    CLI_DIRECTORY_AT_32 = 208,
    CLI_DIRECTORY_AT_64 = 224,
    SECTION_SIZE = 40,
    SECTION_RVA_AT = 12,
    SECTION_BYTES_AT = 16,
    SECTION_OFFSET_AT = 20,
    ENTRY_POINT_AT = 20
};

static uint32_t read_16(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8;
}

static uint32_t read_32(const uint8_t *at)
{
    return read_16(at) | read_16(at + 2) << 16;
}

/* 0 if no section has it. */
static uint32_t file_offset(const uint8_t *signature, uint32_t rva)
{
    const uint8_t *section = signature + OPTIONAL_AT + read_16(signature + OPTIONAL_SIZE_AT);
    for (uint32_t left = read_16(signature + SECTION_COUNT_AT); left > 0; left--) {
        uint32_t within = rva - read_32(section + SECTION_RVA_AT);
        if (within < read_32(section + SECTION_BYTES_AT))
            return read_32(section + SECTION_OFFSET_AT) + within;
        section += SECTION_SIZE;
    }
    return 0;
}

bool is_entry_point(ICorProfilerInfo3 *info, FunctionID function)
{
    ModuleID module;
    mdToken method;
    const uint8_t *base = NULL;
    COR_PRF_MODULE_FLAGS flags;
    if (FAILED(CC_CALL(info, GetFunctionInfo, function, NULL, &module, &method)) ||
        FAILED(CC_CALL(info, GetModuleInfo2, module, &base, 0, NULL, NULL, NULL, &flags)) || !base)
        return false;
    const uint8_t *signature = base + read_32(base + SIGNATURE_AT);
    const uint8_t *optional = signature + OPTIONAL_AT;
    bool is_64 = read_16(optional) == MAGIC_64;
    uint32_t header = read_32(optional + (is_64 ? CLI_DIRECTORY_AT_64 : CLI_DIRECTORY_AT_32));
    if (flags & COR_PRF_MODULE_FLAT_LAYOUT)
        header = file_offset(signature, header);
    return header != 0 && read_32(base + header + ENTRY_POINT_AT) == method;
}
