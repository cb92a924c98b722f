/* Who made a card's HBM, which decides its peak bandwidths. Only the management library knows. */
#include "hal/hal.h"

#include <dlfcn.h>
#include <pthread.h>

struct product {
    uint16_t maker;
    uint8_t reserved[62];
};

static int (*find_card)(int *card, int *chip, unsigned index);
static int (*describe_memory)(int card, int chip, struct product *product);

static void load(void)
{
    void *library = dlopen("libdcmi.so", RTLD_LAZY | RTLD_LOCAL);
    int (*init)(void) = library ? dlsym(library, "dcmi_init") : NULL;

    if (init && init() == 0) {
        find_card = dlsym(library, "dcmi_get_card_id_device_id_from_logicid");
        describe_memory = dlsym(library, "dcmi_get_device_hbm_product_info");
    }
    dlerror();
}

uint32_t hal_memory_maker(const struct hal_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct product product = {0};
    int card;
    int chip;

    /* A real card of the same number is not the one that is asked about. */
    if (device->simulated)
        return 0;
    pthread_once(&once, load);
    return find_card && describe_memory && find_card(&card, &chip, device->index) == 0 &&
                   describe_memory(card, chip, &product) == 0
               ? product.maker
               : 0;
}
