// Decodes one instruction with LLVM's MC layer. Unlike Capstone, it shows no aliases and knows
// exactly which registers an instruction reads and writes.
#include "gen/decode.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

struct Decoder {
    llvm::MCTargetOptions options;
    std::unique_ptr<llvm::MCRegisterInfo> registers;
    std::unique_ptr<llvm::MCAsmInfo> assembly;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
    std::unique_ptr<llvm::MCInstrInfo> instructions;
    std::unique_ptr<llvm::MCInstrAnalysis> analysis;
    std::unique_ptr<llvm::MCContext> context;
    std::unique_ptr<llvm::MCDisassembler> disassembler;
    std::vector<uint8_t> numbers; // by LLVM's register id
    std::vector<bool> is_wide;
};

Decoder *tj_decoder_create(const char *triple_name, const char *features,
                           uint8_t (*register_named)(const char *name),
                           bool (*is_wide)(const char *name))
{
    const llvm::Triple triple(triple_name);
    std::string error;
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
    auto *d = new Decoder;
    d->registers.reset(target->createMCRegInfo(triple));
    d->assembly.reset(target->createMCAsmInfo(*d->registers, triple, d->options));
    d->subtarget.reset(target->createMCSubtargetInfo(triple, "generic", features));
    d->instructions.reset(target->createMCInstrInfo());
    d->analysis.reset(target->createMCInstrAnalysis(d->instructions.get()));
    d->context = std::make_unique<llvm::MCContext>(triple, d->assembly.get(), d->registers.get(),
                                                   d->subtarget.get());
    d->disassembler.reset(target->createMCDisassembler(*d->subtarget, *d->context));
    d->numbers.push_back(register_named("none"));
    d->is_wide.push_back(false);
    for (unsigned id = 1; id < d->registers->getNumRegs(); id++) {
        const std::string name = llvm::StringRef(d->registers->getName(id)).lower();
        d->numbers.push_back(register_named(name.c_str()));
        d->is_wide.push_back(is_wide != nullptr && is_wide(name.c_str()));
    }
    return d;
}

void tj_decoder_free(Decoder *decoder)
{
    delete decoder;
}

namespace
{
void add_fields(const Decoder &decoder, const llvm::MCInst &inst, const llvm::MCInstrDesc &desc,
                Instruction &out)
{
    out.num_fields = 0;
    for (unsigned i = 0; i < inst.getNumOperands(); i++) {
        const llvm::MCOperand &operand = inst.getOperand(i);
        const bool is_early = desc.getOperandConstraint(i, llvm::MCOI::EARLY_CLOBBER) != -1;
        if (operand.isReg())
            out.fields[out.num_fields++] = {true, i < desc.getNumDefs(), is_early,
                                            decoder.numbers[operand.getReg().id()]};
        else
            out.fields[out.num_fields++] = {false, false, false,
                                            operand.isImm() ? operand.getImm() : 0};
    }
    for (const llvm::MCPhysReg id : desc.implicit_uses())
        out.fields[out.num_fields++] = {true, false, false, decoder.numbers[id]};
    for (const llvm::MCPhysReg id : desc.implicit_defs())
        out.fields[out.num_fields++] = {true, true, false, decoder.numbers[id]};
}
} // namespace

bool tj_decode(const Decoder *decoder, const uint8_t *code, size_t code_bytes, unsigned at,
               Instruction *out)
{
    llvm::MCInst inst;
    uint64_t size = 0;
    const llvm::ArrayRef<uint8_t> bytes(code + at, code_bytes - at);
    if (decoder->disassembler->getInstruction(inst, size, bytes, at, llvm::nulls()) ==
        llvm::MCDisassembler::Fail)
        return false;
    const llvm::MCInstrDesc &desc = decoder->instructions->get(inst.getOpcode());
    if (inst.getNumOperands() + desc.implicit_uses().size() + desc.implicit_defs().size() >
        MAX_FIELDS)
        return false;
    uint64_t target = 0;
    out->opcode = inst.getOpcode();
    out->at = at;
    out->size_bytes = static_cast<unsigned>(size);
    // One opcode may be a jump, a call and a return, by the register that gets the return address.
    const llvm::MCInstrAnalysis &analysis = *decoder->analysis;
    out->leaves =
        analysis.isCall(inst) || analysis.isReturn(inst) || analysis.isIndirectBranch(inst);
    out->is_branch = analysis.isBranch(inst) && analysis.evaluateBranch(inst, at, size, target);
    const llvm::StringRef name = decoder->instructions->getName(inst.getOpcode());
    out->opcode_name = name.data(); // the table ends each with a NUL
    out->is_scalable_move =
        name == "MOVPRFX_ZZ" ||
        (name == "ORR_ZZZ" && inst.getOperand(1).getReg() == inst.getOperand(2).getReg());
    out->target = static_cast<int64_t>(target);
    out->is_wide = llvm::any_of(inst, [&](const llvm::MCOperand &operand) {
        return operand.isReg() && decoder->is_wide[operand.getReg().id()];
    });
    add_fields(*decoder, inst, desc, *out);
    return true;
}
