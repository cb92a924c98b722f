/* The names in a PROF directory, as collection writes them and parsing reads them. */
#pragma once

/* Ours: how the collection went. */
#define COLLECTION_FILE "collection.json"

/* In host/ and each device_<n>/, where all but the settings end in .<n> for a device. */
#define MACHINE_FILE "info.json"
#define SETTINGS_FILE "sample.json"
#define START_FILE "start_info"
#define END_FILE "end_info"
#define HOST_CLOCK_FILE "host_start.log"
#define DEVICE_CLOCK_FILE "dev_start.log"

/* A stream lies in <name>.slice_<n>. A file that is whole has a twin with the suffix. */
#define SLICE_MARK ".slice_"
#define DONE_SUFFIX ".done"

#define HASH_DICTIONARY "additional.hash_dic"
#define TYPE_DICTIONARY "additional.type_info_dic"
