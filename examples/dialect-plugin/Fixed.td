// A small dialect of fixed-point numbers: a type, ops with their own syntax, and an op with a region.
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Fixed_Dialect : Dialect {
  let name = "fixed";
  let cppNamespace = "::fixed";
  let useDefaultTypePrinterParser = 1;
}

def Fixed_Q : TypeDef<Fixed_Dialect, "Q"> {
  let summary = "a signed 64-bit number with some bits after the point";
  let mnemonic = "q";
  let parameters = (ins "unsigned":$fraction);
  let assemblyFormat = "`<` $fraction `>`";
}

class Fixed_Op<string mnemonic, list<Trait> traits = []> : Op<Fixed_Dialect, mnemonic, traits>;

def Fixed_FromFloatOp : Fixed_Op<"from_float", [Pure]> {
  let arguments = (ins F64:$input);
  let results = (outs Fixed_Q:$result);
  let assemblyFormat = "$input attr-dict `as` qualified(type($result))";
}

def Fixed_ToFloatOp : Fixed_Op<"to_float", [Pure]> {
  let arguments = (ins Fixed_Q:$input);
  let results = (outs F64:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($input))";
}

def Fixed_MulAddOp : Fixed_Op<"mul_add", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins Fixed_Q:$a, Fixed_Q:$b, Fixed_Q:$c);
  let results = (outs Fixed_Q:$result);
  let assemblyFormat = "$a `*` $b `+` $c attr-dict `:` qualified(type($result))";
}

def Fixed_IterateOp
    : Fixed_Op<"iterate", [RecursiveMemoryEffects, AllTypesMatch<["start", "result"]>]> {
  let summary = "feeds a value through its region, `count` times";
  let arguments = (ins Index:$count, Fixed_Q:$start);
  let results = (outs Fixed_Q:$result);
  let regions = (region SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

def Fixed_NextOp : Fixed_Op<"next", [Pure, Terminator, HasParent<"IterateOp">]> {
  let arguments = (ins Fixed_Q:$value);
  let assemblyFormat = "$value attr-dict `:` qualified(type($value))";
}
