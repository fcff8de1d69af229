"""One module for each language that `bench.edges` grades.

With an independent oracle, a module has:

    expected_edges(clone) -> (graded, edges)
        The files graded, and the direct (source, target) edges. Only edges with both ends among the graded count, on
        either side of the comparison.
    graph_edges(graph) -> edges
        Optional: the graph's edges in the same form. By default, its direct imports.
    TARGET
        Optional: the least precision and recall that pass.

Without one:

    resolved_imports(clone, graph) -> (resolved, total)
        Counts the imports that name something in the repository, which the module decides without the resolver.
"""
