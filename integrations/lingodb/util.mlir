// The ops of LingoDB's util dialect that mean the same for every layout. Each becomes a template.
// LingoDB's runtime hashes and builds strings too, so these must agree with it bit for bit.
//
// A string is an i128. Its low word holds the length and then the first four bytes; its high word
// holds the next eight of a string of up to 12, or else says where a longer one lies.

func.func private @mixed(%word: i64) -> i64 {
  %golden = arith.constant 0x9e3779b97f4a7c55 : i64
  %product = arith.muli %word, %golden : i64
  %hash = call @folded(%product, %product) : (i64, i64) -> i64
  return %hash : i64
}

func.func private @folded(%kept: i64, %turned: i64) -> i64 {
  %bytes = llvm.intr.bswap(%turned) : (i64) -> i64
  %hash = arith.xori %kept, %bytes : i64
  return %hash : i64
}

func.func private @words(%string: i128) -> (i64, i64) {
  %half = arith.constant 64 : i128
  %upper = arith.shrui %string, %half : i128
  %low = arith.trunci %string : i128 to i64
  %high = arith.trunci %upper : i128 to i64
  return %low, %high : i64, i64
}

func.func private @is_long(%string: i128) -> i1 {
  %longest_inline = arith.constant 12 : i32
  %length = arith.trunci %string : i128 to i32
  %is_long = arith.cmpi ugt, %length, %longest_inline : i32
  return %is_long : i1
}

func.func @util.hash_64(%value: index) -> index {
  %word = arith.index_cast %value : index to i64
  %hash = call @mixed(%word) : (i64) -> i64
  %result = arith.index_cast %hash : i64 to index
  return %result : index
}

func.func @util.hash_combine(%first: index, %second: index) -> index {
  %kept = arith.index_cast %first : index to i64
  %turned = arith.index_cast %second : index to i64
  %hash = call @folded(%kept, %turned) : (i64, i64) -> i64
  %result = arith.index_cast %hash : i64 to index
  return %result : index
}

// Whether the string is all here, and if so its hash.
func.func @util.varlen32_try_cheap_hash(%string: i128) -> (i1, index) {
  %true = arith.constant true
  %is_long = call @is_long(%string) : (i128) -> i1
  %is_short = arith.xori %is_long, %true : i1
  %low, %high = call @words(%string) : (i128) -> (i64, i64)
  %of_low = call @mixed(%low) : (i64) -> i64
  %of_high = call @mixed(%high) : (i64) -> i64
  %hash = call @folded(%of_low, %of_high) : (i64, i64) -> i64
  %result = arith.index_cast %hash : i64 to index
  return %is_short, %result : i1, index
}

// Whether they are the same bits, and whether only the rest of their bytes can tell.
func.func @util.varlen32_cmp(%left: i128, %right: i128) -> (i1, i1) {
  %are_same = arith.cmpi eq, %left, %right : i128
  %left_start = arith.trunci %left : i128 to i64
  %right_start = arith.trunci %right : i128 to i64
  %start_alike = arith.cmpi eq, %left_start, %right_start : i64
  %is_long = call @is_long(%left) : (i128) -> i1
  %is_open = arith.andi %start_alike, %is_long : i1
  return %are_same, %is_open : i1, i1
}

func.func @util.varlen32_getlen(%string: i128) -> index {
  %length_bits = arith.constant 0x7fffffff : i64
  %low = arith.trunci %string : i128 to i64
  %length = arith.andi %low, %length_bits : i64
  %result = arith.index_cast %length : i64 to index
  return %result : index
}

// A hash table keeps a Bloom filter of 16 bits below each bucket's address.
func.func @util.untag_ptr(%tagged: !llvm.ptr) -> !llvm.ptr {
  %tag_bits = arith.constant 16 : i64
  %word = llvm.ptrtoint %tagged : !llvm.ptr to i64
  %address = arith.shrui %word, %tag_bits : i64
  %result = llvm.inttoptr %address : i64 to !llvm.ptr
  return %result : !llvm.ptr
}
