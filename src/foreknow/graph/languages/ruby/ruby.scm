; syntax.py has already rewritten instance variables as `self.name`, and a leading `::` as `Object::`.
[(identifier) (constant) (self)] @identifier

[(class) (module) (method) (singleton_method) (assignment) (operator_assignment) (alias)] @expand
[(method_parameters) (block_parameters) (lambda_parameters) (destructured_parameter)] @expand
[(left_assignment_list) (exception_variable)] @expand
(call !receiver arguments: (argument_list)) @expand
(for pattern: (identifier) @local)

[(block) (do_block) (lambda)] @scope
