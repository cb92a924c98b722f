#include "client/op/opprof_search.h"

#include "client/base/folders.h"
#include "client/base/pool.h"
#include "common/ascend/op_dump.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <libgen.h>
#include <sys/stat.h>

enum {
    MAX_DEPTH = 6 /* <folder>/OPPROF_<time>/device<N>/<kernel>/<i>/dump */
};

struct search {
    bool (*take)(void *context, const char *directory);
    void *context;
    struct pool entered; /* by device and inode, so that no link leads to a kernel again */
    bool whole;
    struct error *error;
};

static bool enter(struct search *search, const char *directory)
{
    size_t known = pool_count(&search->entered);
    struct stat status;

    return stat(directory, &status) != 0 ||
           pool_add(&search->entered, (uint64_t[]){status.st_dev, status.st_ino},
                    sizeof(uint64_t[2])) == known;
}

/* A link that leads upwards would bring in the root's neighbours. */
static void bar_parents(struct search *search, const char *root)
{
    char *real = realpath(root, NULL);

    for (char *parent = real; parent && !text_equal(parent, "/");)
        enter(search, parent = dirname(parent));
    free(real);
}

static void visit(struct search *search, const char *directory, unsigned depth)
{
    struct text_list inner = {0};

    if (search->take(search->context, directory) || depth == MAX_DEPTH || !enter(search, directory))
        return;
    if (!folders_list(directory, &inner) && search->whole)
        search->whole = error_errno(search->error, "Cannot read the directory %s", directory);
    array_each (path, &inner)
        if (!text_equal(path_last_name(*path), OPPROF_LIVE_DIRECTORY))
            visit(search, *path, depth + 1);
    text_list_free(&inner);
}

bool opprof_search(const char *root, bool (*take)(void *context, const char *directory),
                   void *context, struct error *error)
{
    struct search search = {take, context, .whole = true, .error = error};

    bar_parents(&search, root);
    visit(&search, root, 0);
    pool_free(&search.entered);
    return search.whole;
}

char *opprof_kernel_place(const char *root, const char *dump)
{
    const char *below = dump + strlen(root);
    size_t length = strlen(below);

    if (text_ends_with(below, "/" OP_DUMP_DIRECTORY))
        length -= strlen("/" OP_DUMP_DIRECTORY);
    return length ? xstrndup(below + 1, length - 1) : xstrdup("");
}
