/* The symbols that a library's file defines: all of them, or the exported ones if it is stripped.
 */
#pragma once

#include <link.h>

typedef void cc_symbol_visitor(void *context, const char *name, const ElfW(Sym) * symbol);

void cc_each_symbol(const char *path, cc_symbol_visitor *visit, void *context);
