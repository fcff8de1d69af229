from bench.memory.reuse_offers import main

if __name__ == "__main__":
    raise SystemExit(main())
