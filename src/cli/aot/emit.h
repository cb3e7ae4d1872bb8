/* What the command does with an object file, other than dumping it. */
#ifndef TJ_CLI_AOT_EMIT_H
#define TJ_CLI_AOT_EMIT_H

#include "cli/aot/link.h"
#include "cli/flags.h"

/* `object` may grow. `entry` has been checked, or is NULL if the result is not an executable. */
CompiledProgram describe_program(const Flags *flags, const tjit_context *context, Buffer *object,
                                 const Entry *entry);

/* Writes the files of -o. */
void emit_program(const CompiledProgram *program, const Flags *flags, const tjit_module *module,
                  const char *source_name);

/* Runs another target's executable under QEMU. Returns its exit status, or dies of its signal. */
int emulate_program(const CompiledProgram *program);

/* Ends the command if `path` names the same file as `source`. */
void protect_source(const char *path, const char *source);

#endif
