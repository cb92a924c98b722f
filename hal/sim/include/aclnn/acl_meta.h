/* The descriptions that aclnn operators take, as msprof's software device offers them. */
#ifndef ACLNN_ACL_META_H
#define ACLNN_ACL_META_H

#include "acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int32_t aclnnStatus;
typedef struct aclTensor aclTensor;
typedef struct aclScalar aclScalar;
typedef struct aclOpExecutor aclOpExecutor;

enum {
    ACLNN_SUCCESS = 0,
    ACLNN_ERR_PARAM_NULLPTR = 161001,
    ACLNN_ERR_PARAM_INVALID = 161002,
    ACLNN_ERR_RUNTIME_ERROR = 361001,
};

/* Up to 8 dimensions. Strides and the offset count values; NULL strides are those of dense rows. */
aclTensor *aclCreateTensor(const int64_t *shape, uint64_t dimensions, aclDataType type,
                           const int64_t *strides, int64_t offset, aclFormat format,
                           const int64_t *storage_shape, uint64_t storage_dimensions, void *data);
aclnnStatus aclDestroyTensor(const aclTensor *tensor);

/* Copies the value, which is an ACL_FLOAT or an ACL_INT32. */
aclScalar *aclCreateScalar(void *value, aclDataType type);
aclnnStatus aclDestroyScalar(const aclScalar *scalar);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
