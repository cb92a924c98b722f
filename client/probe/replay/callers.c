#include "client/probe/replay/callers.h"

#include "client/probe/replay/runtime.h"
#include "common/path.h"
#include "common/text.h"

#include <execinfo.h>
#include <link.h>

enum {
    CALLER_DEPTH = 16
};

struct callers {
    void *addresses[CALLER_DEPTH];
    int count;
    const void *runtime; /* any function of it */
};

static bool holds(const struct dl_phdr_info *library, const void *address)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* On the software device, libhccl.so is another name of the runtime itself. */
static int is_calling_collectives(struct dl_phdr_info *library, size_t size UNUSED, void *context)
{
    const struct callers *callers = context;
    const char *name = path_last_name(library->dlpi_name);

    if (!(text_starts_with(name, "libhccl") || text_starts_with(name, "libhcomm")) ||
        holds(library, callers->runtime))
        return false;
    for (int i = 0; i < callers->count; i++) {
        if (holds(library, callers->addresses[i]))
            return true;
    }
    return false;
}

/* Not dladdr, which searches all of a framework's symbols for each address. */
bool callers_include_collectives(void)
{
    static void *_Atomic cache;
    struct callers callers = {.runtime = symbols_find_cached(&cache, "rtMalloc")};

    callers.count = backtrace(callers.addresses, CALLER_DEPTH);
    return dl_iterate_phdr(is_calling_collectives, &callers);
}
