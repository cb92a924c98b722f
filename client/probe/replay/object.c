#include "client/probe/replay/object.h"

#include "common/macros.h"
#include "common/text.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

static bool read_at(struct object object, uint64_t base, uint64_t offset, void *out, size_t size)
{
    if (base > object.size || offset > object.size - base || size > object.size - base - offset)
        return false;
    memcpy(out, object.data + base + offset, size);
    return true;
}

static bool read_header(struct object object, Elf64_Ehdr *header)
{
    return object.data && read_at(object, 0, 0, header, sizeof(*header)) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

bool object_is_elf(struct object object)
{
    return read_header(object, &(Elf64_Ehdr){0});
}

static bool read_section(struct object object, uint64_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;

    return read_header(object, &header) && index < header.e_shnum &&
           read_at(object, header.e_shoff, index * sizeof(*section), section, sizeof(*section));
}

/* Empty unless the string lies whole inside the object. */
static const char *string_at(struct object object, uint64_t table, uint64_t offset)
{
    Elf64_Shdr strings;

    if (!read_section(object, table, &strings) ||
        !read_at(object, strings.sh_offset, offset, &(char){0}, 1))
        return "";
    uint64_t at = strings.sh_offset + offset;
    return memchr(object.data + at, '\0', object.size - at) ? object.data + at : "";
}

bool object_has_section(struct object object, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;

    for (uint64_t i = 0; read_header(object, &header) && read_section(object, i, &section); i++) {
        if (text_equal(string_at(object, header.e_shstrndx, section.sh_name), name))
            return true;
    }
    return false;
}

/* A function named `text` and `suffix`, after anything at all if `is_tail`. */
static bool find_function(struct object object, const char *text, const char *suffix, bool is_tail,
                          struct object_symbol *found)
{
    size_t wanted = strlen(text) + strlen(suffix);
    Elf64_Shdr table;
    Elf64_Sym symbol;

    for (uint64_t i = 0; read_section(object, i, &table); i++) {
        for (uint64_t at = 0;
             (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) && at < table.sh_size &&
             read_at(object, table.sh_offset, at, &symbol, sizeof(symbol));
             at += sizeof(symbol)) {
            const char *name = string_at(object, table.sh_link, symbol.st_name);
            size_t length = strlen(name);

            if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
                (is_tail ? length < wanted || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL
                         : length != wanted))
                continue;
            if (text_starts_with(name + length - wanted, text) && text_ends_with(name, suffix)) {
                *found = (struct object_symbol){name, symbol.st_value};
                return true;
            }
        }
    }
    return false;
}

static bool find_either_half(struct object object, const char *text, bool is_tail,
                             struct object_symbol *symbol)
{
    static const char *const suffixes[] = {"", "_mix_aic", "_mix_aiv"};

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (find_function(object, text, suffixes[i], is_tail, symbol))
            return true;
    }
    return false;
}

bool object_find_kernel(struct object object, const char *name, struct object_symbol *symbol)
{
    return find_either_half(object, name, false, symbol);
}

bool object_find_tiling_key(struct object object, uint64_t key, struct object_symbol *symbol)
{
    char tail[sizeof("_18446744073709551615")];

    snprintf(tail, sizeof(tail), "_%" PRIu64, key);
    return find_either_half(object, tail, true, symbol);
}
