"""One module for each language that `bench.edges` grades.

With an independent oracle, a module has:

    expected(clone) -> (graded, edges)   the files graded, and the direct (source, target) edges. Only edges with
                                         both ends among the graded count, on either side of the comparison.
    found(atlas) -> edges                optional: the atlas's edges in the same form; by default its direct imports
    TARGET                               optional: the least precision and recall that pass

Without one:

    resolved(clone, atlas) -> (resolved, total)   of the imports that name something in the repository, which the
                                                  module decides without asking the resolver
"""
