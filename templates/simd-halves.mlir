// Arithmetic on f16 lanes, keyed as i16. An f32 has more than twice an f16's digits, so rounding
// through one gives the same results.

// requires vectors

// only aarch64
// for NAME in addf subf mulf divf
func.func @simd.$NAME.i16(%a: vector<8xf16>, %b: vector<8xf16>) -> vector<8xf16>
    attributes {tjit.inline, tjit.features = "fullfp16"} {
  %r = arith.$NAME %a, %b : vector<8xf16>
  return %r : vector<8xf16>
}
