from bench.impact.mutation import main

if __name__ == "__main__":
    raise SystemExit(main())
