/* A region is one mapping:  | code and read-only data | writable data |
 *
 * A large module has a region of its own, written and then sealed with mprotect. That would be most
 * of a small module's compile time, so those share a region whose code half is a memory file,
 * mapped read-execute and filled with pwrite.
 *
 * No byte of a region is handed out twice: it is unmapped when its last module is freed. So a
 * forked child, which shares the file and never writes to it, cannot see its code replaced, and no
 * cache (QEMU's translations included) can hold stale instructions. */
#include "exec/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    POOL_HALF_BYTES = 256 << 10, /* a multiple of every page size */
    LARGEST_POOLED_BYTES = 32 << 10,
    LARGEST_POOLED_ALIGN = 4096,
    DRAFT_SPARE_BYTES = 8, /* a patch may touch this many after the last field */
};

struct Region {
    atomic_uint users;
    uint8_t *base;
    size_t size_bytes;
};

static size_t round_up(size_t number, size_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

static size_t page_bytes(void)
{
    return (size_t)getpagesize();
}

static bool refused(Diag *diag, const char *what)
{
    return tj_fail(diag, errno == ENOMEM ? TJIT_ERR_MEMORY : TJIT_ERR_SYSTEM, TJ_NO_SOURCE,
                   "cannot %s: %m", what);
}

static Region *map_region(size_t size_bytes)
{
    Region *region = malloc(sizeof *region);
    if (!region)
        return NULL;
    region->base = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region->base == MAP_FAILED) {
        free(region);
        return NULL;
    }
    region->size_bytes = size_bytes;
    atomic_init(&region->users, 1);
    return region;
}

static void release_region(Region *region)
{
    if (region && atomic_fetch_sub(&region->users, 1) == 1) {
        munmap(region->base, region->size_bytes);
        free(region);
    }
}

void tj_memory_close_pool(MemoryPool *pool)
{
    if (pool->region)
        close(pool->file);
    release_region(pool->region);
    pool->region = NULL;
}

/* Passing the limit would raise SIGXFSZ. */
static bool file_size_is_allowed(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= POOL_HALF_BYTES;
}

static bool renew_pool(MemoryPool *pool)
{
    tj_memory_close_pool(pool);
    int file = file_size_is_allowed() ? memfd_create("tjit-code", MFD_CLOEXEC) : -1;
    Region *region = NULL;
    if (file >= 0 && ftruncate(file, POOL_HALF_BYTES) == 0)
        region = map_region(2 * (size_t)POOL_HALF_BYTES);
    if (region && mmap(region->base, POOL_HALF_BYTES, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED,
                       file, 0) != MAP_FAILED) {
        *pool = (MemoryPool){.region = region, .file = file, .process = getpid()};
        return true;
    }
    pool->forbidden = errno == EPERM || errno == EACCES || errno == ENOSYS;
    release_region(region);
    if (file >= 0)
        close(file);
    return false;
}

static bool make_room_in_pool(MemoryPool *pool, const MemoryRequest *request)
{
    if (pool->forbidden || request->code_bytes > LARGEST_POOLED_BYTES ||
        request->data_bytes > LARGEST_POOLED_BYTES || request->align_bytes > LARGEST_POOLED_ALIGN)
        return false;
    pool->code_used = round_up(pool->code_used, request->align_bytes);
    pool->data_used = round_up(pool->data_used, request->align_bytes);
    return (pool->region && pool->code_used + request->code_bytes <= POOL_HALF_BYTES &&
            pool->data_used + request->data_bytes <= POOL_HALF_BYTES &&
            pool->process == getpid()) ||
           renew_pool(pool);
}

static bool reserve_alone(Memory *memory, const MemoryRequest *request, Diag *diag)
{
    size_t align_bytes = round_up(request->align_bytes, page_bytes());
    size_t code_bytes = round_up(request->code_bytes + DRAFT_SPARE_BYTES, align_bytes);
    Region *region = map_region(align_bytes - page_bytes() + code_bytes + request->data_bytes);
    if (!region)
        return refused(diag, "map memory for the program's code and data");
    uint8_t *code = (uint8_t *)round_up((uintptr_t)region->base, align_bytes);
    /* One call is cheaper than a fault for each page; a kernel without it just faults. */
    madvise(code, request->code_bytes, MADV_POPULATE_WRITE);
    *memory = (Memory){.region = region, .code = code, .data = code + code_bytes, .draft = code};
    return true;
}

bool tj_memory_reserve(Memory *memory, MemoryPool *pool, const MemoryRequest *request,
                       Arena *scratch)
{
    if (!make_room_in_pool(pool, request))
        return reserve_alone(memory, request, scratch->diag);
    uint8_t *draft = tj_arena_zeroed(scratch, request->code_bytes + DRAFT_SPARE_BYTES);
    if (!draft)
        return false;
    Region *region = pool->region;
    atomic_fetch_add(&region->users, 1);
    *memory = (Memory){.region = region,
                       .code = region->base + pool->code_used,
                       .data = region->base + POOL_HALF_BYTES + pool->data_used,
                       .draft = draft};
    pool->code_used += request->code_bytes;
    pool->data_used += request->data_bytes;
    return true;
}

static bool write_to_pool(const Memory *memory, const MemoryPool *pool, size_t size_bytes)
{
    off_t start = memory->code - memory->region->base;
    for (size_t done = 0; done < size_bytes;) {
        ssize_t written =
            pwrite(pool->file, memory->draft + done, size_bytes - done, start + (off_t)done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool tj_memory_seal(Memory *memory, MemoryPool *pool, const MemoryRequest *request, Diag *diag)
{
    size_t size_bytes = request->code_bytes;
    bool sealed = memory->draft == memory->code
                      ? mprotect(memory->code, size_bytes, PROT_READ | PROT_EXEC) == 0
                      : write_to_pool(memory, pool, size_bytes);
    memory->draft = NULL;
    if (!sealed)
        return refused(diag, "make the program's code executable");
    __builtin___clear_cache((char *)memory->code, (char *)memory->code + size_bytes);
    return true;
}

void tj_memory_release(Memory *memory)
{
    release_region(memory->region);
    memory->region = NULL;
}
