#include "client/probe/torch/attach.h"

#include "client/probe/recorder.h"
#include "client/probe/torch/interpreter.h"
#include "client/probe/torch/library.h"
#include "client/probe/torch/observer.h"
#include "common/log.h"

#include <stdatomic.h>

#define UNOBSERVED "PyTorch operators are not recorded: %s"

static struct torch_library library;
static atomic_bool opened;
static bool calibrating;
static bool hook_expected;

/* On the console too: without operators this process may have no data, and so no verdict. */
static void warn_unobserved(const char *reason)
{
    log_warning(UNOBSERVED, reason);
}

static void report_unobserved(const char *reason)
{
    warn_unobserved(reason);
    recorder_note(UNOBSERVED, reason);
}

int msprof_torch_open(const char *extension_path)
{
    if (atomic_exchange(&opened, true))
        return 0;

    const char *failure = torch_library_find(&library, extension_path);

    if (failure)
        report_unobserved(failure);
    return failure == NULL;
}

void msprof_torch_calibrate(const struct torch_sample *samples, size_t count)
{
    torch_calibrate_begin(&library, samples, count);
    calibrating = true;
}

void msprof_torch_record(const char *failure)
{
    struct torch_layout layout;
    const char *outcome = calibrating ? torch_calibrate_finish(&layout) : "it never began";

    if (!failure)
        failure = outcome;
    if (!torch_observer_start(&library, failure ? NULL : &layout))
        report_unobserved("the process has no thread-specific key left");
    else if (failure)
        recorder_note("PyTorch operators have names and times only, no shapes or dtypes: "
                      "calibration failed (%s)",
                      failure);
}

__attribute__((constructor)) static void prepare_python(void)
{
    hook_expected = interpreter_prepare();
}

__attribute__((destructor)) static void check_hook_ran(void)
{
    if (hook_expected && !opened && torch_library_loaded())
        warn_unobserved("Python did not run msprof's import hook; start it without -E, -I or -S");
}
