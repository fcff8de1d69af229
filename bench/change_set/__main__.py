from bench.change_set.accuracy import main

if __name__ == "__main__":
    raise SystemExit(main())
