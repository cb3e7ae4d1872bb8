/* A place is kept in an opaque location, which passes and printers take for the one inside it. */
#include "gen/serve/program.h"

#include "gen/serve/beyond_c.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Parser/Parser.h>

namespace
{

mlir::TypeID mark_kind()
{
    static mlir::SelfOwningTypeID kind;
    return kind;
}

void mark(mlir::Operation *op, uintptr_t line, unsigned column)
{
    op->setLoc(mlir::OpaqueLoc::get(line << 32 | column, mark_kind(), op->getLoc()));
}

std::string label_ops(mlir::ModuleOp module)
{
    std::string labels;
    llvm::raw_string_ostream out(labels);
    unsigned line = 0;
    module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
        llvm::printEscapedString(op->getName().getStringRef(), out);
        if (auto position = op->getLoc()->findInstanceOf<mlir::FileLineColRange>()) {
            out << " loc(\"";
            llvm::printEscapedString(position.getFilename(), out);
            out << "\":" << position.getStartLine() << ':' << position.getStartColumn() << ')';
        }
        out << '\n';
        mark(op, ++line, 1);
    });
    return labels;
}

bool has_own_location(mlir::Operation *op)
{
    auto position = mlir::dyn_cast<mlir::FileLineColRange>(op->getLoc());
    return !position || position.getFilename() != PARSED_FILE_NAME;
}

/* Only the parser's own record has the place of an op with a `loc(...)`. Keeping it is slow. */
mlir::ModuleOp parse_and_mark(mlir::MLIRContext *context, llvm::StringRef text)
{
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, PARSED_FILE_NAME, false), {});
    const mlir::ParserConfig config(context, /*verifyAfterParse=*/false);
    mlir::Block block;
    mlir::AsmParserState record;
    if (mlir::failed(mlir::parseAsmSourceFile(sources, &block, config, &record)))
        return {};
    for (const auto &definition : record.getOpDefs()) {
        auto [line, column] = sources.getLineAndColumn(definition.loc.Start);
        if (has_own_location(definition.op))
            mark(definition.op, line, column);
    }
    const mlir::Location start = mlir::FileLineColLoc::get(context, PARSED_FILE_NAME, 0, 0);
    return mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(&block, context,
                                                                                  start)
        .release();
}

} // namespace

bool tj_marked_place(MlirLocation location, unsigned *line, unsigned *column)
{
    auto opaque = mlir::dyn_cast<mlir::OpaqueLoc>(unwrap(location));
    if (!opaque || opaque.getUnderlyingTypeID() != mark_kind())
        return false;
    *line = opaque.getUnderlyingLocation() >> 32;
    *column = static_cast<unsigned>(opaque.getUnderlyingLocation());
    return true;
}

MlirModule tj_parse_program(MlirContext context, MlirStringRef source, MlirStringCallback add_label,
                            void *user)
{
    mlir::ModuleOp module = unwrap(tj_parse_unverified(context, source));
    if (!module)
        return wrap(module);
    if (mlir::isBytecode(llvm::MemoryBufferRef(unwrap(source), ""))) {
        add_label(wrap(label_ops(module)), user);
        return wrap(module);
    }
    bool has_locations = false;
    module->walk([&](mlir::Operation *op) { has_locations |= has_own_location(op); });
    if (!has_locations)
        return wrap(module);
    module.erase();
    return wrap(parse_and_mark(unwrap(context), unwrap(source)));
}
