module attributes {transform.with_named_sequence} {
  transform.named_sequence @edit(%module: !transform.any_op {transform.readonly}) {
    %call = transform.structured.match ops{["func.call"]} in %module : (!transform.any_op) -> !transform.any_op
    %in = transform.get_operand %call[0] : (!transform.any_op) -> !transform.any_value
    %out = transform.get_result %call[0] : (!transform.any_op) -> !transform.any_value
    transform.func.cast_and_call @CALLEE(%in) -> %out before %call
      : (!transform.any_op, !transform.any_value, !transform.any_value) -> !transform.any_op
    transform.yield
  }
}
