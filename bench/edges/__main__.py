from bench.edges.compare import main

if __name__ == "__main__":
    raise SystemExit(main())
