/* Contexts. Each keeps its device open; streams and memory belong to the device. */
#pragma once

#include "acl/acl.h"

aclError context_create(aclrtContext *handle, int32_t user_id);
aclError context_destroy(aclrtContext handle);
aclError context_set_current(aclrtContext handle);
aclError context_get_current(aclrtContext *handle);
