#include "layer/watch/mem/symbols.h"

#include "os/windows/loading/imports.h"

void cc_each_symbol(const cc_library *library, cc_symbol_visitor *visit, void *context)
{
    uintptr_t offset;
    const char *name;
    for (size_t i = 0;
         library->loads % 2 == 1 && (name = cc_export_numbered(library->base, i, &offset)); i++)
        visit(context, (cc_defined){name, .offset = offset});
}
