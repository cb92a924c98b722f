#include "client/probe/torch/library.h"

#include "common/macros.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* An object points past the two words that head its class's table of virtual functions. */
enum {
    VTABLE_HEADER_BYTES = 2 * sizeof(void *)
};

const char *torch_library_find(struct torch_library *library, const char *extension_path)
{
    /* Never closed: libtorch must outlive the callbacks registered with it. */
    void *handle = dlopen(extension_path, RTLD_LAZY | RTLD_NOLOAD);

    if (!handle)
        return "its torch._C is not a loaded shared library";

    const char *nested_vtable = dlsym(handle, "_ZTVN2at6native16NestedTensorImplE");

    *library = (struct torch_library){
        .add_callback = dlsym(handle, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE"),
        .remove_callback = dlsym(handle, "_ZN2at14removeCallbackEm"),
        .call_name = dlsym(handle, "_ZNK2at14RecordFunction4nameEv"),
        .input_count = dlsym(handle, "_ZNK2at14RecordFunction10num_inputsEv"),
        .output_count = dlsym(handle, "_ZNK2at14RecordFunction11num_outputsEv"),
        .in_parallel_region = dlsym(handle, "_ZN2at18in_parallel_regionEv"),
        .undefined_tensor = dlsym(handle, "_ZN3c1019UndefinedTensorImpl10_singletonE"),
        .nested_tensor_methods = nested_vtable ? nested_vtable + VTABLE_HEADER_BYTES : NULL,
    };
    if (!library->add_callback || !library->remove_callback || !library->call_name)
        return "it lacks the RecordFunction interface of PyTorch 1.13 and later";
    return NULL;
}

static int is_libtorch(struct dl_phdr_info *object, size_t size UNUSED, void *unused UNUSED)
{
    return strstr(object->dlpi_name, "/libtorch_cpu.so") != NULL;
}

bool torch_library_loaded(void)
{
    return dl_iterate_phdr(is_libtorch, NULL) != 0;
}
