/* A region is one mapping:  | code and read-only data | writable data |
 *
 * A large module has a region of its own, written and then sealed with mprotect. That would be most
 * of a small module's compile time, so those share a region whose code half is a memory file,
 * mapped read-execute and filled with pwrite.
 *
 * No byte of such a file is handed out twice: a forked process may still be running what this one
 * has freed, and QEMU would keep its old translation. To reuse freed space, the pool copies the
 * region's live code to a new file, maps that in the old one's place, and fills the gaps. The swap
 * is one mmap, so a thread that is in the code sees the same bytes throughout. */
#include "exec/memory.h"

#include "base/fd.h"
#include "base/system.h"
#include "target/host.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LARGEST_POOLED_BYTES = 32 << 10,
    LARGEST_POOLED_ALIGN = 4096,
    WORTH_REFILLING_BYTES = POOL_HALF_BYTES / 4, /* which pays for copying the rest */
    MAX_REGIONS_TRIED = 4,
    DRAFT_SPARE_BYTES = 8, /* a patch may touch this many after the last field */
};

struct Region {
    atomic_uint users;   /* of the mapping: modules, and a pool that is filling it */
    atomic_uint holders; /* of this record: the users as one, and a pool's queue */
    uint8_t *base;
    size_t size_bytes;
    Region *next; /* in the queue */
    Granules code, data;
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
    Region *region = calloc(1, sizeof *region);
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
    atomic_init(&region->holders, 1);
    return region;
}

static void forget_region(Region *region)
{
    if (atomic_fetch_sub(&region->holders, 1) == 1)
        free(region);
}

static void release_region(Region *region)
{
    if (region && atomic_fetch_sub(&region->users, 1) == 1) {
        munmap(region->base, region->size_bytes);
        forget_region(region);
    }
}

/* False if its last user has gone, and the mapping with it. */
static bool join_region(Region *region)
{
    unsigned users = atomic_load(&region->users);
    while (users && !atomic_compare_exchange_weak(&region->users, &users, users + 1))
        continue;
    return users != 0;
}

/* The queue keeps no mapping alive. */
static void set_aside(MemoryPool *pool, Region *region)
{
    atomic_fetch_add(&region->holders, 1);
    region->next = NULL;
    *(pool->oldest ? &pool->newest->next : &pool->oldest) = region;
    pool->newest = region;
    release_region(region);
}

/* The caller becomes a user of the result. NULL when no mapped region is left. */
static Region *take_oldest(MemoryPool *pool)
{
    for (Region *region; (region = pool->oldest);) {
        pool->oldest = region->next;
        bool is_mapped = join_region(region);
        forget_region(region);
        if (is_mapped)
            return region; // NOLINT(clang-analyzer-unix.Malloc): its users still hold it
    }
    return NULL;
}

/* The host may close the pool's descriptor at any time, and open something else under its number.
 * Ours is known by its position, which pwrite never moves and no other file has. Asking fstat
 * instead would add 7% to a small compilation. */
static off_t mark_of(const MemoryPool *pool)
{
    return (off_t)1 << 62 | (off_t)((uintptr_t)pool << 8 >> 8);
}

static bool has_file(const MemoryPool *pool)
{
    return pool->region && lseek(pool->file, 0, SEEK_CUR) == mark_of(pool);
}

void tj_memory_close_pool(MemoryPool *pool)
{
    if (has_file(pool))
        close(pool->file);
    release_region(pool->region);
    pool->region = NULL;
    for (Region *region; (region = take_oldest(pool));)
        release_region(region);
}

static bool write_to_file(int file, const uint8_t *bytes, size_t size_bytes, size_t start)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t written = pwrite(file, bytes + done, size_bytes - done, (off_t)(start + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* Passing the limit would raise SIGXFSZ. */
static bool file_size_is_allowed(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= POOL_HALF_BYTES;
}

/* Puts a new file, with the code that the pool's sweep found alive, under the region. */
static bool replace_file(MemoryPool *pool, const Region *region)
{
    size_t start;
    size_t end;
    tj_sweep_taken_span(&pool->code, &start, &end);
    errno = 0;
    pool->file = file_size_is_allowed() ? tj_fd_memory_file("tjit-code") : -1;
    if (pool->file >= 0 && ftruncate(pool->file, POOL_HALF_BYTES) == 0 &&
        lseek(pool->file, mark_of(pool), SEEK_SET) >= 0 &&
        write_to_file(pool->file, region->base + start, end - start, start) &&
        mmap(region->base, POOL_HALF_BYTES, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED,
             pool->file, 0) != MAP_FAILED)
        return true;
    pool->forbidden = errno == EPERM || errno == EACCES || errno == ENOSYS;
    if (pool->file >= 0)
        close(pool->file);
    return false;
}

/* Starts the pool's sweeps of the region, and tells whether they will be worth a new file. */
static bool begin_sweeps(MemoryPool *pool, Region *region, const MemoryRequest *request)
{
    size_t align_bytes = request->align_bytes;
    tj_sweep_begin(&pool->code, &region->code);
    tj_sweep_begin(&pool->data, &region->data);
    return tj_sweep_offers(&pool->code, request->code_bytes, align_bytes, WORTH_REFILLING_BYTES) &&
           tj_sweep_offers(&pool->data, request->data_bytes, align_bytes, WORTH_REFILLING_BYTES);
}

/* Tries the region just filled, then a few older ones in turn, and then maps another. */
static Region *choose_region(MemoryPool *pool, Region *region, const MemoryRequest *request)
{
    for (int tried = 0; tried < MAX_REGIONS_TRIED; tried++) {
        if (!region && !(region = take_oldest(pool)))
            break;
        if (begin_sweeps(pool, region, request))
            return region;
        set_aside(pool, region);
        region = NULL;
    }
    region = map_region(2 * (size_t)POOL_HALF_BYTES);
    if (region)
        begin_sweeps(pool, region, request);
    return region;
}

static bool renew_pool(MemoryPool *pool, const MemoryRequest *request)
{
    if (has_file(pool))
        close(pool->file);
    pool->region = choose_region(pool, pool->region, request);
    pool->process = getpid();
    if (pool->region && !replace_file(pool, pool->region)) {
        set_aside(pool, pool->region);
        pool->region = NULL;
    }
    return pool->region != NULL;
}

static bool find_gaps(MemoryPool *pool, const MemoryRequest *request)
{
    return tj_sweep_find(&pool->code, request->code_bytes, request->align_bytes) &&
           tj_sweep_find(&pool->data, request->data_bytes, request->align_bytes);
}

static bool make_room_in_pool(MemoryPool *pool, const MemoryRequest *request)
{
    if (pool->forbidden || request->code_bytes > LARGEST_POOLED_BYTES ||
        request->data_bytes > LARGEST_POOLED_BYTES || request->align_bytes > LARGEST_POOLED_ALIGN)
        return false;
    return (has_file(pool) && pool->process == getpid() && find_gaps(pool, request)) ||
           (renew_pool(pool, request) && find_gaps(pool, request));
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
    *memory = (Memory){.region = region,
                       .code = code,
                       .data = code + code_bytes,
                       .draft = code,
                       .data_bytes = request->data_bytes};
    return true;
}

static void flip_granules(const Memory *memory)
{
    Region *region = memory->region;
    if (memory->pooled_code_bytes)
        tj_granules_flip(&region->code, (size_t)(memory->code - region->base),
                         memory->pooled_code_bytes);
    if (memory->pooled_data_bytes)
        tj_granules_flip(&region->data, (size_t)(memory->data - region->base) - POOL_HALF_BYTES,
                         memory->pooled_data_bytes);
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
    *memory = (Memory){
        .region = region,
        .code = region->base + tj_sweep_take(&pool->code, request->code_bytes),
        .data = region->base + POOL_HALF_BYTES + tj_sweep_take(&pool->data, request->data_bytes),
        .draft = draft,
        .data_bytes = request->data_bytes,
        .pooled_code_bytes = (uint32_t)request->code_bytes,
        .pooled_data_bytes = (uint32_t)request->data_bytes,
    };
    flip_granules(memory);
    memset(memory->data, 0, request->data_bytes);
    return true;
}

static void show_to_all_cores(uint8_t *code, size_t size_bytes)
{
    __builtin___clear_cache((char *)code, (char *)code + size_bytes);
    tj_host_synchronize_cores();
}

bool tj_memory_seal(Memory *memory, MemoryPool *pool, const MemoryRequest *request, Diag *diag)
{
    size_t size_bytes = request->code_bytes;
    bool sealed = memory->draft == memory->code
                      ? mprotect(memory->code, size_bytes, PROT_READ | PROT_EXEC) == 0
                      : write_to_file(pool->file, memory->draft, size_bytes,
                                      (size_t)(memory->code - memory->region->base));
    memory->draft = NULL;
    if (!sealed)
        return refused(diag, "make the program's code executable");
    show_to_all_cores(memory->code, size_bytes);
    return true;
}

void tj_memory_release(Memory *memory)
{
    if (!memory->region)
        return;
    flip_granules(memory);
    release_region(memory->region);
    memory->region = NULL;
}
