; preprocessor.py has already removed the directives, and declarations.py takes declarators apart.
[(identifier) (type_identifier) (field_identifier)] @identifier

[(function_definition) (declaration) (field_declaration) (parameter_declaration) (type_definition)] @expand
[(struct_specifier) (union_specifier) (enum_specifier)] @expand
(enumerator name: (identifier) @name) @definition.constant

[(compound_statement) (for_statement)] @scope
