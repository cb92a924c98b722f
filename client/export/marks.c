#include "client/export/marks.h"

/* Connection ids of markers lie above those of calls. */
#define NO_MARK_CONNECTION UINT64_C(4000000000)

static int64_t connection_of(uint64_t mark_id)
{
    return (int64_t)(NO_MARK_CONNECTION + mark_id);
}

void store_mark_tasks(const struct export *export, struct database *db, struct db_table *tasks,
                      int64_t first_global_id)
{
    array_each (mark, &export->system->device_marks) {
        db_int(tasks, mark->start);
        db_int(tasks, mark->end);
        db_int(tasks, mark->device);
        db_int(tasks, connection_of(mark->id));
        db_int(tasks, first_global_id++);
        db_int(tasks, export->capture->pid);
        db_int(tasks, db_cstring(db, "MsTx"));
        db_int(tasks, NO_CONTEXT);
        db_int(tasks, mark->stream);
        db_int(tasks, mark->task);
        db_int(tasks, mark->model);
        db_end_row(tasks);
    }
}
