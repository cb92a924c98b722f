/* A program carries its kernel object within it, as one built with the Ascend C compiler does. */
#include "example.h"

__asm__(".pushsection .rodata\n"
        "kernels_start: .incbin \"kernels.o\"\n"
        "kernels_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char kernels_start[], kernels_end[];

aclrtFuncHandle example_kernel(const char *name)
{
    return example_load_from(kernels_start, (uintptr_t)kernels_end - (uintptr_t)kernels_start,
                             name);
}
