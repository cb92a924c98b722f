#include "hal/sim/runtime/kernel_object.h"

#include "common/io.h"
#include "hal/sim/machine/complaint.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MAX_OBJECT_BYTES (1024 * MIB)

struct loaded_object {
    struct loaded_object *next;
    const struct sim_kernel *kernels;
    size_t kernels_size;
    size_t size;
    char bytes[];
};

/* Not the runtime's lock: the loader runs an object's constructors. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct loaded_object *loaded;

bool kernel_object_is_elf(const void *data, size_t size)
{
    return data && size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

aclError kernel_object_read(const char *path, char **bytes, size_t *size)
{
    struct error error;

    *bytes = NULL;
    if (!path)
        return ACL_ERROR_INVALID_PARAM;
    *bytes = io_read_file(AT_FDCWD, path, MAX_OBJECT_BYTES, size, &error);
    if (*bytes && kernel_object_is_elf(*bytes, *size))
        return ACL_SUCCESS;
    if (*bytes)
        error_format(&error, ERROR_INVALID, "%s is not a kernel object", path);
    sim_complain("%s", error.text);
    free(*bytes);
    *bytes = NULL;
    return ACL_ERROR_INVALID_FILE;
}

static bool read_at(const struct loaded_object *object, uint64_t offset, void *to, size_t size)
{
    if (offset > object->size || size > object->size - offset)
        return false;
    memcpy(to, object->bytes + offset, size);
    return true;
}

/* Section headers end the file, so one that was cut short fails here and not in the loader. */
static bool find_kernel_section(const struct loaded_object *object, Elf64_Shdr *section)
{
    char name[sizeof(SIM_KERNEL_SECTION)];
    Elf64_Ehdr header;
    Elf64_Shdr names;

    if (!read_at(object, 0, &header, sizeof(header)) || header.e_type != ET_DYN ||
        !read_at(object, header.e_shoff + header.e_shstrndx * sizeof(names), &names, sizeof(names)))
        return false;
    for (unsigned i = 0; i < header.e_shnum; i++) {
        if (read_at(object, header.e_shoff + i * sizeof(*section), section, sizeof(*section)) &&
            read_at(object, names.sh_offset + section->sh_name, name, sizeof(name)) &&
            memcmp(name, SIM_KERNEL_SECTION, sizeof(name)) == 0)
            return true;
    }
    return false;
}

/* An object calls the intrinsics by name, even if a program has opened this library privately. */
static void offer_intrinsics(void)
{
    Dl_info self;

    if (dladdr(&loaded, &self))
        (void)dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

/* The descriptor stays open: the loader would take another object at its number for this one. */
static const char *open_object(const struct loaded_object *object, struct link_map **map)
{
    char path[sizeof("/proc/self/fd/2147483647")];
    int fd = memfd_create("kernel object", MFD_CLOEXEC);

    if (fd < 0 || !io_write_all(fd, object->bytes, object->size)) {
        io_close(&fd);
        return strerror(errno);
    }
    io_move_high(&fd);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    offer_intrinsics();
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (handle && dlinfo(handle, RTLD_DI_LINKMAP, map) == 0)
        return NULL;
    io_close(&fd);
    return dlerror();
}

static aclError load(struct loaded_object *object)
{
    struct link_map *map = NULL;
    Elf64_Shdr section;

    if (!find_kernel_section(object, &section)) {
        sim_complain("the kernel object has no SIM_KERNEL: it is cut short, or for a real card");
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    }
    const char *reason = open_object(object, &map);
    if (!map) {
        sim_complain("cannot load the kernel object: %s", reason);
        return ACL_ERROR_INVALID_FILE;
    }
    object->kernels = (const struct sim_kernel *)(map->l_addr + section.sh_addr);
    object->kernels_size = section.sh_size;
    return ACL_SUCCESS;
}

static aclError find_or_load(const void *data, size_t size, struct loaded_object **found)
{
    for (*found = loaded; *found; *found = (*found)->next) {
        if ((*found)->size == size && memcmp((*found)->bytes, data, size) == 0)
            return ACL_SUCCESS;
    }
    struct loaded_object *object = size <= MAX_OBJECT_BYTES ? malloc(sizeof(*object) + size) : NULL;
    if (!object)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    *object = (struct loaded_object){loaded, .size = size};
    memcpy(object->bytes, data, size);

    aclError error = load(object);
    if (error == ACL_SUCCESS)
        *found = loaded = object;
    else
        free(object);
    return error;
}

aclError kernel_object_load(const void **data, size_t *size)
{
    struct loaded_object *object;

    pthread_mutex_lock(&lock);
    aclError error = find_or_load(*data, *size, &object);
    pthread_mutex_unlock(&lock);
    if (error == ACL_SUCCESS) {
        *data = object->kernels;
        *size = object->kernels_size;
    }
    return error;
}

uintptr_t kernel_object_base(const struct sim_kernel *kernel)
{
    struct link_map *map = NULL;
    Dl_info info;

    return dladdr1((void *)kernel->run_block, &info, (void **)&map, RTLD_DL_LINKMAP) && map
               ? map->l_addr
               : 0;
}
