#include "client/report/page.h"

#include "client/base/gzip.h"
#include "common/xalloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GZIP_LEVEL = 3,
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
    struct gzip *gzip;
};

_Static_assert(GZIP_PIECE_SIZE % 3 == 0, "only a block's last piece may be padded");

static int write_base64(void *html, const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = data;
    struct out_buffer *out = html;

    for (size_t i = 0; i < size; i += 3) {
        char *at = out_reserve(out, 4);
        size_t left = size - i;
        unsigned group =
            bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) | (left > 2 ? bytes[i + 2] : 0);

        for (size_t digit = 0; digit < 4; digit++)
            *at++ = (char)(digit <= left ? digits[group >> (18 - 6 * digit) & 63] : '=');
        out_commit(out, at);
    }
    return out->error;
}

struct page *page_open(struct staged_file *file)
{
    struct page *page = xcalloc(1, sizeof(*page));

    page->gzip = gzip_open(GZIP_LEVEL, write_base64, &page->html);
    out_init(&page->html, staged_file_append, file);
    out_init(&page->text, gzip_drain, page->gzip);
    out_write(&page->html, viewer_text, strlen(viewer_text));
    return page;
}

void page_close(struct page *page)
{
    out_literal(&page->html, "</body>\n</html>\n");
    out_finish(&page->text);
    out_finish(&page->html);
    gzip_close(page->gzip);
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
    gzip_end_member(page->gzip);
    out_literal(&page->html, "</script>\n");
}
