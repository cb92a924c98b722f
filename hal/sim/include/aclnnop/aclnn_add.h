/* out = a + alpha * b. The software device takes dense ACL_FLOAT tensors of one shape. */
#ifndef ACLNNOP_ACLNN_ADD_H
#define ACLNNOP_ACLNN_ADD_H

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *a, const aclTensor *b, const aclScalar *alpha,
                                     aclTensor *out, uint64_t *workspace_size,
                                     aclOpExecutor **executor);

/* Uses the executor up. */
aclnnStatus aclnnAdd(void *workspace, uint64_t workspace_size, aclOpExecutor *executor,
                     aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
