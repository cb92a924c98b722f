#include "hal/ascend/driver.h"

#include "hal/hal.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SYMBOL(name) #name, offsetof(struct driver, name)

static const struct {
    const char *name;
    size_t field;
    bool required;
} symbols[] = {
    {SYMBOL(prof_drv_get_channels), true},
    {SYMBOL(prof_drv_start), true},
    {SYMBOL(prof_channel_poll), true},
    {SYMBOL(prof_channel_read), true},
    {SYMBOL(prof_stop), true},
    {SYMBOL(drvGetDevNum), true},
    {SYMBOL(drvGetDevIDs), true},
    {SYMBOL(drvDeviceGetPhyIdByIndex), true},
    {SYMBOL(halGetDeviceInfo), true},
    {SYMBOL(halProfDataFlush), false},
    {SYMBOL(halGetAPIVersion), false},
    {SYMBOL(halGetSocVersion), false},
    {SYMBOL(halGetChipInfo), false},
    {SYMBOL(halGetDeviceInfoByBuff), false},
};

/* A service has no LD_LIBRARY_PATH, so the installer's places are tried too. */
static const char *const usual_places[] = {
    DRIVER_LIBRARY,
    "/usr/local/Ascend/driver/lib64/driver/" DRIVER_LIBRARY,
    "/usr/local/Ascend/driver/lib64/" DRIVER_LIBRARY,
};

static const struct {
    int result;
    const char *meaning;
} meanings[] = {
    {DRIVER_STOPPED, "the channel is not running"},
    {DRIVER_CONFIDENTIAL, "the device is in confidential-computing mode"},
    {DRIVER_CHANNEL_HELD, "a process outside profd's leases holds the channel, such as the "
                          "vendor's msprof or msPTI; end it and try again"},
    {DRIVER_NO_SUB_CHANNEL, "every sub-channel is taken"},
    {DRIVER_NO_DEVICE, "the device is gone"},
    {DRIVER_BAD_DEVICE, "there is no such device"},
    {DRIVER_BAD_ARGUMENT, "the driver refused an argument"},
    {DRIVER_DEVICE_ERROR, "the device reported an error"},
    {DRIVER_NO_ANSWER, "the device did not answer"},
    {DRIVER_WRONG_STATE, "another collector in this process is using the channel"},
    {DRIVER_NO_MEMORY, "the driver ran out of memory"},
    {DRIVER_NO_BOUND_PROCESS, "only the application may start this channel; set task_channels to "
                              "\"process\""},
    {DRIVER_NOT_OFFERED, "the device does not offer this"},
};

struct driver driver;

void driver_explain(struct error *error, int result, const char *format, ...)
{
    const char *meaning = "the driver failed";
    char what[ERROR_TEXT_SIZE];
    va_list arguments;

    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (meanings[i].result == result)
            meaning = meanings[i].meaning;
    }
    va_start(arguments, format);
    vsnprintf(what, sizeof(what), format, arguments);
    va_end(arguments);
    error_format(error, result == DRIVER_CHANNEL_HELD ? ERROR_BUSY : ERROR_DEVICE,
                 "%s: %s (driver code %d).", what, meaning, result);
}

static void *open_library(const char *path, struct error *error)
{
    const char *const *places = path ? &path : usual_places;
    size_t count = path ? 1 : COUNT_OF(usual_places);

    error_format(error, ERROR_NOT_FOUND, "No Ascend driver is installed: %s was not found.",
                 places[0]);
    for (size_t i = 0; i < count; i++) {
        void *library = dlopen(places[i], RTLD_LAZY | RTLD_LOCAL);

        if (library)
            return library;
        /* A library that is there but lacks a dependency is worth more than "not found". */
        const char *cause = dlerror();
        if (cause && !strstr(cause, DRIVER_LIBRARY ": cannot open shared object file: No such"))
            error_format(error, ERROR_DEVICE, "Cannot load the Ascend driver: %s", cause);
    }
    return NULL;
}

bool hal_load(const char *path, struct error *error)
{
    struct driver resolved;

    if (driver.prof_drv_start)
        return true;
    void *library = open_library(path, error);
    if (!library)
        return false;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = dlsym(library, symbols[i].name);

        if (!function && symbols[i].required) {
            dlclose(library);
            return error_set(error, ERROR_DEVICE, "The Ascend driver lacks %s. Upgrade it.",
                             symbols[i].name);
        }
        memcpy((char *)&resolved + symbols[i].field, &function, sizeof(function));
    }
    driver = resolved;
    return true;
}
