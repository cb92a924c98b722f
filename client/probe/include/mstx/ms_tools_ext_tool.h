/*
 * mstx: what a tool needs. It exports InitInjectionMstx, asks for each module's table, and stores
 * its functions where the table's entries point. Include mstx/ms_tools_ext.h, which includes this.
 */
#ifndef MSTX_TOOLS_EXT_TOOL
#define MSTX_TOOLS_EXT_TOOL

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mstxFuncModule {
    MSTX_API_MODULE_INVALID = 0,
    MSTX_API_MODULE_CORE = 1,
    MSTX_API_MODULE_CORE_DOMAIN = 2,
    MSTX_API_MODULE_CORE_MEM = 3,
    MSTX_API_MODULE_SIZE = 4
} mstxFuncModule;

/* The slots of each module. No table has a slot 0. */
enum {
    MSTX_API_CORE_MARK_A = 1,
    MSTX_API_CORE_RANGE_START_A = 2,
    MSTX_API_CORE_RANGE_END = 3,
    MSTX_API_CORE_GET_TOOL_ID = 4,
    MSTX_API_CORE_SIZE = 5,

    MSTX_API_CORE2_DOMAIN_CREATE_A = 1,
    MSTX_API_CORE2_DOMAIN_DESTROY = 2,
    MSTX_API_CORE2_DOMAIN_MARK_A = 3,
    MSTX_API_CORE2_DOMAIN_RANGE_START_A = 4,
    MSTX_API_CORE2_DOMAIN_RANGE_END = 5,
    MSTX_API_CORE2_SIZE = 6,

    MSTX_API_CORE_MEMHEAP_REGISTER = 1,
    MSTX_API_CORE_MEMHEAP_UNREGISTER = 2,
    MSTX_API_CORE_MEM_REGIONS_REGISTER = 3,
    MSTX_API_CORE_MEM_REGIONS_UNREGISTER = 4,
    MSTX_API_CORE_MEM_PERMISSIONS_ASSIGN = 5,
    MSTX_API_CORE_MEM_SIZE = 6
};

typedef void (*mstxFuncPointer)(void);
typedef mstxFuncPointer **mstxFuncTable;

/* Both return MSTX_SUCCESS or MSTX_FAIL. The table has the slots below `size`. */
typedef int (*mstxGetModuleFuncTableFunc)(mstxFuncModule module, mstxFuncTable *table,
                                          unsigned int *size);
typedef int (*mstxInitInjectionFunc)(mstxGetModuleFuncTableFunc get_table);

#ifdef __cplusplus
}
#endif

#endif
