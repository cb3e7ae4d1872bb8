/* LLVM's instruction decoder, whose operands the C API does not give. */
#ifndef TJ_GEN_DECODE_H
#define TJ_GEN_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_FIELDS = 24 };

/* An operand of a machine instruction, explicit or not. */
typedef struct Field {
    bool is_register, is_written;
    bool is_early; /* written before the instruction has read the rest */
    int64_t value; /* of a register: what `register_named` gave */
} Field;

typedef struct Instruction {
    unsigned opcode;
    const char *opcode_name; /* LLVM's */
    unsigned at, size_bytes;
    bool leaves; /* a call, a return or an indirect jump */
    bool is_branch;
    bool is_wide;          /* it names more of a vector register than a V128 */
    bool is_scalable_move; /* which Capstone cannot tell */
    int64_t target;        /* of a branch */
    unsigned num_fields;
    Field fields[MAX_FIELDS];
} Instruction;

typedef struct Decoder Decoder;

/* LLVM's target must be initialised. The functions are an Arch's. */
Decoder *tj_decoder_create(const char *triple, const char *features,
                           uint8_t (*register_named)(const char *name),
                           bool (*is_wide)(const char *name));
void tj_decoder_free(Decoder *decoder);

/* Decodes the instruction at offset `at`. */
bool tj_decode(const Decoder *decoder, const uint8_t *code, size_t code_bytes, unsigned at,
               Instruction *out);

#ifdef __cplusplus
}
#endif

#endif
