/* The tables behind opcodes, types and predicates. */
#include "ir/ir.h"

const OpcodeInfo tj_opcodes[NUM_OPCODES] = {
#define X(code, name, num_values, traits, effects) {name, num_values, traits, effects},
    TJ_OPCODES(X)
#undef X
};

typedef struct PredicateInfo {
    char name[6];
    uint8_t negated, swapped;
} PredicateInfo;

static const PredicateInfo int_predicates[NUM_ICMP] = {
    {"eq", ICMP_NE, ICMP_EQ},    {"ne", ICMP_EQ, ICMP_NE},    {"slt", ICMP_SGE, ICMP_SGT},
    {"sle", ICMP_SGT, ICMP_SGE}, {"sgt", ICMP_SLE, ICMP_SLT}, {"sge", ICMP_SLT, ICMP_SLE},
    {"ult", ICMP_UGE, ICMP_UGT}, {"ule", ICMP_UGT, ICMP_UGE}, {"ugt", ICMP_ULE, ICMP_ULT},
    {"uge", ICMP_ULT, ICMP_ULE},
};

static const PredicateInfo float_predicates[NUM_FCMP] = {
    {"false", FCMP_TRUE, FCMP_FALSE}, {"oeq", FCMP_UNE, FCMP_OEQ}, {"ogt", FCMP_ULE, FCMP_OLT},
    {"oge", FCMP_ULT, FCMP_OLE},      {"olt", FCMP_UGE, FCMP_OGT}, {"ole", FCMP_UGT, FCMP_OGE},
    {"one", FCMP_UEQ, FCMP_ONE},      {"ord", FCMP_UNO, FCMP_ORD}, {"ueq", FCMP_ONE, FCMP_UEQ},
    {"ugt", FCMP_OLE, FCMP_ULT},      {"uge", FCMP_OLT, FCMP_ULE}, {"ult", FCMP_OGE, FCMP_UGT},
    {"ule", FCMP_OGT, FCMP_UGE},      {"une", FCMP_OEQ, FCMP_UNE}, {"uno", FCMP_ORD, FCMP_UNO},
    {"true", FCMP_FALSE, FCMP_TRUE},
};

static const PredicateInfo *predicate_info(Opcode compare, unsigned predicate)
{
    return compare == OP_ICMP ? &int_predicates[predicate] : &float_predicates[predicate];
}

const char *tj_predicate_name(Opcode compare, unsigned predicate)
{
    return predicate_info(compare, predicate)->name;
}

unsigned tj_predicate_negated(Opcode compare, unsigned predicate)
{
    return predicate_info(compare, predicate)->negated;
}

unsigned tj_predicate_swapped(Opcode compare, unsigned predicate)
{
    return predicate_info(compare, predicate)->swapped;
}
