/* Verifies every method body of some assemblies, and takes each through the decoder and encoder.
 * With --rewrites it also rewrites each, rightly and wrongly. Prints one line for each complaint,
 * then the totals as `name value`. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/assembly_file.h"
#include "bench/il_rewrites.h"
#include "il/decode.h"
#include "il/encode.h"
#include "il/raw.h"
#include "il/verify.h"
#include "log/il_tables.h"

typedef struct totals {
    size_t bodies, async_bodies, bytes, errors, warnings, changed, values, typed_values;
    size_t checks[CC_IL_DEFECT_KIND_COUNT];
    cc_rewrite_totals rewrites;
} totals;

typedef struct options {
    bool round_trip, rewrites;
} options;

static uint64_t key_of(const char *name)
{
    return cc_hash_text(CC_HASH_START, name) | 1;
}

static IMetaDataImport2 *find_assembly(void *by_name, const char *name)
{
    return cc_map_pointer(by_name, key_of(name));
}

/* All that a body means, in a form that does not depend on how its parts were packed. */
static void append_meaning(const uint8_t *bytes, size_t size, cc_buffer *out)
{
    cc_il_header header;
    cc_il_error error;
    size_t extent;
    if (!cc_il_read_header(bytes, size, &header, &error))
        return;
    const uint32_t facts[] = {header.maxstack, header.locals_token, header.init_locals};
    cc_buffer_append(out, facts, sizeof facts);
    cc_buffer_append(out, bytes + header.size, header.code_size);
    cc_buffer clauses = {0};
    cc_il_read_sections(bytes, size, &header, &clauses, &extent, &error);
    for (size_t i = 0; i < CC_COUNT(&clauses, cc_il_raw_clause); i++) {
        cc_il_raw_clause each = CC_ITEMS(&clauses, cc_il_raw_clause)[i];
        uint64_t token = each.kind <= CC_IL_CLAUSE_FILTER ? each.type_or_filter : 0;
        const uint64_t fields[] = {
            each.kind,         token, each.handler.start, each.handler.end, each.try_block.start,
            each.try_block.end};
        cc_buffer_append(out, fields, sizeof fields);
    }
    cc_buffer_free(&clauses);
}

static bool survives_round_trip(const uint8_t *bytes, size_t size)
{
    cc_il_body body;
    cc_il_error error;
    cc_buffer encoded = {0}, before = {0}, after = {0};
    bool same =
        cc_il_decode(bytes, size, &body, &error) && cc_il_encode(&body, &encoded, NULL, &error);
    append_meaning(bytes, size, &before);
    append_meaning((const uint8_t *)encoded.data, encoded.size, &after);
    same = same && before.size > 0 && before.size == after.size &&
           memcmp(before.data, after.data, before.size) == 0;
    cc_il_body_free(&body);
    cc_buffer_free(&encoded);
    cc_buffer_free(&before);
    cc_buffer_free(&after);
    return same;
}

static void count_report(const char *assembly, mdMethodDef method, const cc_il_report *report,
                         totals *sum)
{
    sum->bodies++;
    sum->values += report->values;
    sum->typed_values += report->typed_values;
    sum->bytes += report->extent;
    for (unsigned kind = 0; kind < CC_IL_DEFECT_KIND_COUNT; kind++)
        sum->checks[kind] += report->checked >> kind & 1;
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        const cc_il_defect *defect = &CC_ITEMS(&report->defects, cc_il_defect)[i];
        ++*(defect->tolerated ? &sum->warnings : &sum->errors);
        printf("%s 0x%08x: %s il.%s: %s\n", assembly, method,
               defect->tolerated ? "warning" : "error", cc_il_defect_name(defect->kind),
               defect->message);
    }
}

static bool is_runtime_async(const cc_assembly_file *file, mdMethodDef method)
{
    uint32_t flags = 0;
    CC_CALL(file->metadata, GetRVA, method, NULL, &flags);
    return flags & CC_IL_IMPL_ASYNC;
}

static void survey(const cc_assembly_file *file, cc_map *by_name, options chosen, totals *sum)
{
    cc_il_source source = {file->metadata, find_assembly, .context = by_name};
    cc_il_tables tables = cc_il_tables_of(&source);
    for (mdMethodDef method = CC_TOKEN(CC_TABLE_METHOD, 1);
         CC_CALL(file->metadata, IsValidToken, method); method++) {
        size_t size;
        const uint8_t *body = cc_assembly_body(file, method, &size);
        if (!body)
            continue;
        cc_il_report report = {0};
        cc_il_verify(body, size, method, &tables, &report);
        count_report(file->name, method, &report, sum);
        cc_il_report_free(&report);
        sum->async_bodies += is_runtime_async(file, method);
        if (chosen.rewrites)
            cc_survey_rewrites(&(cc_surveyed){file->name, method, body, size, &tables},
                               &sum->rewrites);
        if (chosen.round_trip && !survives_round_trip(body, size)) {
            printf("%s 0x%08x: changed by decoding and encoding\n", file->name, method);
            sum->changed++;
        }
    }
    cc_il_source_free(&source);
}

int main(int count, char **arguments)
{
    options chosen = {0};
    int first = 1;
    chosen.round_trip = count > first && strcmp(arguments[first], "--round-trip") == 0;
    first += chosen.round_trip;
    chosen.rewrites = count > first && strcmp(arguments[first], "--rewrites") == 0;
    first += chosen.rewrites;
    const char *trouble =
        count > first + 1 ? cc_load_metadata_reader(arguments[first])
                          : "usage: il-survey [--round-trip] [--rewrites] LIBCORECLR ASSEMBLY...";
    if (trouble) {
        (void)fprintf(stderr, "%s\n", trouble);
        return 2;
    }
    static cc_buffer files;
    static cc_map by_name;
    for (int i = first + 1; i < count; i++) {
        cc_assembly_file file;
        if (!cc_open_assembly(arguments[i], &file)) {
            (void)fprintf(stderr, "%s cannot be read as an assembly\n", arguments[i]);
            return 2;
        }
        cc_buffer_append(&files, &file, sizeof file);
        if (!find_assembly(&by_name, file.name))
            cc_map_put(&by_name, key_of(file.name), (uintptr_t)file.metadata);
    }
    totals sum = {0};
    for (size_t i = 0; i < CC_COUNT(&files, cc_assembly_file); i++)
        survey(&CC_ITEMS(&files, cc_assembly_file)[i], &by_name, chosen, &sum);
    printf("bodies %zu\nbytes %zu\nerrors %zu\nwarnings %zu\nchanged %zu\n", sum.bodies, sum.bytes,
           sum.errors, sum.warnings, sum.changed);
    printf("runtime-async %zu\n", sum.async_bodies);
    printf("values %zu\ntyped-values %zu\n", sum.values, sum.typed_values);
    for (unsigned kind = 0; kind < CC_IL_DEFECT_KIND_COUNT; kind++)
        printf("checked.%s %zu\n", cc_il_defect_name(kind), sum.checks[kind]);
    if (chosen.rewrites)
        cc_print_rewrite_totals(&sum.rewrites);
    return sum.errors > 0 || sum.changed > 0;
}
