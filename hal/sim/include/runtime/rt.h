/* The runtime's older register and launch calls, as msprof's software device offers them. */
#ifndef RUNTIME_RT_H
#define RUNTIME_RT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int32_t rtError_t; /* the codes of acl/acl.h */
typedef void *rtStream_t;
typedef struct rtSmDesc rtSmDesc_t; /* not offered: pass NULL */

typedef struct {
    uint32_t magic;
    uint32_t version;
    const void *data; /* an array of struct sim_kernel that outlives the binary */
    uint64_t length;
} rtDevBinary_t;

rtError_t rtDevBinaryRegister(const rtDevBinary_t *description, void **binary);
rtError_t rtDevBinaryUnRegister(void *binary);
/* Makes stub, any address, stand for the binary's kernel whose name is the text kernel_name. */
rtError_t rtFunctionRegister(void *binary, const void *stub, const char *stub_name,
                             const void *kernel_name, uint32_t mode);
rtError_t rtKernelLaunch(const void *stub, uint32_t blocks, void *arguments, uint32_t size,
                         rtSmDesc_t *l2_control, rtStream_t stream);

/* The driver's id for a device that the program knows as `device`. */
rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t *driver_id);

/* Queues a task at which the device logs a step trace point or a mark. */
rtError_t rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t point, rtStream_t stream);

/* Takes a profiler's command, as the handler that the runtime registers does. */
rtError_t rtProfSetProSwitch(void *command, uint32_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
