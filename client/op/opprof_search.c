#include "client/op/opprof_search.h"

#include "client/base/folders.h"
#include "client/base/pool.h"
#include "common/ascend/op_dump.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

enum {
    MAX_DEPTH = 6, /* <folder>/OPPROF_<time>/device<N>/<kernel>/<i>/dump */
    DONE = 0,      /* as a depth: no other way leads further into it */
};

struct alias {
    char *path;
    unsigned depth;
};

struct search {
    bool (*take)(void *context, const char *directory);
    void *context;
    char *real_root;
    struct pool known;                     /* devices and inodes */
    struct row_list depths;                /* the least at which each of those was entered */
    struct ARRAY_OF(struct alias) aliases; /* links within the tree */
    struct error *error;
    bool whole;
};

/* Valid until the next call. A path that has no status is refused by folders_list later. */
static uint32_t *depth_of(struct search *search, const char *path, bool follow)
{
    struct stat status = {0};

    (follow ? stat : lstat)(path, &status);

    string_id id =
        pool_add(&search->known, (uint64_t[]){status.st_dev, status.st_ino}, sizeof(uint64_t[2]));

    if (id == search->depths.count)
        *array_push(&search->depths) = UINT32_MAX;
    return &search->depths.items[id];
}

/* A link that leads upwards would bring in the root's neighbours. */
static void bar_parents(struct search *search)
{
    char *path = xstrdup(search->real_root);

    for (char *parent = path; !text_equal(parent, "/");) {
        parent = dirname(parent);
        *depth_of(search, parent, true) = DONE;
    }
    free(path);
}

static bool leads_into_tree(const struct search *search, const char *link)
{
    char target[PATH_MAX];

    return search->real_root && realpath(link, target) &&
           text_starts_with(target, search->real_root) && target[strlen(search->real_root)] == '/';
}

static void note_unreadable(struct search *search, const char *directory, bool behind_link)
{
    if (!search->whole && (behind_link || search->error->code != ERROR_INCOMPLETE))
        return;
    search->whole = error_errno(search->error, "Cannot read the directory %s", directory);
    if (behind_link)
        search->error->code = ERROR_INCOMPLETE;
}

static void visit(struct search *search, const char *directory, unsigned depth, bool behind_link);

/* Once more if this way is shorter, since the limit may have cut the longer one off. */
static void enter(struct search *search, const char *directory, unsigned depth, bool behind_link)
{
    uint32_t *least = depth_of(search, directory, true);
    struct text_list inner = {0};

    if (depth >= *least || depth == MAX_DEPTH)
        return;
    *least = depth;
    if (!folders_list(directory, &inner))
        note_unreadable(search, directory, behind_link);
    array_each (path, &inner)
        visit(search, *path, depth + 1, behind_link);
    text_list_free(&inner);
}

static void visit(struct search *search, const char *directory, unsigned depth, bool behind_link)
{
    struct stat status;
    bool is_link = depth && lstat(directory, &status) == 0 && S_ISLNK(status.st_mode);

    if (depth && *depth_of(search, directory, false) == DONE)
        return;
    if (search->take(search->context, directory))
        *depth_of(search, directory, false) = DONE;
    else if (is_link && leads_into_tree(search, directory))
        *array_push(&search->aliases) = (struct alias){xstrdup(directory), depth};
    else
        enter(search, directory, depth, behind_link || is_link);
}

bool opprof_search(const char *root, bool (*take)(void *context, const char *directory),
                   void *context, struct error *error)
{
    struct search search = {take, context, realpath(root, NULL), .error = error, .whole = true};

    if (search.real_root)
        bar_parents(&search);
    visit(&search, root, 0, false);
    /* These come last, so that a kernel goes by its own name where it can. */
    for (size_t i = 0; i < search.aliases.count; i++) {
        struct alias alias = search.aliases.items[i];

        enter(&search, alias.path, alias.depth, true);
        free(alias.path);
    }
    array_free(&search.aliases);
    array_free(&search.depths);
    pool_free(&search.known);
    free(search.real_root);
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
