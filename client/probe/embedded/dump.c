/* The calls that can switch dump on or off, taken by name only to see that they do. */
#include "client/probe/aclprof_codes.h"
#include "client/probe/embedded/job.h"
#include "client/probe/embedded/owner.h"
#include "client/probe/symbols.h"
#include "common/log.h"

EXPORTED int aclInit(const char *config_path);
EXPORTED int aclmdlSetDump(const char *config_path);
EXPORTED int aclmdlFinalizeDump(void);

static int lacking(const char *name)
{
    log_error("No loaded library has %s. Link the program with libascendcl.", name);
    return ACLPROF_UNSUPPORTED;
}

static int configure(const char *name, const char *path)
{
    int (*original)(const char *) = symbols_find_runtime(name);
    int result = original ? original(path) : lacking(name);

    if (result == ACLPROF_OK) {
        owner_lock();
        owner_set_dump(job_file_dumps(path));
        owner_unlock();
    }
    return result;
}

int aclInit(const char *config_path)
{
    return configure(__func__, config_path);
}

int aclmdlSetDump(const char *config_path)
{
    return configure(__func__, config_path);
}

int aclmdlFinalizeDump(void)
{
    int (*original)(void) = symbols_find_runtime(__func__);

    owner_lock();
    owner_set_dump(false);
    owner_unlock();
    return original ? original() : lacking(__func__);
}
