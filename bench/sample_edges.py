from bench.graph.sample_edges import main

if __name__ == "__main__":
    raise SystemExit(main())
