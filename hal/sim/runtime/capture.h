/* Capturing a stream's tasks into a model, and running that. These take the lock themselves. */
#pragma once

#include "acl/acl.h"

aclError capture_begin(aclrtStream handle, aclmdlRICaptureMode mode);
aclError capture_end(aclrtStream handle, aclmdlRI *model);
aclError capture_describe(aclrtStream handle, aclmdlRICaptureStatus *status, aclmdlRI *model);

/* A model is not destroyed while another thread executes it. */
aclError capture_execute(aclmdlRI handle, aclrtStream stream);
/* Waits for the model's device first. */
aclError capture_destroy(aclmdlRI handle);
