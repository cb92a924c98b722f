/*
 * mstx: marks and ranges for a profiler, with the vendor's names and layouts. C99 or C++.
 *
 * The header is all that a program needs; before glibc 2.34, link with -ldl. With no tool attached
 * a call does nothing and returns 0. MSTX_DISABLE compiles the calls away. MSTX_NO_IMPL leaves
 * declarations only, for linking with -lms_tools_ext.
 */
#ifndef MSTX_TOOLS_EXT
#define MSTX_TOOLS_EXT

#include <stddef.h>
#include <stdint.h>

#if defined(MSTX_DECLSPEC) /* by the build of libms_tools_ext.so */
#elif defined(MSTX_NO_IMPL)
#define MSTX_DECLSPEC
#else
#define MSTX_DECLSPEC static __inline__
#endif

#define MSTX_SUCCESS 0
#define MSTX_FAIL 1

#define MSTX_TOOL_INVALID_ID 0x0
#define MSTX_TOOL_MSPROF_ID 0x1000
#define MSTX_TOOL_MSOPPROF_ID 0x1001
#define MSTX_TOOL_MSSANITIZER_ID 0x1002
#define MSTX_TOOL_MSLEAKS_ID 0x1003

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t mstxRangeId;
typedef void *aclrtStream;
typedef struct mstxDomainRegistration_st mstxDomainRegistration_t;
typedef mstxDomainRegistration_t *mstxDomainHandle_t;

/*
 * The message is copied. With a stream, the device also notes when the stream comes to this point;
 * with NULL, there is only the host's time.
 */
MSTX_DECLSPEC void mstxMarkA(const char *message, aclrtStream stream);

/* Returns 0 if the range is not recorded. Ranges may overlap, and may end on another thread. */
MSTX_DECLSPEC mstxRangeId mstxRangeStartA(const char *message, aclrtStream stream);
MSTX_DECLSPEC void mstxRangeEnd(mstxRangeId id);

/* A domain is a name by which a tool keeps or leaves out markers. The calls above use "default". */
MSTX_DECLSPEC mstxDomainHandle_t mstxDomainCreateA(const char *name);
MSTX_DECLSPEC void mstxDomainDestroy(mstxDomainHandle_t domain);
MSTX_DECLSPEC void mstxDomainMarkA(mstxDomainHandle_t domain, const char *message,
                                   aclrtStream stream);
MSTX_DECLSPEC mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t domain, const char *message,
                                                aclrtStream stream);
MSTX_DECLSPEC void mstxDomainRangeEnd(mstxDomainHandle_t domain, mstxRangeId id);

/* Stores one of MSTX_TOOL_*. */
MSTX_DECLSPEC void mstxGetToolId(uint64_t *id);

#ifdef __cplusplus
}
#endif

#include "ms_tools_ext_mem.h"
#include "ms_tools_ext_tool.h"
#ifndef MSTX_NO_IMPL
#include "ms_tools_ext_calls.h"
#endif

#endif
