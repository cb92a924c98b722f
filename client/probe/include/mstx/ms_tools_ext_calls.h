/*
 * mstx: finding the tool, and passing calls to it. Each source file does that for itself at its
 * first call, so no symbol is shared. Include mstx/ms_tools_ext.h, which includes this.
 */
#ifndef MSTX_TOOLS_EXT_CALLS
#define MSTX_TOOLS_EXT_CALLS

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef MSTX_DISABLE

#define MSTX_FUNCTION(module, slot) ((mstxFuncPointer)0)

#else

#define MSTX_FUNCTION(module, slot) mstx_function(MSTX_API_MODULE_##module, MSTX_API_##slot)

enum {
    MSTX_MOST_SLOTS = 6
};

/* While a thread binds, the state is the negated id of its process. */
enum mstx_state {
    MSTX_UNBOUND,
    MSTX_NO_TOOL,
    MSTX_BOUND
};

static struct mstx_binding {
    int state;
    mstxFuncPointer functions[MSTX_API_MODULE_SIZE][MSTX_MOST_SLOTS];
    mstxFuncPointer *tables[MSTX_API_MODULE_SIZE][MSTX_MOST_SLOTS + 1];
} mstx_bound;

static __inline__ int mstx_get_table(mstxFuncModule module, mstxFuncTable *table,
                                     unsigned int *size)
{
    static const unsigned int sizes[] = {0, MSTX_API_CORE_SIZE, MSTX_API_CORE2_SIZE,
                                         MSTX_API_CORE_MEM_SIZE};
    unsigned int row = (unsigned int)module;
    unsigned int slot;

    if (row == 0 || row >= (unsigned int)MSTX_API_MODULE_SIZE || !table || !size)
        return MSTX_FAIL;
    for (slot = 1; slot < sizes[row]; slot++)
        mstx_bound.tables[row][slot] = &mstx_bound.functions[row][slot];
    *table = mstx_bound.tables[row];
    *size = sizes[row];
    return MSTX_SUCCESS;
}

/* A set-user-ID program takes no library from its environment. */
static __inline__ int mstx_find_tool(void)
{
    const char *path = getauxval(AT_SECURE) ? NULL : getenv("MSTX_INJECTION_PATH");
    void *library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    mstxInitInjectionFunc init = NULL;

    if (!library)
        library = dlopen(NULL, RTLD_LAZY);
    if (library)
        init = __extension__(mstxInitInjectionFunc) dlsym(library, "InitInjectionMstx");
    dlerror();
    return init && init(mstx_get_table) == MSTX_SUCCESS ? MSTX_BOUND : MSTX_NO_TOOL;
}

/*
 * Not pthread_once, which older C libraries offer only with -lpthread. A child that was forked in
 * the middle of this starts it again.
 */
static __attribute__((noinline, unused)) int mstx_bind(void)
{
    int cause = errno;
    int binding = -getpid();
    int state;

    while ((state = __atomic_load_n(&mstx_bound.state, __ATOMIC_ACQUIRE)) < MSTX_NO_TOOL) {
        if (state != binding && __sync_bool_compare_and_swap(&mstx_bound.state, state, binding))
            __atomic_store_n(&mstx_bound.state, mstx_find_tool(), __ATOMIC_RELEASE);
        else
            sched_yield();
    }
    errno = cause;
    return state;
}

static __inline__ mstxFuncPointer mstx_function(int module, int slot)
{
    int state = __atomic_load_n(&mstx_bound.state, __ATOMIC_ACQUIRE);

    if (state < MSTX_NO_TOOL)
        state = mstx_bind();
    return state == MSTX_BOUND ? mstx_bound.functions[module][slot] : NULL;
}

#endif

/* Declares `tool`: the function of the tool that stands for `name`, or NULL. */
#define MSTX_FIND_TOOL(name, module, slot)                                                         \
    __typeof__(name) *tool = (__typeof__(name) *)MSTX_FUNCTION(module, slot)

MSTX_DECLSPEC void mstxMarkA(const char *message, aclrtStream stream)
{
    MSTX_FIND_TOOL(mstxMarkA, CORE, CORE_MARK_A);
    if (tool)
        tool(message, stream);
}

MSTX_DECLSPEC mstxRangeId mstxRangeStartA(const char *message, aclrtStream stream)
{
    MSTX_FIND_TOOL(mstxRangeStartA, CORE, CORE_RANGE_START_A);
    return tool ? tool(message, stream) : 0;
}

MSTX_DECLSPEC void mstxRangeEnd(mstxRangeId id)
{
    MSTX_FIND_TOOL(mstxRangeEnd, CORE, CORE_RANGE_END);
    if (tool)
        tool(id);
}

MSTX_DECLSPEC void mstxGetToolId(uint64_t *id)
{
    MSTX_FIND_TOOL(mstxGetToolId, CORE, CORE_GET_TOOL_ID);
    if (id)
        *id = MSTX_TOOL_INVALID_ID;
    if (id && tool)
        tool(id);
}

MSTX_DECLSPEC mstxDomainHandle_t mstxDomainCreateA(const char *name)
{
    MSTX_FIND_TOOL(mstxDomainCreateA, CORE_DOMAIN, CORE2_DOMAIN_CREATE_A);
    return tool ? tool(name) : NULL;
}

MSTX_DECLSPEC void mstxDomainDestroy(mstxDomainHandle_t domain)
{
    MSTX_FIND_TOOL(mstxDomainDestroy, CORE_DOMAIN, CORE2_DOMAIN_DESTROY);
    if (tool)
        tool(domain);
}

MSTX_DECLSPEC void mstxDomainMarkA(mstxDomainHandle_t domain, const char *message,
                                   aclrtStream stream)
{
    MSTX_FIND_TOOL(mstxDomainMarkA, CORE_DOMAIN, CORE2_DOMAIN_MARK_A);
    if (tool)
        tool(domain, message, stream);
}

MSTX_DECLSPEC mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t domain, const char *message,
                                                aclrtStream stream)
{
    MSTX_FIND_TOOL(mstxDomainRangeStartA, CORE_DOMAIN, CORE2_DOMAIN_RANGE_START_A);
    return tool ? tool(domain, message, stream) : 0;
}

MSTX_DECLSPEC void mstxDomainRangeEnd(mstxDomainHandle_t domain, mstxRangeId id)
{
    MSTX_FIND_TOOL(mstxDomainRangeEnd, CORE_DOMAIN, CORE2_DOMAIN_RANGE_END);
    if (tool)
        tool(domain, id);
}

MSTX_DECLSPEC mstxMemHeapHandle_t mstxMemHeapRegister(mstxDomainHandle_t domain,
                                                      const mstxMemHeapDesc_t *desc)
{
    MSTX_FIND_TOOL(mstxMemHeapRegister, CORE_MEM, CORE_MEMHEAP_REGISTER);
    return tool ? tool(domain, desc) : NULL;
}

MSTX_DECLSPEC void mstxMemHeapUnregister(mstxDomainHandle_t domain, mstxMemHeapHandle_t heap)
{
    MSTX_FIND_TOOL(mstxMemHeapUnregister, CORE_MEM, CORE_MEMHEAP_UNREGISTER);
    if (tool)
        tool(domain, heap);
}

MSTX_DECLSPEC void mstxMemRegionsRegister(mstxDomainHandle_t domain,
                                          const mstxMemRegionsRegisterBatch_t *desc)
{
    MSTX_FIND_TOOL(mstxMemRegionsRegister, CORE_MEM, CORE_MEM_REGIONS_REGISTER);
    if (tool)
        tool(domain, desc);
}

MSTX_DECLSPEC void mstxMemRegionsUnregister(mstxDomainHandle_t domain,
                                            const mstxMemRegionsUnregisterBatch_t *desc)
{
    MSTX_FIND_TOOL(mstxMemRegionsUnregister, CORE_MEM, CORE_MEM_REGIONS_UNREGISTER);
    if (tool)
        tool(domain, desc);
}

MSTX_DECLSPEC void mstxMemPermissionsAssign(mstxDomainHandle_t domain,
                                            const mstxMemPermissionsAssignBatch_t *desc)
{
    MSTX_FIND_TOOL(mstxMemPermissionsAssign, CORE_MEM, CORE_MEM_PERMISSIONS_ASSIGN);
    if (tool)
        tool(domain, desc);
}

#undef MSTX_FIND_TOOL
#undef MSTX_FUNCTION

#ifdef __cplusplus
}
#endif

#endif
