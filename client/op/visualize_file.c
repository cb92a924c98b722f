#include "client/op/visualize_file.h"

#include "common/bytes.h"
#include "common/io.h"
#include "common/number_text.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    HEADER_LENGTH = 0,
    HEADER_TYPE = 8,
    HEADER_PADDING = 9,
    HEADER_VERSION = 10,
    HEADER_RESERVED = 11,
    HEADER_SIZE = 12,
    UNSET_BYTE = 0x5A,
    ALIGNMENT = 4,
    SOURCE_PATH_SIZE = 4096, /* follows a source block's header, and is not in its length */
    SOURCE_MAX_BYTES = 10 << 20,
};

void visualize_create(struct visualize_writer *writer, const char *directory)
{
    *writer = (struct visualize_writer){0};
    result_file_create(&writer->file, directory, VISUALIZE_FILE_NAME);
}

static void begin_block(struct visualize_writer *writer, enum visualize_type type)
{
    const char header[HEADER_SIZE] = {0};

    writer->type = type;
    writer->header_offset = out_position(&writer->file.out);
    out_write(&writer->file.out, header, sizeof(header));
    writer->payload_offset = out_position(&writer->file.out);
}

static void end_block(struct visualize_writer *writer)
{
    uint64_t size = out_position(&writer->file.out) - writer->payload_offset;
    uint8_t padding = -size % ALIGNMENT;
    uint8_t header[HEADER_SIZE] = {0};

    out_write(&writer->file.out, header, padding);
    out_flush(&writer->file.out);
    store_u64(header, HEADER_LENGTH, size + padding);
    header[HEADER_TYPE] = (uint8_t)writer->type;
    header[HEADER_PADDING] = padding;
    header[HEADER_VERSION] = writer->type == VISUALIZE_INSTRUCTIONS ? 0 : UNSET_BYTE;
    header[HEADER_RESERVED] = UNSET_BYTE;
    staged_file_write_at(writer->file.staged, writer->header_offset, header, sizeof(header));
}

struct json_writer *visualize_begin(struct visualize_writer *writer, enum visualize_type type)
{
    begin_block(writer, type);
    writer->json = (struct json_writer){.out = &writer->file.out};
    return &writer->json;
}

void visualize_end(struct visualize_writer *writer)
{
    struct out_buffer *out = &writer->file.out;

    /* The JSON writer ends a document with a line feed, which a block does not have. */
    if (out->at > out->base && out->at[-1] == '\n')
        out_commit(out, out->at - 1);
    end_block(writer);
}

bool visualize_add_source(struct visualize_writer *writer, const char *path)
{
    char field[SOURCE_PATH_SIZE] = {0};
    struct error error;
    struct stat status;
    size_t size = 0;

    if (!text_copy(field, sizeof(field), path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;

    char *text = io_read_file(AT_FDCWD, path, SOURCE_MAX_BYTES, &size, &error);
    bool usable = text && size;

    if (usable) {
        begin_block(writer, VISUALIZE_SOURCE);
        out_write(&writer->file.out, field, sizeof(field));
        writer->payload_offset = out_position(&writer->file.out);
        out_write(&writer->file.out, text, size);
        end_block(writer);
    }
    free(text);
    return usable;
}

bool visualize_finish(struct visualize_writer *writer, struct error *error)
{
    return result_file_finish(&writer->file, error);
}

void visualize_put_float(struct json_writer *json, const char *key, float value)
{
    char text[NUMBER_TEXT_MAX];

    if (!isfinite(value) || (fabsf(value) < 1e15F && value == truncf(value))) {
        json_put_real(json, key, value);
        return;
    }
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof(text), "%.*g", digits, (double)value);
        if (strtod(text, NULL) == (double)value)
            break;
    }
    json_put_verbatim(json, key, text);
}

static bool take_block(struct cursor *rest, struct visualize_block *block)
{
    const uint8_t *header = cursor_take(rest, HEADER_SIZE);

    if (!header)
        return false;

    uint64_t length = load_u64(header, HEADER_LENGTH);

    *block = (struct visualize_block){.type = header[HEADER_TYPE]};
    if (block->type == VISUALIZE_SOURCE) {
        block->path = (const char *)cursor_take(rest, SOURCE_PATH_SIZE);
        if (!block->path || !memchr(block->path, '\0', SOURCE_PATH_SIZE))
            return false;
    }
    block->data = (const char *)cursor_take(rest, length);
    block->size = length - header[HEADER_PADDING];
    return block->data && length > header[HEADER_PADDING];
}

static void list_blocks(struct visualize_file *file)
{
    struct cursor rest = {(const uint8_t *)file->mapping.bytes, file->mapping.size};
    struct visualize_block block;

    while (rest.left && !file->cut) {
        file->cut = !take_block(&rest, &block);
        if (file->cut)
            break;
        if ((file->count & (file->count - 1)) == 0)
            file->blocks = xreallocarray(file->blocks, 2 * file->count + 1, sizeof(block));
        file->blocks[file->count++] = block;
    }
}

bool visualize_open(struct visualize_file *file, const char *path, struct error *error)
{
    *file = (struct visualize_file){0};
    if (!io_map_file(path, &file->mapping, error))
        return false;
    list_blocks(file);
    if (file->count)
        return true;
    visualize_close(file);
    return error_set(error, ERROR_INVALID, "%s holds no whole block: it is cut or damaged.", path);
}

void visualize_close(struct visualize_file *file)
{
    io_unmap(&file->mapping);
    free(file->blocks);
    *file = (struct visualize_file){0};
}

const struct visualize_block *visualize_find(const struct visualize_file *file,
                                             enum visualize_type type)
{
    for (size_t i = 0; i < file->count; i++)
        if (file->blocks[i].type == type)
            return &file->blocks[i];
    return NULL;
}
