/* AscendCL's dump calls, which the software device lacks. They only show that they were reached. */
#include "common/macros.h"

#include <stdio.h>

EXPORTED int aclmdlSetDump(const char *path);
EXPORTED int aclmdlFinalizeDump(void);

int aclmdlSetDump(const char *path)
{
    return printf("dump follows %s\n", path) < 0;
}

int aclmdlFinalizeDump(void)
{
    return puts("dump ends") < 0;
}
