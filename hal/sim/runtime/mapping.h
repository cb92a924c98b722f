/* Reserved addresses, and physical memory to map at them. These take the lock themselves. */
#pragma once

#include "acl/acl.h"

aclError mapping_reserve(void **address, size_t size);
/* Nothing may be mapped there any more. */
aclError mapping_release(void *address);

aclError mapping_allocate(aclrtDrvMemHandle *handle, size_t size);
/* What is mapped stays until it is unmapped. */
aclError mapping_free(aclrtDrvMemHandle handle);

aclError mapping_map(void *address, size_t size, aclrtDrvMemHandle handle);
