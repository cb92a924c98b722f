/* Reads a raw stream of text, a line at a time, whatever its spacing and wherever it was sliced. */
#pragma once

#include "client/parse/directory.h"

enum {
    LINE_MAX_WORDS = 96
};

/* The words may be changed, and last until the next line. Further words are left out. */
struct words {
    size_t count; /* at least 1 */
    char *at[LINE_MAX_WORDS];
};

/* `take` gives false for a line that it cannot use; those go to the findings. */
void lines_read(const struct directory *directory, const char *stream,
                bool (*take)(void *context, struct words *line), void *context);

/* These give false if the word is missing or is not a number of that kind. */
bool words_integer(const struct words *line, size_t place, uint64_t *value);
bool words_real(const struct words *line, size_t place, double *value);
