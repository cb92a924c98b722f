/* aclInit and aclFinalize, and what they tell libprofapi. */
#include "common/json_read.h"
#include "hal/sim/machine/complaint.h"
#include "hal/sim/runtime/switches.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>

static atomic_bool initialized;

/* As in CANN, only the "profiler" object is passed on. The other sections have no effect here. */
static aclError start_profiler(const cJSON *config)
{
    const cJSON *section = cJSON_GetObjectItemCaseSensitive(config, "profiler");

    if (!section) {
        (void)MsprofInit(PROFAPI_INIT_NO_SETTINGS, NULL, 0);
        return ACL_SUCCESS;
    }
    char *text = cJSON_PrintUnformatted(section);
    if (!text)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    int32_t result = MsprofInit(PROFAPI_INIT_ACL_JSON, text, (uint32_t)strlen(text));
    cJSON_free(text);
    return result == 0 ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

static aclError configure(const char *path)
{
    struct error error;
    cJSON *config = path && *path ? json_read_file(AT_FDCWD, path, &error) : NULL;

    if (path && *path && !config) {
        sim_complain("%s", error.text);
        return error.code == ERROR_INVALID ? ACL_ERROR_PARSE_FILE : ACL_ERROR_INVALID_FILE;
    }
    switches_register(PROFAPI_MODULE_ACL);
    switches_register(PROFAPI_MODULE_GE);

    aclError result = start_profiler(config);
    cJSON_Delete(config);
    return result;
}

aclError aclInit(const char *config_path)
{
    aclError error = runtime_enter();

    if (error != ACL_SUCCESS)
        return error;
    if (atomic_exchange(&initialized, true))
        return ACL_ERROR_REPEAT_INITIALIZE;
    error = configure(config_path);
    if (error != ACL_SUCCESS)
        atomic_store(&initialized, false);
    return error;
}

aclError aclFinalize(void)
{
    if (!atomic_exchange(&initialized, false))
        return ACL_ERROR_REPEAT_FINALIZE;
    (void)MsprofFinalize();
    return ACL_SUCCESS;
}
