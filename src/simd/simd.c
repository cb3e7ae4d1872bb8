/* Finds the templates for vector registers, and adds ops that use them. */
#include "simd/simd.h"

#include "template/pack.h"

#include <stdio.h>
#include <string.h>

enum { MAX_KEY_BYTES = 48 };

const SimdOpInfo tj_simd_ops[NUM_SIMD_OPS] = {
#define X(code, name, traits) [SIMD_##code] = {name, traits},
    TJ_SIMD_OPS(X)
#undef X
};

static size_t spell_key(char *key, unsigned code, Type lane, Type reg)
{
    static const char numbered[][8] = {"extract", "insert", "align"};
    unsigned family = code < SIMD_ALIGN ? code >= SIMD_INSERT : 2;
    char *at = stpcpy(key, "simd.");
    if (code < SIMD_EXTRACT)
        at = stpcpy(at, tj_simd_ops[code].name);
    else if (code < SIMD_ICMP)
        at += snprintf(at, sizeof "extract15", "%s%u", numbered[family],
                       (code - SIMD_EXTRACT - 16 * family) % 32);
    else if (code < SIMD_FCMP)
        at = stpcpy(at, tj_predicate_name(OP_ICMP, code - SIMD_ICMP));
    else
        at = stpcpy(at, tj_predicate_name(OP_FCMP, code - SIMD_FCMP));
    at = stpcpy(stpcpy(at, "."), tj_type_name(lane));
    if (reg != TY_V128)
        at = stpcpy(stpcpy(at, "."), tj_type_name(reg));
    return (size_t)(at - key);
}

static uint32_t look_up(Module *module, unsigned code, Type lane, Type reg)
{
    char key[MAX_KEY_BYTES];
    size_t length = spell_key(key, code, lane, reg);
    const Template *t = tj_pack_find(module->platform.library, key, length);
    if (!t || t->kind != TEMPLATE_INLINE || t->features & ~module->platform.features)
        return 0;
    uint32_t use = tj_module_use_template(module, t, key, length);
    if (use) {
        module->templates.at[use].simd_op = (uint8_t)code;
        module->templates.at[use].lane = (uint8_t)lane;
    }
    return use;
}

static uint32_t find_use(Simd *s, unsigned code, Type lane, Type reg)
{
    uint16_t key = (uint16_t)(code << 8 | lane << 4 | reg);
    unsigned slot = (key * 0x9e3779b1U >> 16) % NUM_SIMD_CACHED;
    if (TJ_UNLIKELY(s->cache[slot].key != key)) {
        s->cache[slot].key = key;
        s->cache[slot].use = look_up(s->ir->module, code, lane, reg);
    }
    return s->cache[slot].use;
}

const Template *tj_simd_template(Simd *s, unsigned code, Type lane, Type reg)
{
    uint32_t use = find_use(s, code, lane, reg);
    return use ? s->ir->module->templates.at[use].template : NULL;
}

bool tj_simd_has(Simd *s, unsigned code, Type lane, Type reg)
{
    return find_use(s, code, lane, reg) != 0;
}

Value tj_simd(Simd *s, unsigned code, Type lane, Type reg, const Value *inputs)
{
    Module *module = s->ir->module;
    uint32_t use = tj_failed(module->diag) ? 0 : find_use(s, code, lane, reg);
    if (TJ_UNLIKELY(!use)) {
        char key[MAX_KEY_BYTES];
        spell_key(key, code, lane, reg);
        return tj_fail(module->diag, TJIT_ERR_UNSUPPORTED, s->ir->source,
                       "the built-in library has no template '%s' for %s", key,
                       module->platform.name);
    }
    const Template *t = module->templates.at[use].template;
    module->features |= t->features;
    module->has_vectors = true;
    if (!s->put)
        return tj_ir_template(s->ir, use, inputs);
    Op op = {.code = OP_TEMPLATE, .effects = t->effects, .c = use};
    op.type = t->num_results ? t->operands[t->num_inputs].type : TY_VOID;
    return s->put(s->user, op, (List){(Value *)inputs, t->num_inputs});
}

Value tj_simd_put(Simd *s, Op op)
{
    if (tj_failed(s->ir->module->diag))
        return 0;
    if (s->put)
        return s->put(s->user, op, (List){0});
    switch (op.code) {
    case OP_CONST: return tj_ir_const(s->ir, op.type, tj_const_bits(&op));
    case OP_UNDEF: return tj_ir_undef(s->ir, op.type);
    case OP_VECTOR: return tj_ir_vector(s->ir, op.type, op.b, op.c);
    case OP_LOAD: return tj_ir_load(s->ir, op.type, op.a, (int32_t)op.c, op.effects);
    case OP_STORE: return tj_ir_store(s->ir, op.b, op.a, (int32_t)op.c, op.effects);
    default: return tj_ir_folded(s->ir, &op);
    }
}

Value tj_simd_const(Simd *s, Type type, int64_t bits)
{
    uint64_t word = tj_type_is_int(type) ? (uint64_t)tj_sign_extend(type, bits)
                    : type == TY_F32     ? (uint32_t)bits
                                         : (uint64_t)bits;
    return tj_simd_put(
        s, (Op){.code = OP_CONST, .type = type, .b = (uint32_t)word, .c = (uint32_t)(word >> 32)});
}

Value tj_simd_undef(Simd *s, Type type)
{
    return tj_simd_put(s, (Op){.code = OP_UNDEF, .type = type});
}

SimdOrigin tj_simd_origin(const Simd *s, Value value)
{
    const Op *op = tj_ir_op(s->ir, value);
    if (op->code != OP_TEMPLATE)
        return (SimdOrigin){0};
    const TemplateUse *use = &s->ir->module->templates.at[op->c];
    List inputs = tj_list(&s->ir->function, op->b);
    return (SimdOrigin){use->simd_op,
                        (Type)use->lane,
                        {inputs.count ? inputs.at[0] : 0, inputs.count > 1 ? inputs.at[1] : 0}};
}
