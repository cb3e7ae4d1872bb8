/* Which ops have properties, and which of them the generic form must give. */
#include "read/verify/verify.h"

/* How the names of ops with no properties start; a `$` marks a name's end. */
static const char *const without_properties[] = {
    "arith.select arith.index_cast arith.rems arith.remu arith.andi arith.ori arith.xori "
    "arith.mins "
    "arith.minu arith.maxs arith.maxu arith.ceil arith.floor arith.addui arith.muls arith.mulu "
    "arith.exts arith.extu arith.fpto arith.sito arith.uito arith.bitcast",
    "builtin.unrealized cf.br complex.create complex.eq complex.neq complex.bitcast func.return "
    "affine.yield ub.unreachable math.absi math.ct math.ipowi",
    "index.s index.cast index.a index.m index.d index.ceil index.f index.r index.o index.x",
    "llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison llvm.freeze llvm.srem llvm.urem llvm.and "
    "llvm.xor llvm.sext llvm.fp llvm.sitofp llvm.bitcast llvm.ptrtoint llvm.addrspacecast "
    "llvm.unreachable llvm.return llvm.va_arg llvm.extractelement llvm.insertelement",
    "llvm.intr.st llvm.intr.trap llvm.intr.va llvm.intr.sm llvm.intr.um llvm.intr.sadd "
    "llvm.intr.uadd llvm.intr.ss llvm.intr.us llvm.intr.ctpop llvm.intr.b llvm.intr.fsh "
    "llvm.intr.scmp llvm.intr.ucmp llvm.intr.ptr llvm.intr.lr llvm.intr.ll llvm.intr.expect$ "
    "llvm.intr.launder llvm.intr.annotation llvm.intr.threadlocal llvm.intr.is.constant "
    "llvm.intr.get. llvm.intr.vp. llvm.intr.experimental.vp. llvm.intr.vector.inter "
    "llvm.intr.vector.deinter llvm.intr.vector.reduce.a llvm.intr.vector.reduce.m "
    "llvm.intr.vector.reduce.o llvm.intr.vector.reduce.x llvm.intr.vector.reduce.s "
    "llvm.intr.vector.reduce.u",
    "memref.generic memref.atomic_yield memref.copy memref.dealloc memref.alloca_scope memref.di "
    "memref.rank memref.extract memref.cast memref.memory_space memref.view memref.reshape",
    "scf.if scf.while scf.condition scf.yield scf.reduce scf.forall.in_parallel",
    "vector.type_cast vector.mask$ vector.yield vector.create_mask vector.fma vector.broadcast "
    "vector.shape_cast vector.bitcast vector.inter vector.deinter vector.to_ vector.from_ "
    "vector.step",
};

/* Those that no lowering asks for. Any that an older release left out is not here. */
static const struct {
    const char *ops, *names;
} required[] = {
    {"cf.assert", "msg"},
    {"llvm.intr.abs", "is_int_min_poison"},
    {"llvm.intr.ctlz llvm.intr.cttz", "is_zero_poison"},
    {"llvm.intr.dbg.declare llvm.intr.dbg.value", "varInfo"},
    {"llvm.intr.dbg.label", "label"},
    {"llvm.intr.expect.with", "prob"},
    {"llvm.intr.experimental.noalias", "scope"},
    {"llvm.intr.invariant.", "size"},
    {"llvm.intr.matrix.column", "isVolatile"},
    {"llvm.intr.prefetch", "rw hint cache"},
    {"llvm.intr.ubsantrap", "failureKind"},
    {"llvm.linker_options", "options"},
    {"llvm.mlir.alias", "alias_type"},
    {"llvm.module_flags", "flags"},
    {"memref.prefetch affine.prefetch", "isWrite isDataCache"},
    {"affine.parallel", "reductions"},
    {"vector.reduction vector.multi_reduction", "kind"},
    {"vector.scan", "kind inclusive"},
    {"vector.transfer_", "permutation_map"},
};

static void describe(KnownForm *known, const OpDef *def)
{
    *known = (KnownForm){def, "", true};
    if (def != tj_find_row((Text){def->name, strlen(def->name)}))
        return; /* the row of an older release */
    for (size_t i = 0; i < sizeof without_properties / sizeof *without_properties; i++)
        known->has_properties &= !tj_is_op_among(def, without_properties[i]);
    for (size_t i = 0; i < sizeof required / sizeof *required; i++)
        if (tj_is_op_among(def, required[i].ops))
            known->required = required[i].names;
}

static bool has_attr(const Operation *op, Text name)
{
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++)
        if (attr->length == name.length && memcmp(attr->name, name.at, name.length) == 0)
            return true;
    return false;
}

bool tj_verify_generic_form(Reader *r, const Operation *op, bool has_properties)
{
    if (!tj_needs_verifying(r, op->start))
        return true;
    Verifier *verifier = tj_verifier(r);
    if (verifier && !verifier->forms)
        verifier->forms = TJ_NEW_ZEROED(r->scratch, KnownForm, NUM_KNOWN_ROWS);
    if (!verifier || !verifier->forms)
        return false;
    KnownForm *known = &verifier->forms[tj_known_index(op->def)];
    if (known->def != op->def)
        describe(known, op->def);
    if (has_properties && !known->has_properties)
        return tj_op_error(r, "has no properties; other attributes go in '{...}' with no '<'");
    for (const char *names = known->required; *names;) {
        Text name = tj_next_word(&names);
        if (!has_attr(op, name))
            return tj_op_error(r, "needs the attribute '%.*s'", (int)name.length, name.at);
    }
    return true;
}
