; Patterns with children are slow to compile in this grammar, so syntax.py takes declarations apart.
[(simple_identifier) (type_identifier) (self_expression) (super_expression)] @identifier
(value_argument_label) @skip
(import_declaration) @import

[(class_declaration) (protocol_declaration) (typealias_declaration) (associatedtype_declaration) (enum_entry)] @expand
[(function_declaration) (protocol_function_declaration) (init_declaration) (subscript_declaration)] @expand
[(property_declaration) (protocol_property_declaration) (parameter) (lambda_parameter) (type_parameter)] @expand
[(if_statement) (guard_statement) (while_statement) (for_statement) (switch_pattern)] @expand

[(lambda_literal) (computed_property) (willset_didset_block) (deinit_declaration)] @scope
[(if_statement) (for_statement) (while_statement) (do_statement) (switch_entry)] @scope
