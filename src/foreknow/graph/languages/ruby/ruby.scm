; Instance variables are `self.name` by now, and a leading `::` is `Object::` (ruby_syntax.py).
[(identifier) (constant) (self)] @identifier

[(class) (module) (method) (singleton_method) (assignment) (operator_assignment) (alias)] @expand
[(method_parameters) (block_parameters) (lambda_parameters) (destructured_parameter)] @expand
[(left_assignment_list) (exception_variable)] @expand
(call !receiver arguments: (argument_list)) @expand
(for pattern: (identifier) @local)

[(block) (do_block) (lambda)] @scope
