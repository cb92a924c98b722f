/* Events, on the calling thread's device. These take the lock themselves. */
#pragma once

#include "acl/acl.h"

aclError event_create(aclrtEvent *handle);
aclError event_destroy(aclrtEvent handle);
aclError event_record(aclrtEvent handle, aclrtStream stream);
/* These concern the event's latest recording, and do nothing if it has none. */
aclError event_await_on_stream(aclrtEvent handle, aclrtStream stream);
aclError event_synchronize(aclrtEvent handle);

aclError event_elapsed(float *milliseconds, aclrtEvent start, aclrtEvent end);
