/* The name and the location of the op at an offset in bytecode, which is the `source` of its IR. */
#ifndef TJ_FRONT_BYTECODE_ORIGIN_H
#define TJ_FRONT_BYTECODE_ORIGIN_H

#include "base/origin.h"
#include "front/bytecode/file.h"

/* `file` is open. The op's name replaces what `name` holds, in the file's arena. */
Origin tj_bytecode_origin(const BytecodeFile *file, uint32_t source, Chars *name);

#endif
