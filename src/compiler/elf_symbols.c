#include "compiler/elf_symbols.h"

#include <glib.h>
#include <string.h>

typedef struct {
    const char *bytes;
    size_t length;
    const Elf64_Shdr *sections;
    size_t section_count;
} Image;

static bool holds(const Image *image, size_t offset, size_t length) {
    return offset <= image->length && length <= image->length - offset;
}

static const char *string_at(const Image *image, size_t table_index, size_t offset) {
    const Elf64_Shdr *table = table_index < image->section_count ? &image->sections[table_index] : NULL;
    if (!table || !holds(image, table->sh_offset, table->sh_size) || offset >= table->sh_size)
        return "";
    const char *string = image->bytes + table->sh_offset + offset;
    return memchr(string, '\0', table->sh_size - offset) ? string : "";
}

static void visit_table(const Image *image, const Elf64_Shdr *table, ElfVisitor *visit, void *data) {
    size_t section_names = ((const Elf64_Ehdr *)image->bytes)->e_shstrndx;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image->bytes + table->sh_offset);
    for (size_t i = 1; i < table->sh_size / sizeof *symbols; i++) {
        size_t index = symbols[i].st_shndx;
        const char *section = index < image->section_count
                                  ? string_at(image, section_names, image->sections[index].sh_name)
                                  : "";
        visit(&symbols[i], string_at(image, table->sh_link, symbols[i].st_name), section, data);
    }
}

bool elf_visit_symbols(const char *path, unsigned table_type, ElfVisitor *visit, void *data) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return false;
    Image image = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image.bytes;
    if (!holds(&image, 0, sizeof *header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !holds(&image, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return false;
    image.sections = (const Elf64_Shdr *)(image.bytes + header->e_shoff);
    image.section_count = header->e_shnum;
    for (size_t i = 0; i < image.section_count; i++) {
        const Elf64_Shdr *table = &image.sections[i];
        if (table->sh_type == table_type && holds(&image, table->sh_offset, table->sh_size)) {
            visit_table(&image, table, visit, data);
            return true;
        }
    }
    return false;
}
