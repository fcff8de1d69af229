from bench.graph.refresh import main

if __name__ == "__main__":
    raise SystemExit(main())
