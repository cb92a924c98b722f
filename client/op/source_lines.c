#include "client/op/source_lines.h"

#include "client/base/map.h"
#include "client/base/pool.h"
#include "client/base/sort.h"
#include "client/base/text_list.h"
#include "common/ascend/op_dump.h"
#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <pthread.h>
#include <stdlib.h>

#define TOOLKIT_MARK "ascend-toolkit"

enum {
    MAX_NESTING = 512,
    START_FILE_MAX_BYTES = 256,
};

/* A compilation unit, or a function that was inlined into its parent. */
struct scope {
    Dwarf_Die unit;
    uint32_t parent;
    uint32_t depth;
    const char *call_file;
    unsigned call_line;
};

struct span {
    uint64_t low;
    uint64_t high;
    uint32_t scope;
    uint32_t depth;
    uint32_t enclosing; /* the nearest earlier span that is still open at `low` */
};

/* libdw's own search walks a whole unit for each address, so the scopes are indexed once. */
struct source_lines {
    int fd;
    Elf *elf;
    Dwarf *dwarf;
    pthread_mutex_t lock;
    struct ARRAY_OF(struct scope) scopes;
    struct ARRAY_OF(struct span) spans;
    struct map file_of_name; /* by the address of libdw's string */
    struct pool paths;
    struct text_list files; /* copies of `paths` that never move */
};

DEFINE_SORT(sort_spans, struct span, a->low != b->low ? a->low < b->low : a->depth < b->depth)

static char *full_path(Dwarf_Die *unit, const char *name)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    bool relative = name[0] != '/' && directory && directory[0] == '/';
    char *path = relative ? xasprintf("%s/%s", directory, name) : xstrdup(name);

    for (char *dot; (dot = strstr(path, "/./"));)
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    return path;
}

static const char *intern_file(struct source_lines *lines, Dwarf_Die *unit, const char *name)
{
    uint32_t row = map_get(&lines->file_of_name, (uintptr_t)name);

    if (row == NO_ROW) {
        char *path = full_path(unit, name);

        row = pool_add_cstr(&lines->paths, path);
        if (row == lines->files.count)
            *array_push(&lines->files) = xstrdup(path);
        free(path);
        map_put(&lines->file_of_name, (uintptr_t)name, row);
    }
    return lines->files.items[row];
}

static uint32_t add_scope(struct source_lines *lines, Dwarf_Die *die, struct scope scope)
{
    uint32_t row = (uint32_t)lines->scopes.count;
    Dwarf_Addr base, low, high;

    *array_push(&lines->scopes) = scope;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &low, &high)) > 0;)
        if (low < high)
            *array_push(&lines->spans) = (struct span){low, high, row, scope.depth, NO_ROW};
    return row;
}

static uint32_t add_inlined(struct source_lines *lines, Dwarf_Die *die, uint32_t parent)
{
    struct scope scope = lines->scopes.items[parent];
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file = 0, line = 0;
    const char *name = NULL;

    if (dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(&scope.unit, &files, NULL) == 0)
        name = dwarf_filesrc(files, file, NULL, NULL);
    scope.parent = parent;
    scope.depth++;
    scope.call_file = name ? intern_file(lines, &scope.unit, name) : NULL;
    scope.call_line = (unsigned)line;
    return add_scope(lines, die, scope);
}

static void index_unit(struct source_lines *lines, Dwarf_Die *unit)
{
    struct {
        Dwarf_Die die;
        uint32_t scope; /* that the entry lies in */
    } path[MAX_NESTING];
    size_t depth = 0;

    path[0].scope = add_scope(lines, unit, (struct scope){.unit = *unit, .parent = NO_ROW});
    if (dwarf_child(unit, &path[0].die) != 0)
        return;
    for (;;) {
        Dwarf_Die *die = &path[depth].die;
        bool inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine;
        uint32_t scope = inlined ? add_inlined(lines, die, path[depth].scope) : path[depth].scope;

        if (depth + 1 < MAX_NESTING && dwarf_child(die, &path[depth + 1].die) == 0) {
            path[++depth].scope = scope;
            continue;
        }
        while (dwarf_siblingof(&path[depth].die, &path[depth].die) != 0)
            if (depth-- == 0)
                return;
    }
}

/* The span at or around `row` that holds the address. */
static uint32_t span_around(const struct source_lines *lines, uint32_t row, uint64_t address)
{
    while (row != NO_ROW && lines->spans.items[row].high <= address)
        row = lines->spans.items[row].enclosing;
    return row;
}

static void index_scopes(struct source_lines *lines)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;

    while (dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
        if (die.addr)
            index_unit(lines, &die);
    sort_spans(lines->spans.items, lines->spans.count);
    for (uint32_t row = 1; row < lines->spans.count; row++)
        lines->spans.items[row].enclosing =
            span_around(lines, row - 1, lines->spans.items[row].low);
}

static bool load(struct source_lines *lines, const char *path, struct error *error)
{
    GElf_Ehdr header;

    lines->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (lines->fd < 0)
        return error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM,
                         "Cannot open %s: %s.", path, strerror(errno));
    elf_version(EV_CURRENT);
    lines->elf = elf_begin(lines->fd, ELF_C_READ, NULL);
    if (!lines->elf || !gelf_getehdr(lines->elf, &header))
        return error_set(error, ERROR_INVALID, "%s is not an ELF file.", path);
    if (header.e_type == ET_REL)
        return error_set(error, ERROR_INVALID,
                         "%s has not been linked, so its debug information has no addresses. Use "
                         "the kernel binary that the application loads.",
                         path);
    lines->dwarf = dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL);
    if (lines->dwarf)
        index_scopes(lines);
    return lines->spans.count ||
           error_set(error, ERROR_INCOMPLETE,
                     "%s has no debug information. Compile the kernel with -g.", path);
}

struct source_lines *source_lines_open(const char *dump_directory, struct error *error)
{
    struct source_lines *lines = xcalloc(1, sizeof(*lines));
    char *path = xasprintf("%s/" OP_DUMP_KERNEL_OBJECT, dump_directory);

    pthread_mutex_init(&lines->lock, NULL);
    if (!load(lines, path, error)) {
        source_lines_close(lines);
        lines = NULL;
    }
    free(path);
    return lines;
}

void source_lines_close(struct source_lines *lines)
{
    if (!lines)
        return;
    text_list_free(&lines->files);
    pool_free(&lines->paths);
    map_free(&lines->file_of_name);
    array_free(&lines->spans);
    array_free(&lines->scopes);
    dwarf_end(lines->dwarf);
    elf_end(lines->elf);
    io_close(&lines->fd);
    free(lines);
}

static struct scope *innermost_scope(const struct source_lines *lines, uint64_t address)
{
    size_t begun = array_partition(span, &lines->spans, span->low <= address);
    uint32_t row = span_around(lines, begun ? (uint32_t)begun - 1 : NO_ROW, address);

    return row == NO_ROW ? NULL : &lines->scopes.items[lines->spans.items[row].scope];
}

/* Line 0 is code that the compiler made up. In a full stack the outermost frame gives way. */
static void push_frame(struct source_stack *stack, const char *file, unsigned line)
{
    if (!file || !line)
        return;
    for (size_t i = 0; i < stack->count; i++)
        if (stack->frames[i].file == file && stack->frames[i].line == line)
            return;
    stack->count += stack->count < SOURCE_MAX_FRAMES;
    stack->frames[stack->count - 1] =
        (struct source_frame){file, line, strstr(file, TOOLKIT_MARK) != NULL};
}

static void push_frames(struct source_lines *lines, struct scope *scope, uint64_t address,
                        struct source_stack *stack)
{
    Dwarf_Line *row = dwarf_getsrc_die(&scope->unit, address);
    const char *name = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;

    if (name && dwarf_lineno(row, &line) == 0)
        push_frame(stack, intern_file(lines, &scope->unit, name), (unsigned)line);
    for (; scope->parent != NO_ROW; scope = &lines->scopes.items[scope->parent])
        push_frame(stack, scope->call_file, scope->call_line);
}

void source_lines_find(struct source_lines *lines, uint64_t address, struct source_stack *stack)
{
    struct scope *scope = lines ? innermost_scope(lines, address) : NULL;

    stack->count = 0;
    if (!scope)
        return;
    pthread_mutex_lock(&lines->lock);
    push_frames(lines, scope, address, stack);
    pthread_mutex_unlock(&lines->lock);
    while (stack->count > 1 && stack->frames[stack->count - 1].in_toolkit)
        stack->count--;
}

const struct source_frame *source_stack_inner(const struct source_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (!stack->frames[i].in_toolkit)
            return &stack->frames[i];
    return stack->count ? &stack->frames[0] : NULL;
}

uint64_t source_start_pc(const char *dump_directory)
{
    struct error error;
    char *path = xasprintf("%s/" OP_DUMP_START_PC, dump_directory);
    char *text = io_read_file(AT_FDCWD, path, START_FILE_MAX_BYTES, NULL, &error);
    uint64_t pc = text ? strtoull(text + text_bom_length(text), NULL, 16) : 0;

    free(text);
    free(path);
    return pc;
}
