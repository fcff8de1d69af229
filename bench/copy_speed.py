from bench.verify.copy_speed import main

if __name__ == "__main__":
    raise SystemExit(main())
