/* A QEMU plug-in that counts executed instructions, and prints the count last on standard error.
 * Debian ships no header for this interface; these are version 1's declarations (QEMU 7.2). */
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct Block Block;
enum { INLINE_ADD_U64 };

size_t qemu_plugin_tb_n_insns(const Block *block);
void qemu_plugin_register_vcpu_tb_exec_inline(Block *block, int op, void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, Block *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *user);

// NOLINTNEXTLINE(misc-use-internal-linkage): QEMU looks it up
EXPORTED int qemu_plugin_version = 1;

static uint64_t count;

static void instrument(uint64_t id, Block *block)
{
    (void)id;
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD_U64, &count,
                                             qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, void *user)
{
    (void)id, (void)user;
    dprintf(STDERR_FILENO, "{\"instructions\": %" PRIu64 "}\n", count);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): QEMU looks it up
EXPORTED int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
