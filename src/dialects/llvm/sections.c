/* The sections whose names mean something to a linker: lists of functions to call at the start and
 * the end, and those that a program walks from `__start_NAME` to `__stop_NAME`. */
#include "dialects/llvm/llvm.h"
#include "object/layout.h"

#include <stdlib.h>

bool tj_llvm_put_in_section(Lowerer *l, SymbolId symbol, Attr section)
{
    LlvmState *state = tj_llvm_state(l);
    Text name;
    if (!state || !tj_attr_string(l, section, &name))
        return false;
    if (tj_word_index(name, ".init .fini") >= 0)
        return tj_refuse(l, "cannot go in the section '%.*s'; use '.init_array' or '.fini_array'",
                         (int)name.length, name.at);
    SectionMember member = {tj_arena_string(l->scratch, name.at, name.length), symbol, 0};
    return member.section && TJ_PUSH(l->scratch, state->section_members, member);
}

static bool refuse_member(Lowerer *l, const SectionMember *member, const char *why)
{
    const Symbol *symbol = &l->module->symbols.at[member->symbol];
    l->result->is_final |= !tj_failed(l->diag);
    return tj_fail(l->diag, TJIT_ERR_UNSUPPORTED, symbol->source,
                   "@%s cannot go in the section '%s': %s", symbol->name, member->section, why);
}

typedef struct CallList {
    char name[16];
    bool is_at_end, is_reversed;
    int32_t priority; /* unless a number follows the name */
} CallList;

static const CallList *find_call_list(const char *section, int64_t *priority)
{
    static const CallList lists[] = {{".preinit_array", false, false, PRIORITY_BEFORE_ALL},
                                     {".init_array", false, false, DEFAULT_PRIORITY},
                                     {".fini_array", true, false, DEFAULT_PRIORITY},
                                     {".ctors", false, true, DEFAULT_PRIORITY},
                                     {".dtors", true, true, DEFAULT_PRIORITY}};
    for (const CallList *list = lists; list < lists + sizeof lists / sizeof *lists; list++) {
        const char *rest = section + strlen(list->name);
        if (strncmp(section, list->name, strlen(list->name)) != 0 || (*rest && *rest != '.'))
            continue;
        *priority = list->priority;
        if (*rest && tj_char_is(rest[1], CHAR_DIGIT)) {
            int64_t number = (uint16_t)strtoul(rest + 1, NULL, 10);
            *priority = list->is_reversed ? DEFAULT_PRIORITY - number : number;
        }
        return list;
    }
    return NULL;
}

static bool add_calls(Lowerer *l, LlvmState *state, const SectionMember *member,
                      const CallList *list, int64_t priority)
{
    const Symbol *symbol = &l->module->symbols.at[member->symbol];
    const Data *data = symbol->data;
    if (symbol->kind != SYMBOL_DATA || data->size_bytes != data->num_addresses * sizeof(uint64_t))
        return refuse_member(l, member, "it must hold only addresses of functions");
    for (const DataAddress *call = data->addresses; call < data->addresses + data->num_addresses;
         call++) {
        if (call->addend)
            return refuse_member(l, member, "it must hold only addresses of functions");
        int64_t order = (int64_t)symbol->source << 28 | (int64_t)(call->offset / sizeof(uint64_t));
        Structor structor = {call->symbol, 0, priority, list->is_reversed ? -order : order};
        if (!TJ_PUSH(l->scratch, *(list->is_at_end ? &state->destructors : &state->constructors),
                     structor))
            return false;
    }
    return true;
}

static bool is_c_name(const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *name && !tj_char_is(*name, CHAR_DIGIT) && !name[strspn(name, letters)];
}

static void make_alias(Symbol *symbol, SymbolId whole, uint64_t offset)
{
    symbol->kind = SYMBOL_ALIAS;
    symbol->alias.symbol = whole;
    symbol->alias.offset = (int32_t)offset;
}

/* Gives `whole` the size and alignment that its members need, and each member's place. */
static bool measure(Lowerer *l, const SectionMember *members, uint32_t count, Symbol *whole,
                    uint64_t *offsets)
{
    Data *sum = whole->data;
    for (uint32_t i = 0; i < count; i++) {
        const Symbol *symbol = &l->module->symbols.at[members[i].symbol];
        const Data *data = symbol->data;
        offsets[i] = tj_align_up(sum->size_bytes, data->align_bytes);
        if (data->size_bytes > INT32_MAX || offsets[i] + data->size_bytes > INT32_MAX)
            return refuse_member(l, &members[i], "that would hold more than 2 GiB");
        sum->size_bytes = offsets[i] + data->size_bytes;
        sum->align_bytes =
            data->align_bytes > sum->align_bytes ? data->align_bytes : sum->align_bytes;
        sum->num_addresses += data->num_addresses;
        whole->flags &= symbol->flags | ~SYMBOL_READ_ONLY;
    }
    return true;
}

/* One global that holds them all, of which each becomes an alias. */
static SymbolId join(Lowerer *l, const SectionMember *members, uint32_t count)
{
    SymbolId id = tj_llvm_private_symbol(l, members->section);
    uint64_t *offsets = TJ_NEW(l->scratch, uint64_t, count);
    if (!offsets || !tj_llvm_define_data(l, id, 0, 1))
        return 0;
    Symbol *symbols = l->module->symbols.at;
    Data *sum = symbols[id].data;
    symbols[id].flags |= SYMBOL_READ_ONLY;
    if (!measure(l, members, count, &symbols[id], offsets))
        return 0;
    DataAddress *address = TJ_NEW(l->module->arena, DataAddress, sum->num_addresses);
    uint8_t *bytes = NULL;
    sum->addresses = address;
    for (uint32_t i = 0; address && i < count; i++) {
        const Data *data = symbols[members[i].symbol].data;
        if (data->bytes && !bytes &&
            !(bytes = TJ_NEW_ZEROED(l->module->arena, uint8_t, sum->size_bytes)))
            return 0;
        if (data->bytes)
            memcpy(bytes + offsets[i], data->bytes, data->size_bytes);
        for (uint32_t k = 0; k < data->num_addresses; k++, address++) {
            *address = data->addresses[k];
            address->offset += offsets[i];
        }
        symbols[members[i].symbol].flags &= ~SYMBOL_READ_ONLY;
        make_alias(&symbols[members[i].symbol], id, offsets[i]);
    }
    sum->bytes = bytes;
    return address ? id : 0;
}

/* The section that an external is an end of, or NULL. */
static const char *section_bounded_by(const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_EXTERNAL)
        return NULL;
    if (strncmp(symbol->name, "__start_", strlen("__start_")) == 0)
        return symbol->name + strlen("__start_");
    return strncmp(symbol->name, "__stop_", strlen("__stop_")) == 0
               ? symbol->name + strlen("__stop_")
               : NULL;
}

/* `found` gives an index into `members`, plus 1. The ends are weak, so that code reaches them by
 * name: in an object file they are the linker's to define. */
static bool define_ends(Lowerer *l, const NameMap *found, const SectionMember *members)
{
    for (SymbolId id = 1; id < l->module->symbols.count; id++) {
        Symbol *symbol = &l->module->symbols.at[id];
        const char *section = section_bounded_by(symbol);
        uint32_t index = section ? tj_map_find(found, 0, (Text){section, strlen(section)}) : 0;
        if (!index)
            continue;
        const Symbol *member = &l->module->symbols.at[members[index - 1].symbol];
        if (member->kind != SYMBOL_ALIAS)
            return refuse_member(l, &members[index - 1], "a section of functions has no ends here");
        SymbolId whole = member->alias.symbol;
        bool is_start = section == symbol->name + strlen("__start_");
        make_alias(symbol, whole, is_start ? 0 : l->module->symbols.at[whole].data->size_bytes);
        symbol->flags = SYMBOL_PRIVATE | SYMBOL_WEAK | SYMBOL_SECTION_END;
    }
    return true;
}

static int compare_members(const void *left, const void *right)
{
    const SectionMember *a = left;
    const SectionMember *b = right;
    int order = strcmp(a->section, b->section);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool join_named_sections(Lowerer *l, SectionMember *members, uint32_t count)
{
    Module *module = l->module;
    NameMap found = {0};
    qsort(members, count, sizeof *members, compare_members);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const char *name = members[first].section;
        uint32_t function = 0;
        for (; end < count && strcmp(members[end].section, name) == 0; end++)
            function =
                module->symbols.at[members[end].symbol].kind == SYMBOL_DATA ? function : end + 1;
        SymbolId whole = function ? 0 : join(l, members + first, end - first);
        if ((!function && !(whole && TJ_PUSH(module->arena, module->sections, whole))) ||
            !tj_map_add(&found, l->scratch, 0, (Text){name, strlen(name)},
                        function ? function : first + 1))
            return false;
    }
    return define_ends(l, &found, members);
}

bool tj_llvm_finish_sections(Lowerer *l, LlvmState *state)
{
    SectionMember *members = state->section_members.at;
    uint32_t num_named = 0;
    for (uint32_t i = 0; i < state->section_members.count; i++) {
        if (l->module->symbols.at[members[i].symbol].flags & SYMBOL_STAND_IN)
            continue;
        int64_t priority;
        const CallList *list = find_call_list(members[i].section, &priority);
        if (list && !add_calls(l, state, &members[i], list, priority))
            return false;
        if (is_c_name(members[i].section))
            members[num_named++] = (SectionMember){members[i].section, members[i].symbol, i};
    }
    return !num_named || join_named_sections(l, members, num_named);
}
