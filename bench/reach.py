from bench.impact.reach import main

if __name__ == "__main__":
    raise SystemExit(main())
