#include "bench/assembly_file.h"

#include <dlfcn.h>
#include <stdio.h>

/* Places in a PE file (ECMA-335 II.25). */
enum {
    SIGNATURE_AT = 0x3c,
    SECTION_COUNT_AT = 6,
    OPTIONAL_SIZE_AT = 20,
    OPTIONAL_HEADER_AT = 24,
    MAGIC_32 = 0x10b,
    CLI_DIRECTORY_AT_32 = 208,
    CLI_DIRECTORY_AT_64 = 224,
    METADATA_AT = 8,
    METADATA_SIZE_AT = 12,
    SECTION_SIZE = 40,
    SECTION_ADDRESS_AT = 12,
    SECTION_LENGTH_AT = 16,
    SECTION_DATA_AT = 20,

    CODE_TYPE_MASK = 3, /* of a method's implementation flags; 0 is IL */
    OPEN_READ_ONLY = 0x10
};

typedef struct dispenser dispenser;
typedef HRESULT scope_opener(dispenser *self, const void *bytes, uint32_t size, uint32_t flags,
                             const GUID *iid, void **scope);
typedef HRESULT dispenser_getter(const GUID *clsid, const GUID *iid, dispenser **object);
typedef HRESULT runtime_starter(const char *program, const char *name, int count, const char **keys,
                                const char **values, void **host, unsigned *domain);

typedef struct dispenser_methods {
    void *before[5];
    scope_opener *OpenScopeOnMemory;
} dispenser_methods;

struct dispenser {
    const dispenser_methods *vtbl;
};

static dispenser *reader;

const char *cc_load_metadata_reader(const char *libcoreclr)
{
    static const GUID class_id = {
        0xe5cb7a31, 0x7512, 0x11d2, {0x89, 0xce, 0x00, 0x80, 0xc7, 0x92, 0xe5, 0xd8}};
    static const GUID interface_id = {
        0x809c652e, 0x7396, 0x11d2, {0x97, 0x71, 0x00, 0xa0, 0xc9, 0xb4, 0xd5, 0x0c}};
    void *library = dlopen(libcoreclr, RTLD_NOW);
    void *symbols[] = {library ? dlsym(library, "coreclr_initialize") : NULL,
                       library ? dlsym(library, "MetaDataGetDispenser") : NULL};
    if (!symbols[0] || !symbols[1])
        return library ? "the library is not libcoreclr" : dlerror();
    runtime_starter *start;
    dispenser_getter *get;
    memcpy(&start, &symbols[0], sizeof start);
    memcpy(&get, &symbols[1], sizeof get);
    void *host;
    unsigned domain;
    /* The reader crashes unless the runtime has set up the library. */
    if (FAILED(start(libcoreclr, "survey", 0, NULL, NULL, &host, &domain)))
        return "the runtime did not start";
    return SUCCEEDED(get(&class_id, &interface_id, &reader)) ? NULL : "MetaDataGetDispenser failed";
}

static bool read_file(const char *path, cc_buffer *out)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char chunk[1 << 16];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        cc_buffer_append(out, chunk, size);
    return fclose(file) == 0 && !out->failed;
}

static size_t number_at(const cc_buffer *image, size_t offset, size_t size)
{
    uint32_t number = 0;
    if (offset + size <= image->size)
        memcpy(&number, image->data + offset, size);
    return number;
}

/* Where an address of the loaded image is in the file, or 0. */
static size_t offset_of(const cc_buffer *image, size_t address)
{
    size_t header = number_at(image, SIGNATURE_AT, 4);
    size_t section = header + OPTIONAL_HEADER_AT + number_at(image, header + OPTIONAL_SIZE_AT, 2);
    for (size_t left = number_at(image, header + SECTION_COUNT_AT, 2); left > 0; left--) {
        size_t into = address - number_at(image, section + SECTION_ADDRESS_AT, 4);
        size_t offset = number_at(image, section + SECTION_DATA_AT, 4) + into;
        if (into < number_at(image, section + SECTION_LENGTH_AT, 4) && offset < image->size)
            return offset;
        section += SECTION_SIZE;
    }
    return 0;
}

static IMetaDataImport2 *open_metadata(const cc_buffer *image)
{
    size_t optional = number_at(image, SIGNATURE_AT, 4) + OPTIONAL_HEADER_AT;
    size_t directory =
        number_at(image, optional, 2) == MAGIC_32 ? CLI_DIRECTORY_AT_32 : CLI_DIRECTORY_AT_64;
    size_t cli = offset_of(image, number_at(image, optional + directory, 4));
    size_t start = cli ? offset_of(image, number_at(image, cli + METADATA_AT, 4)) : 0;
    size_t size = number_at(image, cli + METADATA_SIZE_AT, 4);
    void *metadata = NULL;
    if (start != 0 && start + size <= image->size)
        CC_CALL(reader, OpenScopeOnMemory, image->data + start, (uint32_t)size, OPEN_READ_ONLY,
                &IID_IMetaDataImport2, &metadata);
    return metadata;
}

bool cc_open_assembly(const char *path, cc_assembly_file *file)
{
    *file = (cc_assembly_file){0};
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strrchr(name, '.');
    (void)snprintf(file->name, sizeof file->name, "%.*s", dot ? (int)(dot - name) : -1, name);
    if (read_file(path, &file->image))
        file->metadata = open_metadata(&file->image);
    return file->metadata != NULL;
}

const uint8_t *cc_assembly_body(const cc_assembly_file *file, mdMethodDef method, size_t *size)
{
    uint32_t address, flags;
    if (FAILED(CC_CALL(file->metadata, GetRVA, method, &address, &flags)) ||
        (flags & CODE_TYPE_MASK))
        return NULL;
    size_t offset = offset_of(&file->image, address);
    *size = file->image.size - offset;
    return offset ? (const uint8_t *)file->image.data + offset : NULL;
}
