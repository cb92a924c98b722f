#include "daemon/json_line.h"

#include <stdbool.h>
#include <string.h>

/* Counts the keys and values that are written before `wanted`'s value. */
static bool count_tokens(const cJSON *node, const cJSON *wanted, size_t *tokens)
{
    for (; node; node = node->next) {
        *tokens += node->string != NULL;
        if (node == wanted)
            return true;
        ++*tokens;
        if (count_tokens(node->child, wanted, tokens))
            return true;
    }
    return false;
}

size_t json_line(const char *text, size_t size, const cJSON *root, const cJSON *node)
{
    size_t before = 0;
    size_t line = 1;
    bool in_string = false;
    bool escaped = false;
    bool in_word = false;

    count_tokens(root, node, &before);
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)text[i];

        /* Skipping these also steps over a BOM and the empty half of UTF-16. */
        if (c == 0 || c >= 0x80)
            continue;
        line += c == '\n';
        if (in_string) {
            in_string = escaped || c != '"';
            escaped = !escaped && c == '\\';
        } else if (c <= ' ' || strchr(",:]}", c)) {
            in_word = false;
        } else if (!in_word) {
            if (before-- == 0)
                break;
            in_string = c == '"';
            in_word = !strchr("\"[{", c);
        }
    }
    return line;
}
