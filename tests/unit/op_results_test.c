#include "client/base/folders.h"
#include "client/op/simulator/saved.h"
#include "client/op/visualize_file.h"
#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static char directory[] = "/tmp/op-results-XXXXXX";
static struct error error;

static void enter_new_directory(void)
{
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static void put_file(const char *path, const char *text)
{
    ck_assert(io_replace_file(AT_FDCWD, path, text, strlen(text), &error));
}

static void write_container(void)
{
    static const float values[] = {0, 494.24F, 0.1F, -3, 1e-7F, NAN};
    struct visualize_writer writer;

    put_file("kernel.c", "int x;");
    visualize_create(&writer, ".");
    ck_assert(visualize_add_source(&writer, "kernel.c") && !visualize_add_source(&writer, "."));

    struct json_writer *json = visualize_begin(&writer, VISUALIZE_BASIC);

    json_open(json, NULL, '[');
    for (size_t i = 0; i < COUNT_OF(values); i++)
        visualize_put_float(json, NULL, values[i]);
    json_close(json, ']');
    visualize_end(&writer);
    ck_assert(visualize_finish(&writer, &error));
}

static void assert_payload(const struct visualize_block *block, const char *expected)
{
    ck_assert_uint_eq(block->size, strlen(expected));
    ck_assert_mem_eq(block->data, expected, block->size);
}

START_TEST(a_container_reads_back_and_a_cut_one_gives_its_whole_blocks)
{
    struct visualize_file file;

    enter_new_directory();
    write_container();
    ck_assert(visualize_open(&file, VISUALIZE_FILE_NAME, &error) && file.count == 2 && !file.cut);
    ck_assert_str_eq(file.blocks[0].path, "kernel.c");
    assert_payload(&file.blocks[0], "int x;");
    assert_payload(&file.blocks[1],
                   "[0.0,494.239990234375,0.10000000149011612,-3.0,1.0000000116860974e-07,null]");
    ck_assert_int_eq(truncate(VISUALIZE_FILE_NAME, (off_t)file.mapping.size - 1), 0);
    visualize_close(&file);

    ck_assert(visualize_open(&file, VISUALIZE_FILE_NAME, &error) && file.count == 1 && file.cut);
    ck_assert(!visualize_find(&file, VISUALIZE_BASIC));
    visualize_close(&file);
    folder_remove(directory);
}
END_TEST

static void write_vendor_core(void)
{
    ck_assert(path_make_directories("simulator/core2.veccore0", IO_DIRECTORY_MODE));
    put_file("simulator/core2.veccore0/core2.veccore0_instr_exe.csv",
             BYTE_ORDER_MARK "instr,addr,pipe,call_count,cycles,running_time(us),detail\r\n"
                             "\"B,\"\"AR\",16,ALL,1,2,0.000000,\"\"\r\n\r\n"
                             "VADD, 0x20, VECTOR, 3, 90, 0.050000, \"XD:X1=0,\"\"a\"\"\"\r\n");
    put_file("simulator/core2.veccore0/trace.json",
             "{\"traceEvents\": [{\"ph\": \"M\", \"pid\": 30},\n"
             "{\"name\": \"VADD\", \"ph\": \"X\", \"pid\": 30, \"ts\": 2, \"dur\": 2,"
             " \"args\": {\"code\": \"a}\\\"].c:1\"}},\n"
             "{\"name\": \"VADD\", \"ph\": \"X\", \"pid\": 30, \"ts\": 1, \"dur\": 2},\n"
             "{\"name\": \"WAIT_FLAG\", \"ph\": \"X\", \"pid\": 30, \"ts\": 4, \"dur\": 5},\n"
             "{\"name\": \"0x20\", \"ph\": \"X\", \"pid\": 110, \"ts\": 0, \"dur\": 1}]}");
}

START_TEST(the_vendors_results_load_without_a_summary)
{
    struct saved_simulation simulation;

    enter_new_directory();
    ck_assert(!saved_simulation_exists("."));
    write_vendor_core();
    ck_assert_msg(saved_simulation_load(&simulation, ".", &error), "%s", error.text);

    const struct saved_core *core = simulation.cores.items;

    ck_assert(core->duration_us == 8 && core->pipes.count == 1 && core->pipes.items->busy_us == 3);
    ck_assert_uint_eq(core->executed, 4);
    ck_assert_int_eq(truncate("simulator/core2.veccore0/trace.json", 120), 0);
    saved_simulation_free(&simulation);

    ck_assert(!saved_simulation_load(&simulation, ".", &error));
    ck_assert_ptr_nonnull(strstr(error.text, "trace.json is cut"));
    folder_remove(directory);
}
END_TEST

UNIT_SUITE(op_results, a_container_reads_back_and_a_cut_one_gives_its_whole_blocks,
           the_vendors_results_load_without_a_summary)
