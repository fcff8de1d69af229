; Directives are gone by now (c_preprocessor.py), and declarators are taken apart in c_syntax.py.
[(identifier) (type_identifier) (field_identifier)] @identifier

[(function_definition) (declaration) (field_declaration) (parameter_declaration) (type_definition)] @expand
[(struct_specifier) (union_specifier) (enum_specifier)] @expand
(enumerator name: (identifier) @name) @definition.constant

[(compound_statement) (for_statement)] @scope
