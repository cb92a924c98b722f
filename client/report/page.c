#include "client/report/page.h"

#include "common/xalloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_LEVEL = 3,
    GZIP_MEMORY_LEVEL = 8,
    /* Whole groups of three, so that only a block's last chunk is padded. */
    CHUNK_SIZE = OUT_RESERVE_MAX / 4 * 3,
    BLOCK_NAME_SIZE = 64,
};

/* build.mk bundles web/ into this file. */
__asm__(".pushsection .rodata\n"
        "viewer_text: .incbin \"" REPORT_VIEWER "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char viewer_text[] __attribute__((visibility("hidden")));

struct page {
    struct out_buffer html;
    struct out_buffer text;
    struct json_writer json;
    z_stream gzip;
    unsigned char chunk[CHUNK_SIZE];
};

static void write_base64(struct out_buffer *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *at = out_reserve(out, OUT_RESERVE_MAX);

    for (size_t i = 0; i < size; i += 3) {
        size_t left = size - i;
        unsigned group =
            bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) | (left > 2 ? bytes[i + 2] : 0);

        for (size_t digit = 0; digit < 4; digit++)
            *at++ = (char)(digit <= left ? digits[group >> (18 - 6 * digit) & 63] : '=');
    }
    out_commit(out, at);
}

static void empty_chunk(struct page *page)
{
    write_base64(&page->html, page->chunk, CHUNK_SIZE - page->gzip.avail_out);
    page->gzip.next_out = page->chunk;
    page->gzip.avail_out = CHUNK_SIZE;
}

static int pack_text(void *target, const void *data, size_t size)
{
    struct page *page = target;

    page->gzip.next_in = data;
    page->gzip.avail_in = (uInt)size;
    while (page->gzip.avail_in && deflate(&page->gzip, Z_NO_FLUSH) == Z_OK) {
        if (!page->gzip.avail_out)
            empty_chunk(page);
    }
    return page->html.error;
}

struct page *page_open(struct staged_file *file)
{
    struct page *page = xcalloc(1, sizeof(*page));

    page->gzip = (z_stream){.next_out = page->chunk, .avail_out = CHUNK_SIZE};
    if (deflateInit2(&page->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        staged_file_fail(file, ENOMEM);
    out_init(&page->html, staged_file_append, file);
    out_init(&page->text, pack_text, page);
    out_write(&page->html, viewer_text, strlen(viewer_text));
    return page;
}

void page_close(struct page *page)
{
    out_literal(&page->html, "</body>\n</html>\n");
    out_finish(&page->text);
    out_finish(&page->html);
    deflateEnd(&page->gzip);
    free(page);
}

struct json_writer *page_begin_block(struct page *page, const char *format, ...)
{
    char name[BLOCK_NAME_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(name, sizeof(name), format, arguments);
    va_end(arguments);
    out_literal(&page->html, "<script type=\"application/gzip\" id=\"data-");
    out_literal(&page->html, name);
    out_literal(&page->html, "\">");
    page->json = (struct json_writer){.out = &page->text};
    return &page->json;
}

void page_end_block(struct page *page)
{
    out_flush(&page->text);
    while (deflate(&page->gzip, Z_FINISH) == Z_OK)
        empty_chunk(page);
    empty_chunk(page);
    deflateReset(&page->gzip);
    out_literal(&page->html, "</script>\n");
}
