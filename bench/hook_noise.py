from bench.hooks.noise import main

if __name__ == "__main__":
    raise SystemExit(main())
