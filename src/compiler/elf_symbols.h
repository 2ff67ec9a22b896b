// Reads the symbol table of a 64-bit ELF file: a shared object or a cubin.
#pragma once

#include <elf.h>
#include <stdbool.h>

typedef void ElfVisitor(const Elf64_Sym *symbol, const char *name, const char *section, void *data);

// `table_type` is SHT_SYMTAB or SHT_DYNSYM. False if the file is missing, cut short or has no such table.
bool elf_visit_symbols(const char *path, unsigned table_type, ElfVisitor *visit, void *data);
