#include "sample.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BUFFER_SIZE = 8 << 20
};

static void (*take_record)(const msptiActivity *record);

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    puts("========== UserBufferRequest ============");
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *most_records = 0;
}

static void read_buffer(uint8_t *buffer, size_t size, size_t used)
{
    (void)size;
    puts("========== UserBufferComplete ============");
    for (msptiActivity *record = NULL;
         msptiActivityGetNextRecord(buffer, used, &record) == MSPTI_SUCCESS;)
        take_record(record);
    free(buffer);
}

msptiSubscriberHandle sample_subscribe(void (*take)(const msptiActivity *record))
{
    msptiSubscriberHandle subscriber;

    take_record = take;
    CHECK(msptiSubscribe(&subscriber, NULL, NULL));
    CHECK(msptiActivityRegisterCallbacks(give_buffer, read_buffer));
    return subscriber;
}

void sample_unsubscribe(msptiSubscriberHandle subscriber)
{
    size_t dropped;

    CHECK(msptiUnsubscribe(subscriber));
    CHECK(msptiActivityFlushAll(1));
    CHECK(msptiActivityGetNumDroppedRecords(&dropped));
    if (dropped > 0) {
        printf("%zu records were dropped.\n", dropped);
        exit(EXIT_FAILURE);
    }
}
