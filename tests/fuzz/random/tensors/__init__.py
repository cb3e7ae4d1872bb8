"""Random programs on tensors, and the interpreter that gives their answers."""
